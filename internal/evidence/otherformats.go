package evidence

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
)

// errOtherFormat says that a file is a test report, and may tell of a failure that wiggum cannot see.
var errOtherFormat = errors.New("have the runner write JUnit XML instead, or leave this file out if another holds the same results")

const otherXML = "a kind of XML"

func otherFormat(name string) error {
	return fmt.Errorf("a test report in %s that wiggum cannot read; %w", name, errOtherFormat)
}

// signature knows a format by what the start of a file holds: all of these XML tags, or JSON keys.
type signature struct {
	name  string
	marks []string
}

func xmlSignatures() []signature {
	return []signature{
		{"TestNG's XML", []string{"testng-results"}},
		{"Catch2's XML", []string{"Catch2TestRun"}},
		{"Catch2's XML", []string{"Catch", "Group"}},
		{"doctest's XML", []string{"doctest"}},
		{"Boost.Test's XML", []string{"TestLog"}},
		{"Boost.Test's XML", []string{"TestResult", "TestSuite"}},
		{"CTest's XML", []string{"Site", "Testing"}},
		{"CUnit's XML", []string{"CUNIT_TEST_RUN_REPORT"}},
		{"Qt Test's XML", []string{"TestCase", "TestFunction"}},
		{"Robot Framework's XML", []string{"robot", "suite"}},
		{"SonarQube's XML", []string{"testExecutions"}},
		{"Open Test Reporting's XML", []string{"e:events"}},
		{otherXML, []string{"testcase"}},
		{otherXML, []string{"test-case"}},
		{otherXML, []string{"UnitTestResult"}},
	}
}

func jsonSignatures() []signature {
	return []signature{
		{"Jest's or Vitest's JSON", []string{"numTotalTests"}},
		{"Jest's or Vitest's JSON", []string{"numFailedTests"}},
		{"Jest's or Vitest's JSON", []string{"testResults", "assertionResults"}},
		{"Playwright's JSON", []string{"config", "forbidOnly", "suites"}},
		{"Playwright's JSON", []string{"suites", "specs", "tests"}},
		{"mochawesome's JSON", []string{"stats", "passPercent"}},
		{"a kind of Mocha's JSON", []string{"title", "fullTitle"}},
		{"Cucumber's JSON", []string{"elements", "keyword", "steps", "result"}},
		{"pytest's JSON", []string{"$report_type"}},
		{"pytest's JSON", []string{"nodeid", "outcome"}},
		{"pytest's JSON", []string{"exitcode", "summary", "collected"}},
		{"CTRF's JSON", []string{"results", "tool", "summary", "tests", "failed"}},
		{"Allure's JSON", []string{"uuid", "fullName", "status", "stage"}},
		{"Ginkgo's JSON", []string{"SuitePath", "SuiteSucceeded"}},
		{"Karma's JSON", []string{"browsers", "lastResult"}},
		{"TestCafe's JSON", []string{"userAgents", "fixtures", "passed"}},
		{"libtest's JSON", []string{"type", "event", "test_count"}},
		{"a kind of Dart's JSON", []string{"testID", "result", "hidden"}},
	}
}

var (
	jsonLine = pattern(`(?m)^[\[{]`)
	webPage  = pattern(`(?i)<(!doctype html|html|svg|xsl?:|xsd:)`)
)

// whyUnread tells a test report that no reader took from a file that is none.
func whyUnread(kind syntax, start []byte) error {
	signatures, holds := jsonSignatures(), func(key string) bool { return holdsMark(start, `"`+key+`"`, ": ") }
	switch {
	case kind == xmlSyntax && !webPage().Match(start):
		signatures, holds = xmlSignatures(), func(tag string) bool { return holdsMark(start, "<"+tag, " \t\r\n/>") }
	case kind == xmlSyntax, kind == binarySyntax, kind == lineSyntax && !jsonLine().Match(start):
		return errUnrecognised
	}
	for _, s := range signatures {
		if !slices.ContainsFunc(s.marks, func(mark string) bool { return !holds(mark) }) {
			return otherFormat(s.name)
		}
	}
	return errUnrecognised
}

// holdsMark reports whether the text holds a mark that one of these bytes follows.
func holdsMark(text []byte, mark, followers string) bool {
	for {
		var found bool
		if _, text, found = bytes.Cut(text, []byte(mark)); !found || len(text) == 0 {
			return false
		}
		if bytes.ContainsAny(text[:1], followers) {
			return true
		}
	}
}
