package rules

import "iter"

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

// File is one changed file.
type File struct {
	Path    string
	OldPath string // set when Renamed
	Change  Change
	Binary  bool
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

// added yields the lines that the change adds to the file.
func (f File) added() iter.Seq[Line] { return f.lines(func(l Line) bool { return l.Old == 0 }) }

// removed yields the lines that the change removes from the file.
func (f File) removed() iter.Seq[Line] { return f.lines(func(l Line) bool { return l.New == 0 }) }

func (f File) lines(keep func(Line) bool) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		for _, hunk := range f.Hunks {
			for _, line := range hunk {
				if keep(line) && !yield(line) {
					return
				}
			}
		}
	}
}

// basePath is where the file stood before the change.
func (f File) basePath() string {
	if f.OldPath != "" {
		return f.OldPath
	}
	return f.Path
}
