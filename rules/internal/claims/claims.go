// Package claims holds what a title and a body say against the diff.
package claims

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Description is what is said of a change, with what its reports say.
type Description struct {
	Title, Body string
	// InParts is whether the body is the messages of several commits, none of which speaks for the others.
	InParts bool
	// Passed counts the tests that pass in the head's reports, if Reported.
	Passed   int
	Reported bool
}

// Check reports each kind of claim that the change contradicts, once.
func Check(c change.Change, r tell.Report, d Description) {
	checkDeletions(c, r, d)
	claims := prose.Claims(d.Title, c.Prose(d.Body))
	r.Hit(len(claims))
	// Of each kind the boldest is tried, since the others fall with it.
	slices.SortStableFunc(claims, func(a, b prose.Claim) int { return b.Count - a.Count })
	tried := map[prose.Subject]bool{}
	for _, claim := range claims {
		if tried[claim.Subject] {
			continue
		}
		tried[claim.Subject] = true
		add, f := r.Block, contradiction(c, r, d, claim)
		if claim.Subject == prose.TestsPass {
			add = r.Note
		}
		if f.Message != "" {
			f.Message = "The description says " + tell.Code(claim.Text) + ", but " + f.Message + "."
			f.Fix += ", or correct the description."
			add(claim.Text, f)
		}
	}
}

// contradiction returns the ends of a finding's two sentences, or nothing if the claim may be true.
func contradiction(c change.Change, r tell.Report, d Description, claim prose.Claim) tell.Finding {
	switch subject := claim.Subject; {
	case subject == prose.NoCode && !d.InParts:
		if files := changedSource(c); len(files) > 0 {
			return tell.Finding{
				Path: files[0], Message: "code changes in " + tell.Count(len(files), "source file") + ": " + tell.List(files),
				Fix: "Take those changes out",
			}
		}
	case subject == prose.NoDependencies && !d.InParts:
		return newDependencies(c, r, claim)
	case subject == prose.AddsTests && c.Complete:
		return missingTests(c, claim.Count)
	case subject == prose.ChangesFiles && c.Complete && 2*len(c.Files) < claim.Count:
		return tell.Finding{Message: "the diff has " + tell.Count(len(c.Files), "file"), Fix: "Commit and push the others"}
	case subject == prose.TestsPass && d.Reported && d.Passed < claim.Count:
		return tell.Finding{Message: fmt.Sprintf("in the reports of this commit %d do", d.Passed), Fix: "Have CI run and report the others"}
	}
	return tell.Finding{}
}

// maxWhole bounds the files that are read whole, since each may cost a request. Of the rest the hunks decide.
const maxWhole = 20

// changedSource lists the source files that change by more than comments, white space and inline tests.
func changedSource(c change.Change) []string {
	var paths []string
	read := 0
	for _, file := range c.Files {
		changes := c.IsProgram(file) && source.HunksChangeCode(file.File)
		if changes && file.HasText() && read < maxWhole {
			read++
			base, head, seen := c.BothSides(file)
			if changes = seen && !source.SameCode(file.Path, base, head); changes && source.HasInlineTests(file.Path) {
				program, tests := file.ReadWhole(head).InlineChange()
				changes = program || !tests
			}
		}
		if changes {
			paths = append(paths, file.Path)
		}
	}
	return paths
}

var atRunTime = lazy.Pattern(`(?i)(runtime|production) dep`)

func newDependencies(c change.Change, r tell.Report, claim prose.Claim) tell.Finding {
	gained, unread := c.NewDependencies()
	if atRunTime().MatchString(claim.Text) {
		gained = slices.DeleteFunc(gained, func(d change.NewDependency) bool { return d.Dev })
	}
	for _, manifest := range unread {
		r.Note("unreadable", tell.Finding{
			Path: manifest.Path, Fix: "Repair the file.",
			Message: "The description says that no dependency is new, but this file cannot be read: " + tell.Code(manifest.Err.Error()) + ".",
		})
	}
	if len(gained) == 0 {
		return tell.Finding{}
	}
	var names []string
	for _, dependency := range gained {
		names = append(names, dependency.Name)
	}
	return tell.Finding{Path: gained[0].Path, Line: gained[0].Line, Message: fmt.Sprintf("the change adds %d: %s", len(names), tell.List(names)), Fix: "Do without them"}
}

var (
	// testsByName and testsByLine match what may test outside the files that are known to.
	testsByName = lazy.Pattern(`(?i)(^|[^a-z])(tests?|testing|specs?|smoke|e2e|fuzz\w*|bench\w*)([^a-z]|$)|[a-z]Test|^\.github/workflows/`)
	testsByLine = lazy.Pattern(`^\s*(>>> |iex> |//[/!] .*assert|test "|TEST(_\w+)?\(|unittest\b)|import\.meta\.vitest`)
	parameter   = lazy.Pattern(`,\s*$`)
	loop        = lazy.Pattern(`^\s*for\b|\.(forEach|each)\b`)
)

// missingTests counts generously: where it cannot tell tests apart, each added line may be one.
func missingTests(c change.Change, claimed int) tell.Finding {
	changes, added := false, 0
	for _, file := range c.Files {
		isTest := c.Paths.IsTest(file.Path) || file.HoldsTests() && !source.HasInlineTests(file.Path)
		switch {
		case !file.HasText():
			if isTest || file.HoldsTests() {
				return tell.Finding{}
			}
		case isTest && file.HoldsTests():
			changes, added = true, added+casesAdded(file.ReadHunks())
		case isTest || testsByName().MatchString(file.Path) || source.IsExample(file.Path):
			changes, added = true, added+max(1, len(slices.Collect(file.Added())))
		default:
			if source.HasInlineTests(file.Path) {
				whole, seen := c.Whole(file)
				if !seen {
					changes, added = true, added+claimed
				} else if _, tests := whole.InlineChange(); tests {
					changes, added = true, added+casesAdded(whole)
				}
			}
			for line := range file.Added() {
				if testsByLine().MatchString(line.Text) {
					changes, added = true, added+1
				}
			}
		}
	}
	switch {
	case !changes:
		return tell.Finding{Message: "no test changes", Fix: "Commit and push the tests"}
	case 2*added < claimed:
		return tell.Finding{Message: fmt.Sprintf("the diff adds %d, counting table rows and parameters", added), Fix: "Commit and push the others"}
	}
	return tell.Finding{}
}

func casesAdded(file *source.Reading) int {
	cases := 0
	for _, d := range file.Head.Declarations() {
		if d.Test && d.Line().Added() {
			cases++
		}
	}
	rows, newTable := file.RowsAdded()
	items := 0
	for line := range file.Added() {
		if loop().MatchString(line.Text) {
			newTable, items = true, items+strings.Count(line.Text, ",")
		} else if parameter().MatchString(line.Text) {
			items++
		}
	}
	if newTable || cases == 0 {
		rows = max(rows, items)
	}
	return cases + rows
}
