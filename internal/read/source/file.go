// Package source reads program text with no grammar, so that it makes sense of a hunk and of code that
// does not compile. It says what kind a file is, what in it is a comment, and what its tests are and do.
package source

import (
	"iter"
	"slices"
	"sync"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// File is a changed file, which is parsed when that is first asked for.
type File struct {
	diff.File
	lang          *language
	before, after reach
	holdsTests    bool

	excerpts func() *Reading
	whole    func(head string) *Reading
}

// NewFile reads nothing yet.
func NewFile(file diff.File, paths Paths) *File {
	f := &File{File: file, lang: languageOf(file.Path), before: paths.reachOf(file.BasePath()), after: paths.reachOf(file.Path)}
	if f.after < f.before {
		f.after, f.lang = outOfReach, languageOf(file.BasePath())
	}
	f.holdsTests = f.lang != nil && (f.before != outOfReach || f.after != outOfReach || paths.IsTest(file.Path)) &&
		(!IsFixture(file.BasePath()) || !IsFixture(file.Path))
	f.excerpts = sync.OnceValue(func() *Reading { return f.read(file.Hunks, file.ShowsAll()) })
	f.whole = lazy.Memo(func(head string) *Reading { return f.read([]diff.Hunk{file.Whole(head)}, true) })
	return f
}

// HoldsTests reports whether the file holds tests, or helps them, before or after the change.
func (f *File) HoldsTests() bool { return f.holdsTests }

// ReadHunks reads as much of the file as the diff shows.
func (f *File) ReadHunks() *Reading { return f.excerpts() }

// ReadWhole reads all of the file, given its text at the head.
func (f *File) ReadWhole(head string) *Reading {
	if f.ShowsAll() {
		return f.excerpts()
	}
	return f.whole(head)
}

// Reading is what is known of a file on both sides of the change.
type Reading struct {
	*File
	Base, Head *Side
	hunks      []diff.Hunk
	isWhole    bool
}

func (f *File) read(hunks []diff.Hunk, isWhole bool) *Reading {
	return &Reading{f, newSide(f.lang, f.before, hunks, diff.Line.Added), newSide(f.lang, f.after, hunks, diff.Line.Removed), hunks, isWhole}
}

// HeadLines yields as much of the head as was read.
func (r *Reading) HeadLines() iter.Seq[diff.Line] {
	return func(yield func(diff.Line) bool) {
		for _, hunk := range r.hunks {
			for _, line := range hunk {
				if !line.Removed() && !yield(line) {
					return
				}
			}
		}
	}
}

// Side is what is known of a file before the change, or after it.
type Side struct {
	reach        reach
	excerpts     []*excerpt
	declarations func() []Declaration
	silences     func() []Silence
}

func newSide(lang *language, reach reach, hunks []diff.Hunk, otherSide func(diff.Line) bool) *Side {
	side := &Side{reach: reach}
	for _, hunk := range hunks {
		if lang != nil {
			side.excerpts = append(side.excerpts, newExcerpt(lang, slices.DeleteFunc(slices.Clone(hunk), otherSide)))
		}
	}
	side.declarations, side.silences = sync.OnceValue(side.findDeclarations), sync.OnceValue(side.findSilences)
	return side
}

// Declarations lists what the side declares, in order. Only what a runner would find is a test.
func (side *Side) Declarations() []Declaration { return side.declarations() }

func (side *Side) findDeclarations() []Declaration {
	var all []Declaration
	for _, e := range side.excerpts {
		for _, d := range e.declarations() {
			d.Test = d.Test && side.reach != outOfReach && (e.lang.collects == nil || e.lang.collects(e, d))
			all = append(all, d)
		}
	}
	return all
}

// byExcerpt yields each excerpt with what it declares.
func (side *Side) byExcerpt() iter.Seq2[*excerpt, []Declaration] {
	return func(yield func(*excerpt, []Declaration) bool) {
		rest := side.Declarations()
		for _, e := range side.excerpts {
			n := 0
			for n < len(rest) && rest[n].in == e {
				n++
			}
			if !yield(e, rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// reach is how surely a test runner picks a file up.
type reach uint8

const (
	outOfReach   reach = iota
	ifConfigured       // it lies among tests, under a name of its own
	byDefault
)

func (p Paths) reachOf(file string) reach {
	lang := languageOf(file)
	switch {
	case lang == nil || IsFixture(file):
		return outOfReach
	case lang.runnerFinds().MatchString(file):
		return byDefault
	case p.IsTest(file) && !lang.onlyThere:
		return ifConfigured
	}
	return outOfReach
}
