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
}

type goTestEvent struct{ Action, Package, Test, ImportPath, FailedBuild string }

func newGoTestReader(rep *report) *goTestReader {
	return &goTestReader{
		rep: rep, running: map[string]bool{}, explained: map[string]bool{}, broken: map[string]bool{}, unbuilt: map[string]bool{},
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
	case "pass":
		g.result(e, passed)
	case "skip":
		g.result(e, skipped)
	case "fail":
		g.result(e, failed)
	case "build-fail":
		g.unbuilt[e.ImportPath] = true
	case "build-output":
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
		g.rep.addCase(testCase{suite: []byte(e.Package), name: []byte(e.Test), outcome: o})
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
		name, _, _ := strings.Cut(build, " ")
		g.broken[strings.TrimSuffix(strings.TrimSuffix(name, ".test"), "_test")] = true
	}
	g.rep.head = nil // A package is no test, so it cannot vanish.
	for _, name := range slices.Sorted(maps.Keys(g.broken)) {
		g.rep.unstarted = append(g.rep.unstarted, name)
		g.rep.addCase(testCase{suite: []byte(name), name: []byte(wholePackage), outcome: failed})
	}
	g.rep.countCases(attemptsAlways)
	return nil
}
