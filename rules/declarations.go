package rules

import (
	"regexp"
	"slices"
	"strings"
)

// declaration is a named thing in an excerpt: a test, a group of tests, a function or a class.
type declaration struct {
	in     *excerpt
	index  int // of its line
	offset int
	name   string
	test   bool
	titled bool // its name is a string, and no identifier
}

func (d declaration) line() Line { return d.in.lines[d.index] }

// declarations lists what an excerpt declares, in order, at most one a line.
func (e *excerpt) declarations() []declaration {
	var found []declaration
	marked := false
	for i := range e.lines {
		line := clipped(e.maskedLine(i), 0)
		marked = marked || (e.lang.testMarker != nil && e.lang.testMarker.MatchString(line))
		d := declaration{in: e, index: i, offset: e.starts[i] + len(line) - len(strings.TrimLeft(line, " \t"))}
		if at := e.lang.definition.FindStringSubmatchIndex(line); at != nil {
			d.name = strings.Trim(e.raw[e.starts[i]+at[2]:e.starts[i]+at[3]], "`")
			d.titled = line[at[2]] == '"'
			d.test = marked || (e.lang.testName != nil && e.lang.testName.MatchString(d.name) && d.name != "TestMain")
			marked = false
		} else if title, ok := e.title(e.lang.testCall, i); ok {
			d.name, d.titled, d.test = title, true, true
		} else if title, ok := e.title(e.lang.groupCall, i); ok {
			d.name, d.titled = title, true
		} else {
			continue
		}
		found = append(found, d)
	}
	return found
}

// title returns the first argument of the call that a pattern finds on a line.
func (e *excerpt) title(call *regexp.Regexp, line int) (string, bool) {
	if call == nil || e.lang == javascript() && call == e.lang.testCall && !mayCallTest(e.maskedLine(line)) {
		return "", false
	}
	match := call.FindStringIndex(clipped(e.maskedLine(line), 0))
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
	if len(b.items) == 0 || (e.lang == javascript() && e.isCondition(b) && !e.hasBody(b)) {
		return "", false
	}
	return strings.Trim(e.written(b.items[0].start, b.items[0].end), "\"'`"), true
}

// mayCallTest spares most lines JavaScript's pattern, which is slow since it may match anywhere.
func mayCallTest(line string) bool {
	return slices.ContainsFunc([]string{"test", "specify", "it(", "it.", "it ", "it\t", `it"`}, func(s string) bool { return strings.Contains(line, s) })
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
