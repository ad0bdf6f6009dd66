// Package change gives the rules one change through the other readers, each of which parses a text once.
package change

import (
	"sync"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules/reflex"
)

// Cache keeps what has been parsed of a change under one policy, so that judging it does not repeat
// what finding out its wants did.
type Cache struct {
	// Prose and Workflow parse a text.
	Prose    func(markdown string) prose.Document
	Workflow func(text string) *workflow.Workflow

	commands func(scan) scanned
	files    sync.Map // of *source.File, by fileKey
}

// NewCache returns an empty cache.
func NewCache() *Cache {
	return &Cache{
		Prose: lazy.Memo(prose.Read), Workflow: lazy.Memo(workflow.Parse),
		commands: lazy.Memo(func(s scan) scanned {
			hits, err := reflex.Scanner{Strict: s.strict}.Commands(s.script)
			return scanned{hits, err}
		}),
	}
}

type scan struct {
	script string
	strict bool
}

type scanned struct {
	hits []reflex.Hit
	err  error
}

// Dangers scans a script. A generator may write the same thousands of lines into many workflows.
func (c *Cache) Dangers(script string, strict bool) ([]reflex.Hit, error) {
	result := c.commands(scan{script, strict})
	return result.hits, result.err
}

type fileKey struct {
	path      string
	firstLine *string
}

// File returns the file that read makes. It is known again by its path and the address of its first line.
func (c *Cache) File(path string, firstLine *string, read func() *source.File) *source.File {
	key := fileKey{path, firstLine}
	file, known := c.files.Load(key)
	if !known || firstLine == nil {
		file = read()
		c.files.Store(key, file)
	}
	return file.(*source.File)
}

// Side is one side of a change.
type Side bool

// The sides.
const (
	Head Side = false
	Base Side = true
)

// Change is a diff, with the way to the whole files around it.
type Change struct {
	*Cache
	Files []*source.File
	// Complete is whether Files holds every changed file.
	Complete bool
	Paths    source.Paths
	// Text asks for a whole file, and reports it as unseen if it is not there. A rule runs once to
	// have its questions noted, with none answered, so it must ask them all before it gives up on one.
	Text func(path string, side Side) (string, bool)
}

// Whole reads all of a changed file.
func (c Change) Whole(file *source.File) (*source.Reading, bool) {
	if file.ShowsAll() || file.Change == diff.Removed {
		return file.ReadHunks(), true
	}
	head, ok := c.Text(file.Path, Head)
	if !ok {
		return nil, false
	}
	return file.ReadWhole(head), true
}

// BothSides returns a changed file's text before and after.
func (c Change) BothSides(file *source.File) (base, head string, ok bool) {
	if !file.HasText() {
		base, baseSeen := c.Text(file.BasePath(), Base)
		head, headSeen := c.Text(file.Path, Head)
		return base, head, baseSeen && headSeen
	}
	if !file.ShowsAll() {
		if head, ok = c.Text(file.Path, Head); !ok {
			return "", "", false
		}
	}
	base, head = file.Whole(head).Sides()
	return base, head, true
}

// Workflows returns a changed workflow before and after. On a side that lacks it, it is empty.
func (c Change) Workflows(file *source.File) (base, head *workflow.Workflow, ok bool) {
	before, after, ok := c.BothSides(file)
	if !ok {
		return nil, nil, false
	}
	return c.Workflow(before), c.Workflow(after), true
}

// IsProgram reports whether a file is source that people write, and no example.
func (c Change) IsProgram(file *source.File) bool {
	return c.Paths.IsSource(file.Path) && !source.IsExample(file.Path) && !c.Paths.IsMachineMade(file.File)
}

// TestHunks reads the hunks of the files that hold tests.
func (c Change) TestHunks() []*source.Reading {
	var files []*source.Reading
	for _, file := range c.Files {
		if file.HoldsTests() {
			files = append(files, file.ReadHunks())
		}
	}
	return files
}
