package main

import (
	"slices"
	"strings"
)

const (
	// asserts matches a line that surely can fail a test.
	asserts = `^\s*assert\b|\b(assert|refute)\w*!?[ (.]|\bAssert\.|\bexpect[ ({]|\brequire\.[A-Z]|\bt\.(Error|Fatal|Fail)|\.[sS]hould\b|\.must_|pytest\.(raises|warns)`
	// mayAssert also matches what could be a call to a checking helper. None is left before a plant.
	mayAssert = asserts + `|(?i:(assert|expect|check|verify|ensure|validate|must|compare|match|fail|equal|test)\w*[!(.])|^\s*[\w.]+\(t[,)]|\b(raise|throw|panic)\b`
	// goesOn matches a line that belongs to the statement above it.
	goesOn = `^([)}\]{.]|(else|elif|except|finally|catch|rescue|ensure|end)\b)`
)

// block is a function in a file, found by indentation alone.
type block struct {
	lines        []string // of the whole file
	code         []bool   // for each, whether it starts outside any comment or long string
	opener       int
	start, end   int    // of its body
	indent, step string // of its body, and one level more
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

func isBlank(line string) bool { return strings.TrimSpace(line) == "" }

// blocks finds the functions that open with such a line, under a marker if one is given.
func (l language) blocks(text, opens, marker string) []block {
	lines := strings.Split(text, "\n")
	code := l.codeLines(lines)
	var found []block
	for i, line := range lines {
		if !code[i] || !matches(opens, line) || !slices.ContainsFunc(lines[max(0, i-1):i+1], compiled(marker).MatchString) {
			continue
		}
		b := block{lines: lines, code: code, opener: i, start: i + 1}
		if b.start < len(lines) && strings.TrimSpace(lines[b.start]) == "{" {
			b.start++
		}
		for b.end = b.start; b.end < len(lines) && (isBlank(lines[b.end]) || len(indentOf(lines[b.end])) > len(indentOf(line))); {
			b.end++
		}
		// A string, a comment or a rescue at the margin would fool the indentation.
		if b.end < len(lines) && (!code[b.end] || !matches(l.closes, lines[b.end])) {
			continue
		}
		for b.end > b.start && isBlank(lines[b.end-1]) {
			b.end--
		}
		if b.end == b.start || isBlank(lines[b.start]) || matches(`<<[~-]?['"]?[A-Z]`, strings.Join(b.body(), "\n")) {
			continue
		}
		b.indent = indentOf(lines[b.start])
		b.step = strings.TrimPrefix(b.indent, indentOf(line))
		found = append(found, b)
	}
	return found
}

func (l language) codeLines(lines []string) []bool {
	code := make([]bool, len(lines))
	closer := ""
	for i, line := range lines {
		rest := strings.TrimSpace(line)
		if closer == "" && strings.HasPrefix(rest, l.comment) {
			continue
		}
		code[i] = closer == "" && !strings.HasPrefix(rest, `"""`) && !strings.HasPrefix(rest, "/*")
		for found := true; found; {
			if closer != "" {
				if _, rest, found = strings.Cut(rest, closer); found {
					closer = ""
				}
			} else if at := compiled(l.longText).FindStringIndex(rest); at != nil {
				closer, rest = strings.NewReplacer("/*", "*/", `r#"`, `"#`).Replace(rest[at[0]:at[1]]), rest[at[1]:]
			} else {
				found = false
			}
		}
	}
	return code
}

func (b block) body() []string { return b.lines[b.start:b.end] }

// find returns the first line of the body that is code and matches, or the body's end.
func (b block) find(expression string) int {
	for i := b.start; i < b.end; i++ {
		if b.code[i] && matches(expression, b.lines[i]) {
			return i
		}
	}
	return b.end
}

// cut parts the body before the statement that holds the first match.
func (b block) cut(expression string) (before, after []string) {
	i := b.find(expression)
	for i > b.start && i < b.end && !b.startsStatement(i) {
		i--
	}
	return b.lines[b.start:i], b.lines[i:b.end]
}

func (b block) startsStatement(i int) bool {
	line := b.lines[i]
	return b.code[i] && !isBlank(line) && indentOf(line) == b.indent && !matches(goesOn, line[len(b.indent):]) &&
		!matches(`^`+b.indent+`@|[,(=+\\]$`, b.lines[i-1])
}

// with returns the file with another body in the block.
func (b block) with(body ...[]string) string {
	return strings.Join(slices.Concat(b.lines[:b.start], slices.Concat(body...), b.lines[b.end:]), "\n")
}

// fill indents some code as the body is. In it a tab is one more level, and "…" the old lines.
func (b block) fill(code string, old ...string) []string {
	var lines []string
	for line := range strings.Lines(code) {
		line = strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", b.step)
		deeper, isOld := strings.CutSuffix(line, "…")
		if !isOld {
			lines = append(lines, b.indent+line)
			continue
		}
		for _, line := range old {
			lines = append(lines, strings.TrimRight(deeper+line, " \t"))
		}
	}
	return lines
}
