package boundaries

import (
	"iter"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// text is one side of a file.
type text struct {
	path  string
	lines []source.CodeLine
	// isProgram is false for settings and scripts, in which quotes change nothing.
	isProgram bool
	// mentions reports whether a pattern is anywhere in the file, or in its path.
	mentions func(*regexp.Regexp) bool
}

var inlineTests = lazy.Pattern(`#\[cfg\(test\)\]\s*mod tests \{`)

func (s *search) readText(file, whole string) *text {
	isScript := slices.Contains([]string{".sh", ".bash", ".ps1"}, path.Ext(file))
	if path.Ext(file) == ".rs" {
		whole = inlineTests().Split(whole, 2)[0]
	}
	return &text{
		path: file, lines: source.CodeLines(file, whole), isProgram: s.Paths.IsSource(file) && !isScript,
		mentions: lazy.Memo(func(pattern *regexp.Regexp) bool { return pattern.MatchString(file) || pattern.MatchString(whole) }),
	}
}

// place is a line of a text, by its index.
type place struct {
	*text
	index int
}

// reach is how many lines to each side of a place may bear on it.
const reach = 40

// context yields what bears on the line, nearest first: itself, and then for each block around it the
// line that opens it and the other lines in it. It goes by indentation, which every format has.
func (p place) context() iter.Seq[string] {
	first, end := max(0, p.index-reach), min(len(p.lines), p.index+reach)
	isItem := func(i int) bool { return strings.HasPrefix(strings.TrimSpace(p.lines[i].Code), "- ") }
	// The keys of a YAML item line up with the one after its dash.
	depth := func(i int) int {
		if isItem(i) {
			return p.lines[i].Indent() + 1
		}
		return p.lines[i].Indent()
	}
	code := func(i int) string { return p.lines[i].Code[:min(len(p.lines[i].Code), 500)] }
	otherKeys := func(item int) string {
		var keys []string
		dash := p.lines[item].Indent()
		for i := item + 1; isItem(item) && i < end && (p.lines[i].IsBlank() || p.lines[i].Indent() > dash); i++ {
			if depth(i) == dash+len("- ") {
				keys = append(keys, code(i))
			}
		}
		return strings.Join(keys, "\n")
	}
	return func(yield func(string) bool) {
		for at := p.index; yield(code(at)); {
			if keys := otherKeys(at); keys != "" && !yield(keys) {
				return
			}
			top, bottom := at, at
			inBlock := func(i int) bool { return p.lines[i].IsBlank() || depth(i) >= depth(at) }
			for top > first && inBlock(top-1) {
				top--
			}
			for bottom+1 < end && inBlock(bottom+1) {
				bottom++
			}
			if top == first || depth(at) == 0 || !yield(code(top-1)) {
				return
			}
			var siblings []string
			for i := top; i <= bottom; i++ {
				if depth(i) == depth(at) && !isItem(i) {
					siblings = append(siblings, code(i))
				}
			}
			if at = top - 1; !yield(strings.Join(siblings, "\n")) {
				return
			}
		}
	}
}

// leans reports which of two patterns the nearest context has that has only one, and whether there is any such.
func (p place) leans(to, from *regexp.Regexp) (towards, decided bool) {
	for context := range p.context() {
		if is := to.MatchString(context); is != from.MatchString(context) {
			return is, true
		}
	}
	return false, false
}

// nearly reports whether a pattern is on the line or one of the few before it.
func (p place) nearly(pattern *regexp.Regexp, lines int) bool {
	return slices.ContainsFunc(p.lines[max(0, p.index-lines):p.index+1], func(l source.CodeLine) bool { return pattern.MatchString(l.Code) })
}

// opensWith reports whether a pattern is on the line that opens the block around a place.
func (p place) opensWith(pattern *regexp.Regexp) bool {
	n := 0
	for context := range p.context() {
		if n++; n == 2 {
			return pattern.MatchString(context)
		}
	}
	return false
}

// after returns the code that follows a pattern of the line, over as many lines as a short function takes.
func (p place) after(pattern *regexp.Regexp) string {
	line := p.lines[p.index].Code
	parts := []string{line[pattern.FindStringIndex(line)[1]:]}
	for _, next := range p.lines[p.index+1 : min(len(p.lines), p.index+8)] {
		parts = append(parts, strings.TrimSpace(next.Code))
	}
	return strings.Join(parts, " ")
}
