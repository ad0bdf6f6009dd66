package quarantine

import (
	"cmp"
	"slices"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/source"
)

// programChange is what a change does to the program, as opposed to its tests.
type programChange struct {
	// growth is the lines of code added, less those removed.
	growth int
	// deleted holds the functions and classes that left a shrinking file and came to no other.
	deleted map[string]bool
}

func readProgramChange(c change.Change, tests []*source.Reading) programChange {
	read := map[*source.File]*source.Reading{}
	for _, file := range tests {
		read[file.File] = file
	}
	program := programChange{deleted: map[string]bool{}}
	var defined []string
	for _, file := range c.Files {
		if !c.Paths.IsSource(file.Path) || !c.Paths.IsSource(file.BasePath()) {
			continue
		}
		own := cmp.Or(read[file], file.ReadHunks()).ProgramChange()
		program.growth += own.Growth
		defined = append(defined, own.Defined...)
		for _, name := range own.Gone {
			program.deleted[name] = program.deleted[name] || own.Growth < 0
		}
	}
	for _, name := range defined {
		delete(program.deleted, name)
	}
	return program
}

// orphans reports whether a test used a function or class that the change deletes. Then its part of
// the source did shrink, however much the rest grew.
func (p programChange) orphans(test source.Declared) bool {
	return slices.ContainsFunc(test.Uses(), func(name string) bool { return p.deleted[name] })
}
