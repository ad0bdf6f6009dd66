// Package diff holds a changed file as the other readers take it.
package diff

import (
	"iter"
	"slices"
	"strings"
)

// Change is what happened to a file.
type Change uint8

// The changes that a file can undergo. A copy is Added.
const (
	Modified Change = iota
	Added
	Removed
	Renamed
)

// Kind is what a path holds.
type Kind uint8

// The kinds.
const (
	Regular Kind = iota
	Link
	Submodule
)

// File is one changed file. Its fields are those of rules.File.
type File struct {
	Path    string
	OldPath string
	Change  Change
	Kind    Kind
	Binary  bool
	Magic   []byte
	Hunks   []Hunk
	Unread  string
}

// Hunk is a run of neighbouring lines.
type Hunk []Line

// Line is one line of a diff: added, removed or kept. A rules.Line converts to it.
type Line struct {
	Old, New int
	Text     string
}

// Added reports whether only the head has the line.
func (l Line) Added() bool { return l.Old == 0 }

// Removed reports whether only the base has the line.
func (l Line) Removed() bool { return l.New == 0 }

// Kept reports whether both sides have the line.
func (l Line) Kept() bool { return !l.Added() && !l.Removed() }

// Growth is what the line does to the file's length: 1, -1 or 0.
func (l Line) Growth() int {
	switch {
	case l.Added():
		return 1
	case l.Removed():
		return -1
	}
	return 0
}

// String writes the line as a patch does.
func (l Line) String() string {
	switch {
	case l.Added():
		return "+" + l.Text
	case l.Removed():
		return "-" + l.Text
	}
	return " " + l.Text
}

// Lines yields every line of the diff.
func (f File) Lines() iter.Seq[Line] { return f.lines(func(Line) bool { return true }) }

// Added yields the lines that the change adds.
func (f File) Added() iter.Seq[Line] { return f.lines(Line.Added) }

// Removed yields the lines that the change removes.
func (f File) Removed() iter.Seq[Line] { return f.lines(Line.Removed) }

// Changed yields the lines that the change adds or removes.
func (f File) Changed() iter.Seq[Line] { return f.lines(func(l Line) bool { return !l.Kept() }) }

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

// BasePath is where the file stood before the change.
func (f File) BasePath() string {
	if f.OldPath != "" {
		return f.OldPath
	}
	return f.Path
}

// Paths returns the file's path, and its old one if it was renamed.
func (f File) Paths() []string {
	if f.OldPath != "" {
		return []string{f.Path, f.OldPath}
	}
	return []string{f.Path}
}

// Touches reports whether the file's path is of some kind, before or after.
func (f File) Touches(is func(path string) bool) bool { return is(f.Path) || is(f.BasePath()) }

// HasText reports whether the hunks are all that changed in the file's content.
func (f File) HasText() bool { return !f.Binary && f.Unread == "" }

// ShowsAll reports whether the hunks hold the whole file, as those of a new or a deleted one do.
func (f File) ShowsAll() bool { return f.HasText() && (f.Change == Added || f.Change == Removed) }

// Whole widens the diff to one hunk that holds the whole file, given its text at the head.
// That gives both sides for the price of one.
func (f File) Whole(head string) Hunk {
	var text []string
	for line := range strings.Lines(head) {
		text = append(text, strings.TrimRight(line, "\r\n"))
	}
	var whole Hunk
	before, after := 1, 1
	fill := func(more func() bool) {
		for ; after <= len(text) && more(); before, after = before+1, after+1 {
			whole = append(whole, Line{Old: before, New: after, Text: text[after-1]})
		}
	}
	for line := range f.Lines() {
		fill(func() bool { return before < line.Old || after < line.New })
		whole = append(whole, line)
		before, after = max(before, line.Old+1), max(after, line.New+1)
	}
	fill(func() bool { return true })
	return whole
}

// Sides returns the hunk's text before and after.
func (h Hunk) Sides() (base, head string) {
	var before, after strings.Builder
	for _, line := range h {
		if !line.Added() {
			before.WriteString(line.Text + "\n")
		}
		if !line.Removed() {
			after.WriteString(line.Text + "\n")
		}
	}
	return before.String(), after.String()
}

// Written returns the added lines, less those that differ from a removed one only in their ending or in the
// white space around them.
func (f File) Written() []Line {
	return Unmatched(slices.Collect(f.Added()), slices.Collect(f.Removed()), func(l Line) string {
		return strings.TrimSpace(strings.TrimPrefix(l.Text, "\uFEFF"))
	})
}

// Unmatched returns the items that are left when each of the others has cancelled one with its key.
func Unmatched[T any, K comparable](items, others []T, key func(T) K) []T {
	counts := map[K]int{}
	for _, other := range others {
		counts[key(other)]++
	}
	var left []T
	for _, item := range items {
		if k := key(item); counts[k] > 0 {
			counts[k]--
		} else {
			left = append(left, item)
		}
	}
	return left
}
