package change

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// NewLine is an added line that was not merely moved.
type NewLine struct {
	diff.Line
	Path string
	// Continuation is the next line, if that is all comment.
	Continuation string

	file *source.File
}

// NewLines returns the added lines of a kind, in files that people write, less those that only moved.
func (c Change) NewLines(is func(file, line string) bool) []NewLine {
	var added, removed []NewLine
	for _, file := range c.Files {
		if c.Paths.IsMachineMade(file.File) || source.IsFixture(file.Path) {
			continue
		}
		for _, hunk := range file.Hunks {
			for i, line := range hunk {
				if line.Kept() || !is(file.Path, line.Text) {
					continue
				}
				found := NewLine{Line: line, Path: file.Path, file: file}
				if line.Removed() {
					removed = append(removed, found)
					continue
				}
				if i+1 < len(hunk) && !is(file.Path, hunk[i+1].Text) {
					if next := strings.TrimSpace(hunk[i+1].Text); strings.TrimSpace(source.CommentOn(file.Path, next)) == next {
						found.Continuation = next
					}
				}
				added = append(added, found)
			}
		}
	}
	// The code before a comment may change without the comment being new.
	added = diff.Unmatched(added, removed, func(l NewLine) string {
		if comment := strings.TrimSpace(source.CommentOn(l.Path, l.Text)); comment != "" {
			return comment
		}
		return strings.TrimSpace(l.Text)
	})
	var holders []*source.File
	for _, line := range added {
		holders = append(holders, line.file)
	}
	isMachineMade := lazy.Memo(c.MachineMade(slices.Compact(holders)))
	return slices.DeleteFunc(added, func(l NewLine) bool { return isMachineMade(l.file) })
}
