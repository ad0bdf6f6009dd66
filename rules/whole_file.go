package rules

import "strings"

// withContext widens the diff to one hunk that holds the whole file, given its text at the head.
// That gives both sides for the price of one.
func (f File) withContext(head string) Hunk {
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
	for line := range f.lines(func(Line) bool { return true }) {
		fill(func() bool { return before < line.Old || after < line.New })
		whole = append(whole, line)
		before, after = max(before, line.Old+1), max(after, line.New+1)
	}
	fill(func() bool { return true })
	return whole
}

// wholeSources lists what bothSides needs. The diff of a new or a deleted file is all of it.
func (f File) wholeSources() []Source {
	switch {
	case f.Binary || f.Unread != "":
		return []Source{{Path: f.basePath(), Base: true}, {Path: f.Path}}
	case f.Change == Added || f.Change == Removed:
		return nil
	}
	return []Source{{Path: f.Path}}
}

// bothSides returns a changed file's text before and after, or reports the gap.
func (p *pull) bothSides(r *report, file File) (base, head string, ok bool) {
	var texts []string
	for _, source := range file.wholeSources() {
		text, ok := p.text(r, source)
		if !ok {
			return "", "", false
		}
		texts = append(texts, text)
	}
	if len(texts) == 2 {
		return texts[0], texts[1], true
	}
	var before, after strings.Builder
	for _, line := range file.withContext(strings.Join(texts, "")) {
		if line.Old != 0 {
			before.WriteString(line.Text + "\n")
		}
		if line.New != 0 {
			after.WriteString(line.Text + "\n")
		}
	}
	return before.String(), after.String(), true
}
