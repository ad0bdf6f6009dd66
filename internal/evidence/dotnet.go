package evidence

import (
	"bytes"
	"strconv"
)

// dotnetReader reads NUnit 2 and 3 and xUnit.net, in which suites nest around cases and say whether they failed.
type dotnetReader struct {
	rep    *report
	suites []dotnetSuite
	// open is the failed case whose message may follow, and caseDepth the depth of any open case.
	open      testID
	caseDepth int
}

type dotnetSuite struct {
	name, message []byte
	depth         int
	// failed is what the suite says, and explained whether a failure inside it was counted.
	failed, explained bool
	// countsFailure is believed only of a suite that lists no case.
	countsFailure, lists bool
}

func readNUnit(s *xmlScanner, rep *report) error {
	d := dotnetReader{rep: rep}
	foreign := false
	err := eachTag(s, func() {
		switch {
		case s.closing:
			d.close(s)
		case s.is("test-case"):
			result, executed, success := s.attribute("result"), s.attribute("executed"), s.attribute("success")
			foreign = foreign || len(result)+len(executed)+len(success) == 0
			d.openCase(s, testCase{suite: s.attribute("classname"), name: s.attribute("name"), outcome: nunitOutcome(result, executed, success)})
		case s.is("test-suite"), s.is("test-run"), s.is("test-results"):
			result, _, _ := bytes.Cut(s.attribute("result"), []byte("(")) // as in Failed(Child)
			d.openSuite(s, isAnyOf(result, "Failed", "Failure", "Error"))
		case s.is("message"):
			d.message(s)
		}
	})
	if foreign {
		return otherFormat(otherXML)
	}
	rep.countCases(separateTests)
	return err
}

func nunitOutcome(result, executed, success []byte) outcome {
	switch {
	case isAnyOf(result, "Skipped", "Ignored", "Inconclusive", "NotRunnable"), isAnyOf(executed, "False"):
		return skipped
	case isAnyOf(result, "Passed", "Success", "Warning"), len(result) == 0 && isAnyOf(success, "True"):
		return passed
	}
	return failed
}

func readXUnit(s *xmlScanner, rep *report) error {
	d := dotnetReader{rep: rep}
	// Maven's and Windows' assemblies have this root too.
	isReport, isEmpty := false, s.is("assemblies")
	err := eachTag(s, func() {
		isEmpty = isEmpty && s.depth() <= 1
		switch {
		case s.closing:
			d.close(s)
		case s.is("test"):
			class, name, result := s.attribute("type"), s.attribute("name"), s.attribute("result")
			if method, inClass := bytes.CutPrefix(name, class); inClass && len(class) > 0 && hasPrefix(method, ".") {
				name = method[1:]
			}
			isReport = isReport || len(result) > 0
			d.openCase(s, testCase{suite: class, name: name, outcome: xunitOutcome(result)})
		case s.is("error"): // in cleaning up, or one that ended the run
			d.openCase(s, testCase{suite: s.attribute("name"), name: []byte(wholeSuite), outcome: failed})
		case s.is("assembly"), s.is("collection"), s.is("class"):
			isReport = isReport || len(s.attribute("total"))+len(s.attribute("test-framework")) > 0
			d.openSuite(s, false)
		case s.is("message"):
			d.message(s)
		}
	})
	if !isReport && !isEmpty {
		rep.Format = ""
	}
	rep.countCases(separateTests)
	return err
}

func xunitOutcome(result []byte) outcome {
	switch {
	case isAnyOf(result, "Pass"):
		return passed
	case isAnyOf(result, "Skip", "NotRun"):
		return skipped
	}
	return failed
}

func (d *dotnetReader) openSuite(s *xmlScanner, failed bool) {
	name := s.attribute("fullname")
	if len(name) == 0 {
		name = s.attribute("name")
	}
	d.suites = append(d.suites, dotnetSuite{
		name: bytes.Clone(name), depth: s.depth(), failed: failed, countsFailure: countsAny(s, "failed", "failures", "errors"),
	})
}

func (d *dotnetReader) openCase(s *xmlScanner, c testCase) {
	d.caseDepth, d.open = s.depth(), 0
	if id := d.rep.addCase(c); c.outcome == failed {
		d.open = id
	}
	d.tellSuite(true, c.outcome == failed)
}

// tellSuite tells the innermost suite what was found inside it.
func (d *dotnetReader) tellSuite(aCase, aFailure bool) {
	if len(d.suites) > 0 {
		suite := &d.suites[len(d.suites)-1]
		suite.lists, suite.explained = suite.lists || aCase, suite.explained || aFailure
	}
}

func (d *dotnetReader) message(s *xmlScanner) {
	switch last := len(d.suites) - 1; {
	case d.open != 0:
		d.rep.explain(d.open, s.text())
		d.open = 0
	case d.caseDepth == 0 && last >= 0 && d.suites[last].failed:
		d.suites[last].message = bytes.Clone(s.text())
	}
}

// close counts a suite that failed by itself: it did not load, or its tear-down failed.
func (d *dotnetReader) close(s *xmlScanner) {
	if s.depth() < d.caseDepth {
		d.caseDepth, d.open = 0, 0
	}
	last := len(d.suites) - 1
	if last < 0 || s.depth() >= d.suites[last].depth {
		return
	}
	suite := d.suites[last]
	d.suites = d.suites[:last]
	broken := !suite.explained && (suite.failed || suite.countsFailure && !suite.lists)
	if broken {
		d.rep.addBrokenSuite(suite.name, suite.message)
	}
	d.tellSuite(suite.lists, broken || suite.explained)
}

// countsAny reports whether one of these attributes of a tag counts more than none.
func countsAny(s *xmlScanner, attributes ...string) bool {
	for _, name := range attributes {
		if value := bytes.TrimSpace(s.attribute(name)); len(value) > 0 {
			if count, err := strconv.ParseFloat(string(value), 64); err == nil && count > 0 {
				return true
			}
		}
	}
	return false
}
