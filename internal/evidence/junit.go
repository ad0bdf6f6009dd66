package evidence

import (
	"bytes"

	"github.com/cespare/xxhash/v2"
)

// junitReader follows the open suites and cases. Both stacks reuse their entries' memory.
type junitReader struct {
	rep    *report
	suites []junitSuite
	cases  []junitCase
}

type junitSuite struct {
	name  []byte
	depth int
	scope uint64 // a hash of its name and those of the suites around it
	// countsFailure is what its header says, which is believed only if it lists nothing.
	countsFailure, lists bool
}

type junitCase struct {
	testCase
	depth                  int
	failed, skipped, flaky bool
}

func readJUnit(s *xmlScanner, rep *report) error {
	j := junitReader{rep: rep, suites: make([]junitSuite, 1, maxDepth+1), cases: make([]junitCase, 0, maxDepth)}
	err := eachTag(s, func() {
		switch {
		case s.is("testcase") && s.closing:
			j.closeCase()
		case s.is("testcase"):
			j.openCase(s)
		case (s.is("testsuite") || s.is("testsuites")) && s.closing:
			j.closeSuite()
		case s.is("testsuite"):
			j.openSuite(s, s.attribute("name"))
		case s.is("testsuites"):
			j.openSuite(s, nil)
		case !s.closing && len(j.cases) > 0:
			j.cases[len(j.cases)-1].observe(s)
		case !s.closing && (s.is("error") || s.is("failure")) && s.depth() == j.suites[len(j.suites)-1].depth+1:
			suite := &j.suites[len(j.suites)-1]
			suite.lists = true
			rep.addBrokenSuite(suite.name, junitMessage(s))
		}
	})
	rep.countCases(attemptsIfFailed)
	return err
}

func (j *junitReader) openSuite(s *xmlScanner, name []byte) {
	outer := j.suites[len(j.suites)-1].scope
	j.suites = j.suites[:len(j.suites)+1]
	suite := &j.suites[len(j.suites)-1]
	*suite = junitSuite{
		name: append(suite.name[:0], name...), depth: s.depth(), scope: outer, countsFailure: countsAny(s, "failures", "errors"),
	}
	if s.is("testsuite") {
		suite.scope = outer*31 + xxhash.Sum64(name)
	}
}

func (j *junitReader) closeSuite() {
	suite := j.suites[len(j.suites)-1]
	j.suites = j.suites[:len(j.suites)-1]
	if suite.countsFailure && !suite.lists {
		j.rep.addBrokenSuite(suite.name, nil)
	}
	if suite.countsFailure || suite.lists {
		j.suites[len(j.suites)-1].lists = true
	}
}

func (j *junitReader) openCase(s *xmlScanner) {
	suite := &j.suites[len(j.suites)-1]
	suite.lists = true
	name, class := bytes.TrimSpace(s.attribute("name")), bytes.TrimSpace(s.attribute("classname"))
	switch {
	case len(class) == 0:
		class = suite.name
	case bytes.Equal(class, name): // Jest repeats the name.
		class = nil
	}
	// GoogleTest and CTest say in an attribute what others say with an element.
	status := s.attribute("status")
	j.cases = j.cases[:len(j.cases)+1]
	c := &j.cases[len(j.cases)-1]
	*c = junitCase{
		testCase: testCase{
			suite: append(c.suite[:0], class...), name: append(c.name[:0], name...), file: append(c.file[:0], s.attribute("file")...),
			scope: suite.scope, message: c.message[:0],
		},
		depth:   s.depth(),
		failed:  isAnyOf(status, "fail", "failed", "failure", "error"),
		skipped: isAnyOf(status, "notrun", "disabled", "skipped", "pending") || isAnyOf(s.attribute("result"), "skipped"),
	}
}

func (c *junitCase) observe(s *xmlScanner) {
	switch {
	case s.depth() != c.depth+1:
	case s.is("failure"), s.is("error"):
		c.failed = true
		if len(c.message) == 0 {
			c.message = append(c.message, junitMessage(s)...)
		}
	case s.is("skipped"):
		c.skipped = true
	case s.is("flakyFailure"), s.is("flakyError"):
		c.flaky = true
	}
}

// junitMessage takes a failure's text where its attribute says nothing, or only that it failed.
func junitMessage(s *xmlScanner) []byte {
	if message := s.attribute("message"); !isAnyOf(message, "", "failed", "failure", "error", "test failed", "test failure") {
		return message
	}
	return s.text()
}

func (j *junitReader) closeCase() {
	c := &j.cases[len(j.cases)-1]
	j.cases = j.cases[:len(j.cases)-1]
	switch {
	case c.failed:
		c.outcome = failed
	case c.skipped:
		c.outcome = skipped
	case c.flaky:
		c.outcome = retried
	}
	j.rep.addCase(c.testCase)
}
