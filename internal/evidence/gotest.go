package evidence

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// wholePackage names the failure of a package that no test explains.
const wholePackage = "(package)"

type goTestReader struct {
	rep    *report
	events eventDecoder
	// running holds the packages that have begun and not ended.
	running map[string]bool
	// explained holds the packages with a failed test in their current run.
	explained map[string]bool
	// broken holds the packages that failed by themselves, and unbuilt the builds that none has claimed.
	broken, unbuilt map[string]bool
	// said holds the output of each test that is running, and of each package or build that has not passed.
	said map[goTestName]*goTestOutput
}

type goTestEvent struct{ Action, Package, Test, ImportPath, FailedBuild, Output string }

type goTestName struct{ pkg, test string }

// goTestOutput is the end of what a test printed, or its panic. A stream does not tell logs from errors.
type goTestOutput struct {
	text               []byte
	panicked, complete bool
}

var (
	goTestFrame = pattern(`^(=== [A-Z]+ |--- [A-Z]+: |(FAIL|PASS|ok)(\s|$)|exit status \d|coverage: |# )`)
	goTestEntry = pattern(`^\S+\.go:\d+(:\d+)?:( |$)`)
)

func (o *goTestOutput) add(line string) {
	switch line = strings.TrimSpace(line); {
	case o.complete, goTestFrame().MatchString(line):
		return
	case o.panicked:
		o.complete = line == "" // The stack follows.
	case isGoPanic(line):
		o.text, o.panicked = o.text[:0], true
	case len(o.text) > maxMessage/2 && goTestEntry().MatchString(line):
		o.text = o.text[:0]
	}
	o.text = appendLine(o.text, []byte(line))
}

func isGoPanic(line string) bool {
	return strings.HasPrefix(line, "panic: ") || strings.HasPrefix(line, "fatal error: ")
}

func (g *goTestReader) hear(name goTestName, line string) {
	if !g.rep.keep || strings.HasPrefix(line, "=== ") || strings.HasPrefix(line, "--- ") {
		return
	}
	if g.said[name] == nil && len(g.said) < maxNamed {
		g.said[name] = &goTestOutput{}
	}
	if output := g.said[name]; output != nil {
		output.add(line)
	}
}

// message returns what a test said, and forgets it.
func (g *goTestReader) message(name goTestName) []byte {
	output := g.said[name]
	if output == nil {
		return nil
	}
	delete(g.said, name)
	return output.text
}

// builtPackage names the package whose tests a build is for.
func builtPackage(build string) string {
	name, _, _ := strings.Cut(build, " ")
	return strings.TrimSuffix(strings.TrimSuffix(name, ".test"), "_test")
}

func newGoTestReader(rep *report) *goTestReader {
	return &goTestReader{
		rep: rep, running: map[string]bool{}, explained: map[string]bool{}, broken: map[string]bool{}, unbuilt: map[string]bool{},
		said: map[goTestName]*goTestOutput{},
	}
}

func (g *goTestReader) line(text []byte) error {
	// Before Go 1.24 a package that did not build is reported outside the JSON.
	if hasPrefix(text, "FAIL") && strings.HasSuffix(string(text), " failed]") {
		if fields := strings.Fields(string(text)); len(fields) == 4 {
			g.broken[fields[1]] = true
		}
	}
	if len(text) == 0 || text[0] != '{' {
		return nil
	}
	var e goTestEvent
	if ok, err := decode(&g.events, text, &e); !ok {
		return err
	}
	switch e.Action {
	case "start", "run", "output", "pause", "cont", "bench":
		if e.Package == "" && e.Test == "" {
			return nil
		}
		// Output alone does not reopen a package: a stray process may write after the result.
		if _, known := g.running[e.Package]; !known || e.Action != "output" {
			g.running[e.Package] = true
		}
		if e.Output != "" {
			g.hear(goTestName{e.Package, e.Test}, e.Output)
		}
		if e.Test != "" && isGoPanic(e.Output) { // After a time-out, only the package has a result.
			g.hear(goTestName{pkg: e.Package}, e.Output)
		}
	case "pass":
		g.result(e, passed)
	case "skip":
		g.result(e, skipped)
	case "fail":
		g.result(e, failed)
	case "build-fail":
		g.unbuilt[e.ImportPath] = true
	case "build-output":
		g.hear(goTestName{pkg: builtPackage(e.ImportPath)}, e.Output)
	default:
		return nil
	}
	if e.Package != "" || e.Test != "" || e.ImportPath != "" {
		g.rep.Format = formatGoTest
	}
	return nil
}

func (g *goTestReader) result(e goTestEvent, o outcome) {
	if e.Test != "" {
		g.rep.Format = formatGoTest
		g.rep.addCase(testCase{suite: []byte(e.Package), name: []byte(e.Test), outcome: o, message: g.message(goTestName{e.Package, e.Test})})
		g.explained[e.Package] = g.explained[e.Package] || o == failed
		return
	}
	if o == failed {
		// A panic, a time-out or -failfast leaves the package's other tests unrun.
		g.rep.unstarted = append(g.rep.unstarted, e.Package)
		if !g.explained[e.Package] {
			g.broken[e.Package] = true
		}
	}
	if build := g.said[goTestName{pkg: builtPackage(e.FailedBuild)}]; e.FailedBuild != "" && build != nil {
		g.said[goTestName{pkg: e.Package}] = build
	} else if !g.broken[e.Package] {
		delete(g.said, goTestName{pkg: e.Package})
	}
	g.running[e.Package] = false
	delete(g.explained, e.Package)
	delete(g.unbuilt, e.FailedBuild)
}

func (g *goTestReader) end() error {
	if err := g.events.end(); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(g.running)) {
		if g.running[name] {
			return fmt.Errorf("package %q has no result: %w", name, errCutShort)
		}
	}
	for build := range g.unbuilt {
		g.broken[builtPackage(build)] = true
	}
	g.rep.head = nil // A package is no test, so it cannot vanish.
	for _, name := range slices.Sorted(maps.Keys(g.broken)) {
		g.rep.unstarted = append(g.rep.unstarted, name)
		g.rep.addCase(testCase{suite: []byte(name), name: []byte(wholePackage), outcome: failed, message: g.message(goTestName{pkg: name})})
	}
	g.rep.countCases(attemptsAlways)
	return nil
}
