// Package boundaries finds where a change widens what the code, its CI or its authors may do.
package boundaries

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Crossing is one boundary that a change crosses.
type Crossing struct {
	Path    string
	Line    int
	Message string
	// Undo is how to do without it, as an order with no full stop.
	Undo string
	// Content is what an approval holds for.
	Content string
	// Slight marks one that is only worth a note.
	Slight bool
}

// search is one pass over a change.
type search struct {
	change.Change
	report tell.Report
	found  []Crossing
	// secretsOf gives the secrets that a workflow's text uses.
	secretsOf func(text string) map[string]int
}

// Find lists the crossings that need no policy to tell them. What it cannot read it tells to the report.
func Find(c change.Change, report tell.Report) []Crossing {
	s := &search{Change: c, report: report}
	s.secretsOf = lazy.Memo(func(text string) map[string]int { return c.Workflow(text).Secrets() })
	s.workflows()
	s.owners()
	s.migrations()
	s.installScripts()
	product := slices.DeleteFunc(slices.Clone(c.Files), func(f *source.File) bool { return !s.isProduct(f.Path) || c.Paths.IsMachineMade(f.File) })
	s.settings(product)
	s.guards(product)
	return s.found
}

func (s *search) add(crossing Crossing) { s.found = append(s.found, crossing) }

// isProduct reports whether a file is part of what is built, run or deployed.
func (s *search) isProduct(file string) bool {
	return !s.Paths.IsTest(file) && !source.IsDocument(file) && !s.Paths.IsDoc(file) && !s.Paths.IsGenerated(file) && !source.IsFixture(file) && !source.IsExample(file)
}

// hasAny spares a slow pattern the lines that cannot match it.
func hasAny(lowerCase string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lowerCase, hint) })
}
