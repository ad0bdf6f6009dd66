package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var noCode = lazy.Pattern(`^\s*($|//|#( |$)|/\*|\*( |/|$)|--( |$))`)

// ProgramChange is what a change does to one source file, its tests aside.
type ProgramChange struct {
	Growth        int      // the lines of code added, less those removed
	Gone, Defined []string // functions and classes
}

// ProgramChange reads a source file's changed lines.
func (r *Reading) ProgramChange() ProgramChange {
	var change ProgramChange
	if r.lang != nil && r.lang.inlineTests != "" {
		change.Growth = r.Head.programLines() - r.Base.programLines()
		return change
	}
	for line := range r.Changed() {
		if noCode().MatchString(line.Text) {
			continue
		}
		change.Growth += line.Growth()
		if r.lang == nil {
			continue
		}
		if match := r.lang.definition().FindStringSubmatch(clipped(line.Text, 0)); match != nil && line.Removed() {
			change.Gone = append(change.Gone, match[1])
		} else if match != nil {
			change.Defined = append(change.Defined, match[1])
		}
	}
	return change
}

// programLines counts the changed lines with code that is no part of a test.
func (side *Side) programLines() int {
	n := 0
	for e, declared := range side.byExcerpt() {
		for i, line := range e.lines {
			text := strings.TrimSpace(e.maskedLine(i))
			if !line.Kept() && strings.Trim(text, "{}();,") != "" && !strings.HasPrefix(text, "#") && !e.inInlineTest(i, declared) {
				n++
			}
		}
	}
	return n
}

func (e *excerpt) inInlineTest(line int, declared []Declaration) bool {
	end := e.starts[line] + len(strings.TrimRight(e.maskedLine(line), " ")) - 1
	for s := range e.around(end) {
		if s.previous != nil && strings.HasPrefix(e.masked[s.previous.start:], e.lang.inlineTests) {
			return true
		}
	}
	return e.ownerOf(end, declared).Test
}

// IsInnerModule reports whether a file of tests is compiled only once the source declares it.
func IsInnerModule(file string) bool {
	lang := languageOf(file)
	return lang != nil && lang.inlineTests != "" && strings.Contains("/"+file, "/src/")
}
