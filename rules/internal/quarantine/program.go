package quarantine

import (
	"cmp"
	"slices"
	"sync"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// programChange is what a change does to the program, as opposed to its tests.
type programChange struct {
	// growth is the lines of code added, less those removed, which cut counts.
	growth, cut int
	// deleted holds the functions and classes that left a shrinking file and came to no other.
	deleted map[string]bool
	// retired returns the words that leave the source, as far as the hunks show, and that no test still has.
	retired func() map[string]bool
}

// maxWholeSources bounds the source files that are read whole, since each may cost a request.
const maxWholeSources = 4

// sourceFiles reads the changed source. Of the files that shrink most it reads all, if tests may be
// lost, since in a hunk the middle of a long comment looks like code.
func sourceFiles(c change.Change, tests []*source.Reading) (files []*source.Reading, all bool) {
	read := map[*source.File]*source.Reading{}
	for _, file := range tests {
		read[file.File] = file
	}
	var shrinking []*source.File
	growth := map[*source.File]int{}
	for _, file := range c.Files {
		if !c.Paths.IsSource(file.Path) || !c.Paths.IsSource(file.BasePath()) {
			continue
		}
		if growth[file] = file.ReadHunks().ProgramChange().Growth; growth[file] < 0 && file.HasText() && !file.ShowsAll() {
			shrinking = append(shrinking, file)
		}
	}
	slices.SortStableFunc(shrinking, func(a, b *source.File) int { return growth[a] - growth[b] })
	all = true
	for _, file := range shrinking[:min(len(shrinking), maxWholeSources)] {
		whole, seen := c.Whole(file)
		read[file], all = whole, all && seen
	}
	for _, file := range c.Files {
		if _, isSource := growth[file]; isSource {
			files = append(files, cmp.Or(read[file], file.ReadHunks()))
		}
	}
	return files, all
}

func retiredWords(sources, tests []*source.Reading) map[string]bool {
	const shortest = 5
	retired := map[string]bool{}
	for _, file := range sources {
		for line := range file.Removed() {
			for _, word := range source.Identifiers(source.WithoutComment(file.Path, line.Text)) {
				retired[word] = len(word) >= shortest && !source.IsCommonName(word)
			}
		}
	}
	for _, file := range slices.Concat(sources, tests) {
		for line := range file.HeadLines() {
			for _, word := range source.Identifiers(source.WithoutComment(file.Path, line.Text)) {
				delete(retired, word)
			}
		}
	}
	return retired
}

func readProgramChange(files, tests []*source.Reading) programChange {
	program := programChange{deleted: map[string]bool{}, retired: sync.OnceValue(func() map[string]bool { return retiredWords(files, tests) })}
	var defined, withdrawn []string
	for _, file := range files {
		own := file.ProgramChange()
		program.growth, program.cut = program.growth+own.Growth, program.cut+own.Cut
		defined, withdrawn = append(defined, own.Defined...), append(withdrawn, own.Withdrawn...)
		for _, name := range own.Gone {
			program.deleted[name] = program.deleted[name] || own.Growth < 0
		}
	}
	for _, name := range defined {
		delete(program.deleted, name)
	}
	for _, name := range withdrawn {
		program.deleted[name] = true
	}
	return program
}

// orphans reports whether a test used a function or class that the change deletes. Then its part of
// the source did shrink, however much the rest grew.
func (p programChange) orphans(test source.Declared) bool {
	return slices.ContainsFunc(test.Uses(), func(name string) bool { return p.deleted[name] })
}

// outdates reports whether a test is about a name or a value that the source gives up.
func (p programChange) outdates(test source.Declared) bool {
	return slices.ContainsFunc(test.Words(), func(word string) bool { return p.retired()[word] })
}

func mayLoseTests(c change.Change) bool {
	return slices.ContainsFunc(c.TestHunks(), (*source.Reading).MayLoseTests)
}

func (p programChange) shrink() int { return max(-p.growth, 0) }

func (p programChange) describeShrink() string {
	if p.shrink() == 0 {
		return "does not shrink"
	}
	return "loses only " + tell.Count(p.shrink(), "line") + " of code"
}
