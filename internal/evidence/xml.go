package evidence

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
)

// readXML reads the format that the root element names.
func readXML(in *bufio.Reader, rep *report) error {
	s := &xmlScanner{in: in}
	err := s.next()
	var read func(*xmlScanner, *report) error
	switch {
	case s.is("testsuites"), s.is("testsuite"):
		rep.Format, read = formatJUnit, readJUnit
	case s.is("TestRun"):
		rep.Format, read = formatTRX, readTRX
	case s.is("test-run"), s.is("test-results"), s.is("test-suite"):
		rep.Format, read = formatNUnit, readNUnit
	case s.is("assemblies"), s.is("assembly"):
		rep.Format, read = formatXUnit, readXUnit
	case s.is("checkstyle"):
		rep.Format, read = formatCheckstyle, readCheckstyle
	case errors.Is(err, io.EOF), errors.Is(err, errCutShort):
		return errEmpty // It ends before its root says what it is.
	default:
		return errUnrecognised
	}
	if err != nil {
		return err
	}
	return read(s, rep)
}

// eachTag visits the current tag and all that follow it.
func eachTag(s *xmlScanner, visit func()) error {
	for {
		visit()
		if err := s.next(); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
	}
}

func readTRX(s *xmlScanner, rep *report) error {
	var aborted, countsFailure, lists, isCppUnit bool
	var open testID // of the failed test whose message may follow
	err := eachTag(s, func() {
		switch {
		case s.closing && s.is("UnitTestResult"):
			open = 0
		case s.closing:
		case s.is("UnitTestResult"):
			lists = true
			o := trxOutcome(s.attribute("outcome"))
			if open = rep.addCase(testCase{name: s.attribute("testName"), outcome: o}); o != failed {
				open = 0
			}
		case s.is("Message") && open != 0:
			rep.explain(open, s.text())
			open = 0
		case s.is("ResultSummary"):
			aborted = isAnyOf(s.attribute("outcome"), "Aborted", "Timeout", "InProgress", "Disconnected")
		case s.is("Counters"):
			countsFailure = countsAny(s, "failed", "error", "timeout")
		case s.is("FailedTests"), s.is("SuccessfulTests"):
			isCppUnit = true
		}
	})
	switch {
	case isCppUnit:
		return otherFormat("CppUnit's XML")
	case err == nil && aborted:
		return fmt.Errorf("its test run did not finish: %w", errCutShort)
	case countsFailure && !lists:
		rep.addBrokenSuite(nil, nil)
	}
	rep.countCases(separateTests)
	return err
}

func trxOutcome(word []byte) outcome {
	switch {
	case isAnyOf(word, "Passed", "PassedButRunAborted", "Completed", "Warning"):
		return passed
	case isAnyOf(word, "NotExecuted", "Inconclusive", "NotRunnable", "Pending", "Skipped"):
		return skipped
	}
	return failed
}

func readCheckstyle(s *xmlScanner, rep *report) error {
	var file string
	return eachTag(s, func() {
		switch {
		case s.closing:
		case s.is("file"):
			file = string(s.attribute("name"))
		case s.is("error") && isWarning(string(s.attribute("severity"))):
			line, _ := strconv.Atoi(string(bytes.TrimSpace(s.attribute("line")))) // With no line, it is about the file.
			f := finding{rule: string(s.attribute("source")), message: string(s.attribute("message"))}
			rep.addFinding(f, place{file, line})
		}
	})
}

func isAnyOf(word []byte, choices ...string) bool {
	word = bytes.TrimSpace(word)
	for _, choice := range choices {
		if len(word) == len(choice) && bytes.EqualFold(word, []byte(choice)) {
			return true
		}
	}
	return false
}
