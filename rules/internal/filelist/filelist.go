// Package filelist holds a description's account of the changed files against the diff.
package filelist

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Options is the description, and what the policy asks of it.
type Options struct {
	Title    string
	Body     prose.Document
	MinLines int
	Ignore   []string
	Required bool // there must be a list
}

// fault is why a changed file should have been declared.
type fault uint8

const (
	unnamedInstruction fault = iota
	rider
	unlisted
)

// stray is a changed file that the description does not account for.
type stray struct {
	*source.File
	name  string // its path, or its old one
	fault fault
}

// account is a change with what its description says of the files.
type account struct {
	change.Change
	Options
	mentions *mentions
	list     declaredList
}

// Check reports the files that the description should have named, and those that it names wrongly.
func Check(c change.Change, r tell.Report, options Options) {
	index := indexPaths(c.Files)
	a := account{c, options, readMentions(options.Title+"\n"+options.Body.WithCode, index), readList(options.Body.Lines, index)}
	strays := a.strays(c.MachineMade(nil))
	r.Hit(len(strays))
	var doubtful []*source.File
	for _, s := range strays {
		if s.fault != unnamedInstruction {
			doubtful = append(doubtful, s.File)
		}
	}
	if generated := c.MachineMade(doubtful); slices.ContainsFunc(doubtful, generated) {
		strays = a.strays(generated)
	}
	for _, s := range strays {
		r.Block(s.content(), s.finding())
	}
	a.checkList(r)
}

func (a account) strays(generated func(*source.File) bool) []stray {
	riders := a.riders(generated)
	var strays []stray
	for _, f := range a.Files {
		for _, name := range f.Paths() {
			switch {
			case glob.MatchAny(a.Ignore, name):
			case source.IsInstruction(name) && !a.list.covers[name] && !a.mentions.namesInstruction(name):
				strays = append(strays, stray{f, name, unnamedInstruction})
			case riders[name] && f.Change == diff.Added:
				strays = append(strays, stray{f, name, rider})
			case a.list.given && !a.list.covers[name] && !a.mentions.names(name) && !generated(f):
				strays = append(strays, stray{f, name, unlisted})
			}
		}
	}
	return strays
}

// content is the file's change without its line numbers, so that a waiver lapses when that is rewritten.
func (s stray) content() string {
	var content strings.Builder
	content.Write(s.Magic)
	for line := range s.Added() {
		content.WriteString("\n+" + line.Text)
	}
	for line := range s.Removed() {
		content.WriteString("\n-" + line.Text)
	}
	return content.String()
}

func (s stray) finding() tell.Finding {
	name := tell.Code(s.name)
	finding := tell.Finding{Path: s.name}
	switch s.fault {
	case unnamedInstruction:
		finding.Message = "Coding agents take orders from this file, and the description does not say that it changed."
		finding.Fix = "Name " + name + " in the description and say what changed in it, or undo that change."
	case rider:
		what := "compiled file"
		if !s.Binary {
			what = "file of " + tell.Count(lineCount(s.File), "line")
		}
		finding.Message = "This new " + what + " is not named in the title or description, and nothing else in the change refers to it."
		finding.Fix = "Remove " + name + " from this pull request, or name it in the description and say why it belongs."
	case unlisted:
		finding.Message = "This file changed, but the description's list of files leaves it out."
		if s.name == s.OldPath {
			finding.Message = "This file was renamed to " + tell.Code(s.Path) + ", but the description's list of files leaves out its old path."
		}
		finding.Fix = "Add " + name + " to the list, or undo that change."
	}
	return finding
}

func (a account) checkList(r tell.Report) {
	if !a.list.given && a.Required {
		r.Block("missing", tell.Finding{
			Message: "The description has no list of the changed files.",
			Fix:     "Add a heading `Files changed`, and under it an item for each path or glob. A glob that matches everything does not count.",
		})
	}
	if !a.Complete {
		return
	}
	for _, entry := range a.list.unchanged {
		if !glob.MatchAny(a.Ignore, entry) {
			r.Block("unchanged", tell.Finding{
				Path:    entry,
				Message: "The description lists " + tell.Code(entry) + " as changed, but the diff does not touch it.",
				Fix:     "Commit and push that change, or take it off the list.",
			})
		}
	}
}
