package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
)

// Declaration is a named thing in a file: a test, a group of tests, a function or a class.
type Declaration struct {
	Name   string
	Test   bool
	Titled bool // its name is a string, and no identifier

	in     *excerpt
	index  int // of its line
	offset int
}

// Line is the line that declares it.
func (d Declaration) Line() diff.Line { return d.in.lines[d.index] }

// declarations lists what an excerpt declares, in order, at most one a line.
func (e *excerpt) declarations() []Declaration {
	var found []Declaration
	marked := false
	for i := range e.lines {
		line := clipped(e.maskedLine(i), 0)
		marked = marked || (e.lang.testMarker != nil && e.lang.testMarker().MatchString(line))
		d := Declaration{in: e, index: i, offset: e.starts[i] + len(line) - len(strings.TrimLeft(line, " \t"))}
		if at := e.lang.definition().FindStringSubmatchIndex(line); at != nil {
			d.Name = strings.Trim(e.raw[e.starts[i]+at[2]:e.starts[i]+at[3]], "`")
			d.Titled = line[at[2]] == '"'
			d.Test = marked || (e.lang.testName != nil && e.lang.testName().MatchString(d.Name))
			marked = false
		} else if title, ok := e.testTitle(i); ok {
			d.Name, d.Titled, d.Test = title, true, true
		} else if title, ok := e.title(e.lang.groupCall, i); ok {
			d.Name, d.Titled = title, true
		} else {
			continue
		}
		found = append(found, d)
	}
	return found
}

// title returns the first argument of the call that a pattern finds on a line.
func (e *excerpt) title(call pattern, line int) (string, bool) {
	if call == nil {
		return "", false
	}
	match := call().FindStringIndex(clipped(e.maskedLine(line), 0))
	if match == nil {
		return "", false
	}
	at := e.starts[line] + match[1] - 1
	if bare := strings.TrimLeft(e.maskedLine(line), " \t"); bare[0] == '"' && e.masked[at] == '{' {
		at = e.starts[line+1] - 1 - len(bare) // In Kotest a string with a block is a test.
	}
	if e.masked[at] == '"' {
		end := at + 2 + strings.IndexByte(e.masked[at+1:], '"')
		if e.callAt(end) == nil {
			return strings.Trim(e.written(at, end), "\"'`"), true
		}
		at = end // It was the table of each`…`(title, body).
	}
	b := e.callAt(at)
	if b == nil {
		return e.written(at, e.starts[line+1]), true
	}
	for e.callAt(b.close+1) != nil {
		b = e.callAt(b.close + 1)
	}
	if len(b.items) == 0 || (e.lang.conditionalCalls && e.isCondition(b) && !e.hasBody(b)) {
		return "", false
	}
	return strings.Trim(e.written(b.items[0].start, b.items[0].end), "\"'`"), true
}

func (e *excerpt) testTitle(line int) (string, bool) {
	hinted := func(hint string) bool { return strings.Contains(e.maskedLine(line), hint) }
	if e.lang.testCallHints != nil && !slices.ContainsFunc(e.lang.testCallHints, hinted) {
		return "", false
	}
	return e.title(e.lang.testCall, line)
}

// isCondition reports whether a call starts with something other than a title.
func (e *excerpt) isCondition(call *bracket) bool {
	return len(call.items) > 0 && !e.isString(call.items[0])
}

// hasBody reports whether a call takes a function after its first argument, as a test does and
// Playwright's test.skip(condition, reason) does not.
func (e *excerpt) hasBody(call *bracket) bool {
	if len(call.items) < 2 {
		return false
	}
	last := call.items[len(call.items)-1]
	text := e.flat(last.start, last.end)
	return strings.Contains(text, "=>") || strings.HasPrefix(strings.TrimPrefix(text, "async "), "function")
}

func (e *excerpt) isString(s *statement) bool {
	text := strings.TrimSpace(e.masked[s.start:s.end])
	return strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`)
}

// Words lists the words of the declaration, with those in its strings.
func (d Declaration) Words() []string {
	from, to := d.span()
	return Identifiers(d.in.raw[from:to])
}

// Uses lists the identifiers in the declaration's body.
func (d Declaration) Uses() []string {
	s := d.in.statementAt(d.offset)
	if s == nil {
		return nil
	}
	return Identifiers(d.in.masked[d.offset:max(d.offset, s.end, s.blockEnd)])
}
