package sandbox

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/read/diff"
)

// carry lists the edits that bring the changes between two trees onto a third, unless they conflict.
// It follows no rename, so a file that one side moves and the other edits is a conflict.
func (s *store) carry(from, to, onto *object) (edits map[string]entry, clean bool) {
	edits = map[string]entry{}
	for _, c := range changedPaths(from, to, "") {
		edits[c.path] = c.after
		theirs := onto.at(c.path).file()
		if theirs == c.before || theirs == c.after {
			continue
		}
		if c.before.object == nil || c.after.object == nil || theirs.object == nil {
			return nil, false
		}
		merged, clean := mergeLines(c.before.content, c.after.content, theirs.content)
		if !clean {
			return nil, false
		}
		if c.after.mode != c.before.mode {
			theirs.mode = c.after.mode
		}
		edits[c.path] = entry{mode: theirs.mode, object: s.blob(merged)}
	}
	return edits, true
}

// replacement puts text in place of the lines [start, end) of a file, counted from zero.
type replacement struct {
	start, end int
	text       string
}

// mergeLines merges two edits of a text. As in git, changes that overlap or touch conflict, unless they are the same.
func mergeLines(base, ours, theirs []byte) (merged []byte, clean bool) {
	if slices.ContainsFunc([][]byte{base, ours, theirs}, patch.IsBinary) {
		return nil, false
	}
	all := append(replacements(base, ours), replacements(base, theirs)...)
	slices.SortFunc(all, func(a, b replacement) int { return cmp.Compare(a.start, b.start) })
	lines, done := slices.Collect(bytes.Lines(base)), 0
	for i, r := range slices.Compact(all) {
		if i > 0 && r.start <= done {
			return nil, false
		}
		merged = append(append(merged, slices.Concat(lines[done:r.start]...)...), r.text...)
		done = r.end
	}
	return append(merged, slices.Concat(lines[done:]...)...), true
}

func replacements(before, after []byte) (all []replacement) {
	lines, at := slices.Collect(bytes.Lines(after)), 0
	for _, line := range slices.Concat(patch.Between(before, after)...) {
		if diff.Line(line).Kept() {
			at = line.Old
			continue
		}
		if len(all) == 0 || all[len(all)-1].end != at {
			all = append(all, replacement{start: at, end: at})
		}
		if last := &all[len(all)-1]; diff.Line(line).Removed() {
			at, last.end = line.Old, line.Old
		} else {
			last.text += string(lines[line.New-1])
		}
	}
	return all
}
