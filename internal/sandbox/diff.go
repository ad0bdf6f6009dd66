package sandbox

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/rules"
)

const (
	maxPatchBytes  = 500 << 10
	maxRenamePairs = 400 // beyond this, only identical files are renames
)

// change is one file that differs between two trees. A side where it is absent has no object.
type change struct {
	path, oldPath        string
	before, after        entry
	additions, deletions int
	patch                string
}

// changedPaths compares two trees, either of which may be nil, without finding renames or patches.
func changedPaths(before, after *object, prefix string) []change {
	if before == after {
		return nil
	}
	old, current := before.children(), after.children()
	names := maps.Clone(old)
	maps.Copy(names, current)
	var changes []change
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if a, b := old[name].file(), current[name].file(); a != b {
			changes = append(changes, change{path: prefix + name, before: a, after: b})
		}
		changes = append(changes, changedPaths(old[name].object, current[name].object, prefix+name+"/")...)
	}
	return changes
}

// file is the entry if it is a file, and otherwise nothing.
func (e entry) file() entry {
	if e.object == nil || e.isTree {
		return entry{}
	}
	return e
}

func (e entry) bytes() []byte {
	if e.object == nil {
		return nil
	}
	return e.content
}

// diff is what GitHub shows between two trees.
func (s *store) diff(before, after *object) []change {
	key := [2]*object{before, after}
	changes, known := s.diffs[key]
	if !known {
		changes = pairRenames(changedPaths(before, after, ""))
		for i := range changes {
			changes[i].writePatch()
		}
		s.diffs[key] = changes
	}
	return changes
}

func pairRenames(changes []change) []change {
	var added, removed []*change
	for i := range changes {
		if c := &changes[i]; c.before.object == nil {
			added = append(added, c)
		} else if c.after.object == nil {
			removed = append(removed, c)
		}
	}
	pair := func(alike func(a, b *object) bool) {
		for _, to := range added {
			if to.oldPath != "" {
				continue
			}
			if from := find(removed, func(c *change) bool { return c.path != "" && alike(c.before.object, to.after.object) }); from != nil {
				to.oldPath, to.before, from.path = from.path, from.before, ""
			}
		}
	}
	pair(func(a, b *object) bool { return a == b })
	if len(added)*len(removed) <= maxRenamePairs {
		pair(similar)
	}
	return slices.DeleteFunc(changes, func(c change) bool { return c.path == "" })
}

// similar reports whether half of the larger file is in lines that both have, much as git does.
func similar(a, b *object) bool {
	unmatched, shared := map[string]int{}, 0
	for line := range bytes.Lines(a.content) {
		unmatched[string(line)]++
	}
	for line := range bytes.Lines(b.content) {
		if unmatched[string(line)] > 0 {
			unmatched[string(line)]--
			shared += len(line)
		}
	}
	return 2*shared >= max(len(a.content), len(b.content))
}

func (c *change) writePatch() {
	before, after := c.before.bytes(), c.after.bytes()
	if patch.IsBinary(before) || patch.IsBinary(after) {
		return
	}
	// The text comes from the files, since hunks drop line endings and GitHub keeps them.
	old, current := slices.Collect(bytes.Lines(before)), slices.Collect(bytes.Lines(after))
	var text strings.Builder
	for _, hunk := range patch.Between(before, after) {
		fmt.Fprintf(&text, "@@ -%s +%s @@\n",
			span(hunk, func(l rules.Line) int { return l.Old }), span(hunk, func(l rules.Line) int { return l.New }))
		for _, line := range hunk {
			switch {
			case diff.Line(line).Added():
				c.additions++
				writeLine(&text, '+', current[line.New-1])
			case diff.Line(line).Removed():
				c.deletions++
				writeLine(&text, '-', old[line.Old-1])
			default:
				writeLine(&text, ' ', current[line.New-1])
			}
		}
	}
	if text.Len() <= maxPatchBytes {
		c.patch = strings.TrimSuffix(text.String(), "\n")
	}
}

func writeLine(text *strings.Builder, sign byte, line []byte) {
	text.WriteByte(sign)
	text.Write(line)
	if !bytes.HasSuffix(line, []byte("\n")) {
		text.WriteString("\n\\ No newline at end of file\n")
	}
}

// span is one side of a hunk's header.
func span(hunk rules.Hunk, number func(rules.Line) int) string {
	start, count := 0, 0
	for _, line := range hunk {
		if n := number(line); n > 0 {
			start = cmp.Or(start, n)
			count++
		}
	}
	if count == 1 {
		return fmt.Sprint(start)
	}
	return fmt.Sprintf("%d,%d", start, count)
}
