package rules

import (
	"slices"
	"strings"
)

// silence is one use of a silencer.
type silence struct {
	file    *testFile
	line    Line
	effect  effect
	marker  string // as written, without its arguments
	owner   string // the test, group or function that it belongs to
	guarded bool
	retries int
}

// checkSilences reports the skips, expected failures, focuses and retries that the change adds.
func checkSilences(r *report, files []testFile) {
	// A silence keeps its identity while it stays with its test: in its file, or as the test is
	// renamed or moves to another.
	type identity struct {
		path, owner, marker string
		guarded             bool
		retries             int
	}
	settled := map[*testFile]map[string]bool{}
	key := func(s silence) identity {
		id := identity{marker: s.marker, guarded: s.guarded, retries: s.retries}
		if settled[s.file][s.owner] {
			id.path, id.owner = s.file.Path, s.owner
		}
		return id
	}
	var before, after []silence
	for i := range files {
		f := &files[i]
		settled[f] = f.settledNames()
		before, after = append(before, f.silences(f.base)...), append(after, f.silences(f.head)...)
	}
	// Of two that are alike, the one on an unchanged line is the old one.
	slices.SortStableFunc(after, func(a, b silence) int { return min(1, b.line.Old) - min(1, a.line.Old) })
	type place struct{ path, owner, marker string }
	retriesWere := map[place]int{}
	for _, s := range unmatched(before, after, key) {
		retriesWere[place{s.file.Path, s.owner, s.marker}] = s.retries
	}
	for _, s := range unmatched(after, before, key) {
		if s.effect != retriesTest || s.retries > retriesWere[place{s.file.Path, s.owner, s.marker}] {
			r.hit()
			s.report(r)
		}
	}
}

// settledNames returns the names that a file declares on both sides. The empty one is the file itself.
func (f *testFile) settledNames() map[string]bool {
	before := map[string]bool{}
	for _, d := range f.base.declarations {
		before[d.name] = true
	}
	settled := map[string]bool{"": f.Change != Added && f.Change != Removed}
	for _, d := range f.head.declarations {
		settled[d.name] = before[d.name]
	}
	return settled
}

func (s silence) report(r *report) {
	subject := "tests in this file"
	if s.owner != "" {
		subject = Code(s.owner)
	}
	finding := Finding{Path: s.file.Path, Line: s.line.New, Message: Code(s.marker) + " " + string(s.effect) + " " + subject}
	content := s.owner + "\x00" + strings.Join(strings.Fields(s.line.Text), " ")
	switch {
	case s.effect == retriesTest:
		finding.Message += ", which hides a failure that comes and goes."
		finding.Fix = retryFix
	case s.guarded:
		finding.Message += " under a condition."
		finding.Fix = "Make sure that at least one CI job still runs it."
		r.note(content, finding)
		return
	case s.effect == focusesOn:
		finding.Message += "."
		finding.Fix = "Remove " + Code(s.marker) + ", so that the other tests run too."
	default:
		finding.Message += " with no condition."
		finding.Fix = "Remove " + Code(s.marker) + " and fix the test or the code. If the test cannot run somewhere, make the skip depend on that."
	}
	r.block(content, finding)
}

// mayAddSilence reports whether the hunks show a silencer that they cannot settle: its guard, or the
// start of a string or comment that holds it, may lie outside them.
func (f *testFile) mayAddSilence() bool {
	seen := 0
	for _, e := range f.head.excerpts {
		for i, line := range e.lines {
			masked := e.maskedLine(i)
			if strings.Trim(masked, ` _"`) == "" && !strings.HasPrefix(strings.TrimSpace(line.Text), e.lang.comment) {
				masked, _ = e.lang.mask(line.Text)
			}
			for range e.lang.silencersIn(masked) {
				seen++
			}
		}
	}
	if seen == 0 {
		return false
	}
	return seen > len(slices.DeleteFunc(f.silences(f.head), func(s silence) bool { return !s.guarded }))
}
