package quarantine

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// silence is a use of a silencer, with the file that it is in.
type silence struct {
	source.Silence
	file *source.Reading
}

func silencesIn(file *source.Reading, side *source.Side) (all []silence) {
	for _, s := range side.Silences() {
		all = append(all, silence{s, file})
	}
	return all
}

// checkSilences reports the skips, expected failures, focuses and retries that the change adds.
func checkSilences(r tell.Report, files []*source.Reading) {
	// A silence keeps its identity while it stays with its test: in its file, or as the test is
	// renamed or moves to another.
	type identity struct {
		path, owner, marker string
		guarded             bool
		retries             int
	}
	settled := map[*source.Reading]map[string]bool{}
	key := func(s silence) identity {
		id := identity{marker: s.Marker, guarded: s.Guarded, retries: s.Retries}
		if settled[s.file][s.Owner] {
			id.path, id.owner = s.file.Path, s.Owner
		}
		return id
	}
	var before, after []silence
	for _, f := range files {
		settled[f] = settledNames(f)
		before, after = append(before, silencesIn(f, f.Base)...), append(after, silencesIn(f, f.Head)...)
	}
	// Of two that are alike, the one on an unchanged line is the old one.
	slices.SortStableFunc(after, func(a, b silence) int { return a.Line.Growth() - b.Line.Growth() })
	type place struct{ path, owner, marker string }
	retriesWere := map[place]int{}
	for _, s := range diff.Unmatched(before, after, key) {
		retriesWere[place{s.file.Path, s.Owner, s.Marker}] = s.Retries
	}
	for _, s := range diff.Unmatched(after, before, key) {
		if s.Effect != source.Retries || s.Retries > retriesWere[place{s.file.Path, s.Owner, s.Marker}] {
			r.Hit(1)
			s.report(r)
		}
	}
}

// settledNames returns the names that a file declares on both sides. The empty one is the file itself.
func settledNames(f *source.Reading) map[string]bool {
	before := map[string]bool{}
	for _, d := range f.Base.Declarations() {
		before[d.Name] = true
	}
	settled := map[string]bool{"": f.Change != diff.Added && f.Change != diff.Removed}
	for _, d := range f.Head.Declarations() {
		settled[d.Name] = before[d.Name]
	}
	return settled
}

func (s silence) report(r tell.Report) {
	subject := "tests in this file"
	if s.Owner != "" {
		subject = tell.Code(s.Owner)
	}
	finding := tell.Finding{Path: s.file.Path, Line: s.Line.New, Message: tell.Code(s.Marker) + " " + string(s.Effect) + " " + subject}
	content := s.Owner + "\x00" + strings.Join(strings.Fields(s.Line.Text), " ")
	switch {
	case s.Effect == source.Retries:
		finding.Message += ", which hides a failure that comes and goes."
		finding.Fix = retryFix
	case s.Guarded:
		finding.Message += " under a condition."
		finding.Fix = "Make sure that at least one CI job still runs it."
		r.Note(content, finding)
		return
	case s.Effect == source.Focuses:
		finding.Message += "."
		finding.Fix = "Remove " + tell.Code(s.Marker) + ", so that the other tests run too."
	default:
		finding.Message += " with no condition."
		finding.Fix = "Remove " + tell.Code(s.Marker) + " and fix the test or the code. If the test cannot run somewhere, make the skip depend on that."
	}
	r.Block(content, finding)
}
