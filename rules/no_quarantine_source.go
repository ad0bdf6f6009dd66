package rules

import (
	"slices"
	"strings"
)

var (
	otherSource = pattern(`\.(c|cc|cpp|cxx|h|hpp|m|mm|swift|scala|php|exs?|erl|hs|lua|dart|zig|pl|sh|bash|ps1|sql|proto|y|vue|svelte|html|css|scss|tmpl|erb|cshtml|razor|fs|groovy|clj)$`)
	noCode      = pattern(`^\s*($|//|#( |$)|/\*|\*( |/|$)|--( |$))`)
)

// sourceChange is what a change does to the program, as opposed to its tests.
type sourceChange struct {
	// growth is the lines of code added, less those removed.
	growth int
	// deleted holds the functions and classes that left a shrinking file and came to no other.
	deleted map[string]bool
}

func readSourceChange(p *pull, files []testFile) sourceChange {
	paths := p.options.Paths
	isSource := func(file string) bool {
		return (languageOf(file) != nil || otherSource().MatchString(file)) && !paths.IsTest(file) && !paths.isDoc(file) &&
			!paths.isGenerated(file) && (reachOf(paths, file) == outOfReach || languageOf(file) == rust())
	}
	change := sourceChange{deleted: map[string]bool{}}
	var defined []string
	for _, file := range p.Files.Value {
		lang := languageOf(file.Path)
		if !isSource(file.Path) || !isSource(file.basePath()) || lang == rust() {
			continue
		}
		growth := 0
		var gone []string
		for line := range file.lines(func(l Line) bool { return (l.Old == 0 || l.New == 0) && !noCode().MatchString(l.Text) }) {
			growth += min(1, line.New) - min(1, line.Old)
			if lang == nil {
				continue
			}
			if match := lang.definition.FindStringSubmatch(clipped(line.Text, 0)); match != nil && line.New == 0 {
				gone = append(gone, match[1])
			} else if match != nil {
				defined = append(defined, match[1])
			}
		}
		change.growth += growth
		for _, name := range gone {
			change.deleted[name] = change.deleted[name] || growth < 0
		}
	}
	for _, name := range defined {
		delete(change.deleted, name)
	}
	for _, f := range files {
		if f.lang == rust() && isSource(f.Path) && isSource(f.basePath()) {
			change.growth += f.head.programLines(func(l Line) bool { return l.Old == 0 }) - f.base.programLines(func(l Line) bool { return l.New == 0 })
		}
	}
	return change
}

// orphans reports whether a test used a function or class that the change deletes. Then its part of
// the source did shrink, however much the rest grew.
func (c sourceChange) orphans(test fileDeclaration) bool {
	s := test.in.statementAt(test.offset)
	if s == nil {
		return false
	}
	body := test.in.masked[test.offset:max(test.offset, s.end, s.blockEnd)]
	return slices.ContainsFunc(identifiersOf(body), func(name string) bool { return c.deleted[name] })
}

// programLines counts some of the lines of a Rust file: those with code that is no part of a test.
func (s fileSide) programLines(counts func(Line) bool) int {
	n := 0
	for e, declared := range s.byExcerpt() {
		for i, line := range e.lines {
			text := strings.TrimSpace(e.maskedLine(i))
			if counts(line) && strings.Trim(text, "{}();,") != "" && !strings.HasPrefix(text, "#") && !e.inRustTest(i, declared) {
				n++
			}
		}
	}
	return n
}

func (e *excerpt) inRustTest(line int, declared []declaration) bool {
	end := e.starts[line] + len(strings.TrimRight(e.maskedLine(line), " ")) - 1
	for s := range e.around(end) {
		if s.previous != nil && strings.HasPrefix(e.masked[s.previous.start:], "#[cfg(test)]") {
			return true
		}
	}
	return e.ownerOf(end, declared).test
}
