package evidence

import (
	"bytes"
	"fmt"
	"strings"
)

// dartReader reads the events of `dart test --reporter json` and `flutter test --machine`.
type dartReader struct {
	rep    *report
	events eventDecoder
	// The rest is about one run, of which a file may hold several.
	running bool
	files   map[int]string
	tests   map[int]*testCase // those that have not ended
	failed  bool
	late    []byte // an error of a test that had ended
}

type dartEvent struct {
	Type, ProtocolVersion string
	Suite                 struct {
		ID   int
		Path string
	}
	Test struct {
		ID, SuiteID int
		Name        string
	}
	TestID                 int
	Result, Error, Message string
	Hidden, Skipped        bool
	Success                *bool
}

func (d *dartReader) line(text []byte) error {
	if !hasPrefix(text, "{") || d.rep.Format == "" && !bytes.Contains(text, []byte(`"protocolVersion"`)) {
		return nil
	}
	var e dartEvent
	if ok, err := decode(&d.events, text, &e); !ok {
		return err
	}
	switch {
	case e.Type == "start" && e.ProtocolVersion != "":
		if d.running {
			return fmt.Errorf("a run starts before the last one is done: %w", errCutShort)
		}
		*d = dartReader{rep: d.rep, running: true, files: map[int]string{}, tests: map[int]*testCase{}}
		d.rep.Format = formatDart
	case !d.running:
	case len(d.files) > maxOpenTests || len(d.tests) > maxOpenTests:
		return fmt.Errorf("more than %d suites or unfinished tests: %w", maxOpenTests, errCorrupt)
	case e.Type == "suite":
		d.files[e.Suite.ID] = strings.ReplaceAll(e.Suite.Path, `\`, "/")
	case e.Type == "testStart":
		file := d.files[e.Test.SuiteID]
		// Flutter's paths are absolute, and a test's name must not depend on where it ran.
		suite := file[strings.LastIndex(file, "/test/")+1:]
		d.tests[e.Test.ID] = &testCase{suite: []byte(suite), name: []byte(e.Test.Name), file: []byte(file)}
	case e.Type == "done":
		d.done(e.Success)
	default:
		d.ofTest(e)
	}
	return nil
}

const maxOpenTests = 100_000

func (d *dartReader) ofTest(e dartEvent) {
	test := d.tests[e.TestID]
	switch {
	case test == nil:
		d.late = appendLine(d.late, []byte(e.Error))
	case e.Type == "print" && strings.Contains(e.Message, "EXCEPTION CAUGHT BY"): // Flutter's error only points at this.
		_, said, _ := strings.Cut(e.Message, "\n")
		test.message = appendLine(test.message, []byte(said))
	case e.Type == "error":
		test.outcome, test.message = retried, appendLine(test.message, []byte(e.Error))
	case e.Type == "testDone":
		delete(d.tests, e.TestID)
		switch {
		case e.Result != "success":
			test.outcome, d.failed = failed, true
		case e.Hidden: // loading a file, setUpAll and the like
			return
		case e.Skipped:
			test.outcome = skipped
		}
		d.rep.addCase(*test)
	}
}

// done ends a run. It has no success if the runner was stopped.
func (d *dartReader) done(success *bool) {
	if d.running = success == nil; !d.running && !*success && !d.failed {
		d.rep.addBrokenSuite(nil, d.late)
	}
}

func (d *dartReader) end() error {
	if d.running {
		return fmt.Errorf("its run is never done: %w", errCutShort)
	}
	d.rep.countCases(separateTests)
	return d.events.end()
}
