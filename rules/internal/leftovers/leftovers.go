// Package leftovers finds what nobody meant to commit.
package leftovers

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// search is one look through a change.
type search struct {
	change.Change
	tell.Report
	// files holds the changed files whose lines count.
	files []*source.File
	// parts reads a file's head, and gives nil if it cannot be had or its language is not known.
	parts func(*source.File) []source.Parts
}

// Check reports all that needs no description.
func Check(c change.Change, report tell.Report) {
	s := &search{Change: c, Report: report}
	s.parts = lazy.Memo(func(file *source.File) []source.Parts {
		if !source.HasTestedLanguage(file.Path) {
			return nil
		}
		_, head, _ := c.BothSides(file) // It reports what it cannot read.
		return source.PartsOf(file.Path, head)
	})
	for _, file := range c.Files {
		if !source.IsFixture(file.Path) {
			s.files = append(s.files, file)
		}
	}
	s.litter()
	s.links()
	s.conflicts()
	s.credentials()
	s.elisions()
	s.breakpoints()
}

// place is a line of a diff with what is around it.
type place struct {
	diff.Line
	file  *source.File
	hunk  diff.Hunk
	index int // in the hunk
}

// added lists the added lines of a kind, less those that only moved. kindIn returns nil for a file that can have none.
func (s *search) added(kindIn func(*source.File) func(line string) bool) []place {
	var added, removed []place
	for _, file := range s.files {
		is := kindIn(file)
		if is == nil {
			continue
		}
		for _, hunk := range file.Hunks {
			for i, line := range hunk {
				switch {
				case line.Kept() || !is(line.Text):
				case line.Added():
					added = append(added, place{line, file, hunk, i})
				default:
					removed = append(removed, place{line, file, hunk, i})
				}
			}
		}
	}
	s.Hit(len(added))
	return diff.Unmatched(added, removed, func(p place) string { return strings.TrimSpace(p.Text) })
}

// partsAt takes an added line apart, if its language is known.
func (s *search) partsAt(p place) (source.Parts, bool) {
	if parts := s.parts(p.file); p.New <= len(parts) {
		return parts[p.New-1], true
	}
	return source.Parts{}, false
}

// quotations returns what says whether an added line stands in a string, or in a page's code block.
func (s *search) quotations() func(place) bool {
	codeLines := lazy.Memo(func(file *source.File) map[int]bool {
		_, head, _ := s.BothSides(file)
		code, lines := prose.ReadLayout(head).Code, map[int]bool{}
		number, end := 0, 0
		for line := range strings.Lines(head) {
			number, end = number+1, end+len(line)
			lines[number] = code[end-1]
		}
		return lines
	})
	return func(p place) bool {
		if source.IsPage(p.file.Path) {
			return codeLines(p.file)[p.New]
		}
		parts, _ := s.partsAt(p)
		return parts.InString
	}
}
