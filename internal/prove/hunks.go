package prove

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules"
)

// sourceFile is a changed file of the program.
type sourceFile struct {
	rules.File
	before, after side
}

// side is a file before the change, or after it.
type side struct {
	text  string
	lines []string     // with their endings
	tests map[int]bool // the lines of its own tests
}

func readSide(ctx context.Context, repo *gitrepo.Repo, commit, file string) (side, error) {
	data, err := repo.ReadFile(ctx, commit, file)
	if errors.Is(err, fs.ErrNotExist) {
		return side{}, nil
	}
	text := string(data)
	return side{text, slices.Collect(strings.Lines(text)), source.InlineTestLines(file, text)}, err
}

// readSource adds a changed file of the program.
func (c *change) readSource(ctx context.Context, repo *gitrepo.Repo, file rules.File) error {
	before, errBefore := readSide(ctx, repo, c.base, cmp.Or(file.OldPath, file.Path))
	after, errAfter := readSide(ctx, repo, c.head, file.Path)
	if err := errors.Join(errBefore, errAfter); file.Unread != "" || errors.Is(err, gitrepo.ErrTooLarge) {
		c.tooLarge = append(c.tooLarge, file.Path)
		return nil
	} else if err != nil {
		return err
	}
	if !source.HeaderSaysGenerated(file.Path, cmp.Or(after.text, before.text)) {
		c.source = append(c.source, &sourceFile{file, before, after})
	}
	if slices.ContainsFunc(slices.Concat(file.Hunks...), func(line rules.Line) bool { return diff.Line(line).Added() && after.tests[line.New] }) {
		c.inlineTests = append(c.inlineTests, file.Path)
	}
	return nil
}

// hunk is a part of the change to source that can be taken back alone.
type hunk struct {
	rules.Place // its first changed line
	size        int
	lines       rules.Hunk
	file        *sourceFile
}

// hunks lists the hunks that change code, largest first.
func (c *change) hunks() (hunks []hunk) {
	for _, file := range c.source {
		for _, lines := range file.Hunks {
			h := hunk{Place: rules.Place{Path: file.Path, Line: 1}, lines: lines, file: file}
			for _, line := range lines {
				if h.takesBack(line) {
					h.size++
				} else if h.size == 0 && line.New > 0 {
					h.Line = min(line.New+1, len(file.after.lines))
				}
			}
			if h.size > 0 {
				hunks = append(hunks, h)
			}
		}
	}
	hunks = slices.DeleteFunc(hunks, func(h hunk) bool { return source.SameCode(h.Path, h.textWithout(), h.file.after.text) })
	slices.SortStableFunc(hunks, func(a, b hunk) int { return b.size - a.size })
	return hunks
}

// takesBack leaves a file's own tests as they are on the head, since without them anything would pass.
func (h hunk) takesBack(line rules.Line) bool {
	return diff.Line(line).Added() && !h.file.after.tests[line.New] || diff.Line(line).Removed() && !h.file.before.tests[line.Old]
}

// takenBack returns the head without the hunk.
func (h hunk) takenBack(c change) tree {
	switch h.file.Change {
	case rules.Added:
		return tree{commit: c.head, without: []string{h.Path}}
	case rules.Removed:
		return tree{commit: c.head, with: []string{h.Path}, from: c.base}
	}
	return tree{commit: c.head, rewritten: h.Path, text: h.textWithout()}
}

// textWithout goes by line numbers, since a diff's lines have lost their endings and their encoding.
func (h hunk) textWithout() string {
	before, after := h.file.before.lines, h.file.after.lines
	var middle []string
	from, to := 0, 0 // With its context, a hunk covers no line only of a file that is empty.
	for _, line := range h.lines {
		if line.Old > len(before) || line.New > len(after) {
			continue
		}
		if line.New > 0 {
			if to == 0 {
				from = line.New - 1
			}
			to = line.New
		}
		switch takenBack := h.takesBack(line); {
		case diff.Line(line).Removed() && takenBack:
			middle = append(middle, before[line.Old-1])
		case line.New > 0 && !takenBack:
			middle = append(middle, after[line.New-1])
		}
	}
	return strings.Join(slices.Concat(after[:from], middle, after[to:]), "")
}
