package rules

import (
	"cmp"

	"github.com/wiggum/wiggum/internal/read/diff"
)

// MaxFileText is the most text that is read of one changed file, in bytes.
const MaxFileText = 10 << 20

// Change is what happened to a file.
type Change uint8

// The changes that a file can undergo. A copy is Added.
const (
	Modified Change = iota
	Added
	Removed
	Renamed
)

// FileKind is what a path holds.
type FileKind uint8

// The kinds. The one line of a link's diff is its target, and a submodule's names its commit.
const (
	RegularFile FileKind = iota
	SymbolicLink
	Submodule
)

// File is one changed file.
type File struct {
	Path    string
	OldPath string // set when Renamed
	Change  Change
	// Kind is what the head holds. It is told only where the diff adds a line.
	Kind   FileKind
	Binary bool
	// Magic holds the first bytes of an added binary file, at most 512.
	Magic []byte
	// Hunks is the diff, with three lines of context.
	Hunks []Hunk
	// Unread says why the diff of a text file could not be read, such as its size.
	Unread string
}

// Hunk is a run of neighbouring lines in a diff.
type Hunk []Line

// Line is one line of a diff, without its line ending.
type Line struct {
	Old  int // its number in the base; zero when it was added
	New  int // its number in the head; zero when it was removed
	Text string
}

// read converts the file for the readers.
func (f File) read() diff.File {
	file := diff.File{
		Path: f.Path, OldPath: f.OldPath, Change: diff.Change(f.Change), Kind: diff.Kind(f.Kind),
		Binary: f.Binary, Magic: f.Magic, Unread: f.Unread,
	}
	for _, hunk := range f.Hunks {
		lines := make(diff.Hunk, len(hunk))
		for i, line := range hunk {
			lines[i] = diff.Line(line)
		}
		file.Hunks = append(file.Hunks, lines)
	}
	return file
}

// basePath is where the file stood before the change.
func (f File) basePath() string { return cmp.Or(f.OldPath, f.Path) }
