package source

import (
	"iter"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// ProgramChange is what a change does to one source file, its tests aside.
type ProgramChange struct {
	Growth        int      // the lines of code added, less those removed
	Cut           int      // those removed
	Gone, Defined []string // functions and classes
	// Withdrawn holds those that are no longer exported.
	Withdrawn []string
}

// ProgramChange reads a source file's changed lines.
func (r *Reading) ProgramChange() ProgramChange {
	var change ProgramChange
	if r.lang != nil && r.lang.inlineTests != "" {
		change.Cut = r.Base.programLines()
		change.Growth = r.Head.programLines() - change.Cut
		return change
	}
	exports := map[string]int{}
	for line := range r.changedCode() {
		change.Growth += line.Growth()
		change.Cut += max(-line.Growth(), 0)
		if name := exported().FindStringSubmatch(clipped(line.Text, 0)); name != nil {
			exports[name[1]] += line.Growth()
		}
		if r.lang == nil {
			continue
		}
		if match := r.lang.definition().FindStringSubmatch(clipped(line.Text, 0)); match != nil && line.Removed() {
			change.Gone = append(change.Gone, match[1])
		} else if match != nil {
			change.Defined = append(change.Defined, match[1])
		}
	}
	for name, growth := range exports {
		if growth < 0 && slices.Contains(change.Defined, name) {
			change.Withdrawn = append(change.Withdrawn, name)
		}
	}
	return change
}

var exported = lazy.Pattern(`^export (?:async )?function (\w+)`)

// changedCode yields the changed lines that hold more than a comment or a string.
func (r *Reading) changedCode() iter.Seq[diff.Line] {
	return func(yield func(diff.Line) bool) {
		lexicon := lexiconOf(r.Path)
		maskedLines := func(side string) []string {
			masked, _ := lexicon.mask(lexicon.reopened(side))
			// A string's line ends are masked too, so the lines are cut by their lengths.
			masked = masked[len(masked)-len(side):]
			var lines []string
			for line := range strings.Lines(side) {
				lines, masked = append(lines, masked[:len(line)]), masked[len(line):]
			}
			return lines
		}
		for _, hunk := range r.hunks {
			before, after := hunk.Sides()
			base, head := maskedLines(before), maskedLines(after)
			for _, line := range hunk {
				var masked string
				if !line.Added() {
					masked, base = base[0], base[1:]
				}
				if !line.Removed() {
					masked, head = head[0], head[1:]
				}
				if !line.Kept() && isStatement(masked) && !yield(line) {
					return
				}
			}
		}
	}
}

// loading matches an import, and a name alone on a line, as in a long list of imports.
var loading = lazy.Pattern(`^\s*(?:(?:pub )?(?:import|use|using|require|require_relative|#include) [^(=]*(?:\($|$)|(?:\} )?from |[\w.]+,\s*$|(?:const|let|var) .*= require\()`)

// isStatement reports whether a masked line does something: it holds more than brackets, strings and imports.
func isStatement(masked string) bool {
	return strings.Trim(masked, " \t\r\n{}()[];,\"_") != "" && !loading().MatchString(strings.TrimSpace(clipped(masked, 0)))
}

// programLines counts the changed lines with code that is no part of a test.
func (side *Side) programLines() int {
	n := 0
	for e, declared := range side.byExcerpt() {
		for i, line := range e.lines {
			text := strings.TrimSpace(e.maskedLine(i))
			if !line.Kept() && isStatement(text) && !strings.HasPrefix(text, "#") && !e.inInlineTest(i, declared) {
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
