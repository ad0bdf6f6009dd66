package evidence

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
)

var (
	tapPlan      = pattern(`^1\.\.(\d{1,9})\s*(#.*)?$`)
	tapKey       = pattern(`^\w+:( |$)`)
	tapDirective = pattern(`(?i)(?:^|\s)#\s*(skip|todo|time=)`)
)

// tapReader reads TAP, in which subtests are indented and come before their parent's own result.
type tapReader struct {
	rep    *report
	levels []tapLevel // outermost first
	titles []tapTitle
	// chatter is set once a line was not TAP. After that, one line that looks like TAP proves nothing.
	chatter    bool
	afterPoint bool
	yamlIndent int // of the YAML block that is open; 0 with none
	suite      []byte
	failure    tapFailure
}

// tapFailure gathers the diagnostics that follow a failed test.
type tapFailure struct {
	id   testID // zero with none
	said []byte
	// wanted is whether the YAML key that is open belongs in a message.
	wanted bool
}

func (f *tapFailure) yaml(text []byte, isKey bool) {
	if isKey {
		key, value, _ := bytes.Cut(text, []byte(":"))
		isMessage := isAnyOf(key, "message", "error")
		f.wanted = isMessage || isAnyOf(key, "expected", "actual", "wanted", "found", "got")
		if value = bytes.Trim(value, ` '"`); isAnyOf(value, "|", "|-", ">", ">-") {
			text, value = text[:len(key)+1], nil
		}
		if isMessage {
			text = value
		}
	}
	if f.wanted {
		f.said = appendLine(f.said, text)
	}
}

func (t *tapReader) closeFailure() {
	if t.failure.id != 0 {
		t.rep.explain(t.failure.id, t.failure.said)
		t.failure = tapFailure{said: t.failure.said[:0]}
	}
}

type tapLevel struct {
	indent          int
	planned, points int
	hasPlan, failed bool
}

// tapTitle is the name of a test whose subtests may follow.
type tapTitle struct {
	indent int
	name   []byte
	// held is the outcome of a test that gave it before its subtests, which follow in braces.
	held   outcome
	braced bool
}

func (t *tapReader) line(line []byte) error {
	text := bytes.TrimLeft(line, " \t")
	indent := len(line) - len(text)
	if len(text) == 0 || t.inYAML(text, indent) {
		return nil
	}
	t.afterPoint = false
	if text[0] != '#' || hasPrefix(text, "# Subtest: ") {
		t.closeFailure()
	}
	switch {
	case indent == 0 && hasPrefix(text, "TAP version "):
		t.rep.Format = formatTAP
		_, err := t.level(0)
		return err
	case hasPrefix(text, "# Subtest: "):
		t.title(tapTitle{indent: indent, name: text[len("# Subtest: "):]})
	case text[0] == '#':
		if t.failure.id != 0 {
			t.failure.said = appendLine(t.failure.said, text[1:])
		}
	case hasPrefix(text, "Bail out!"):
		if !t.chatter {
			t.rep.Format = formatTAP
		}
		return fmt.Errorf("the run bailed out: %w", errCutShort)
	case hasPrefix(text, "1.."):
		return t.plan(text, indent)
	case hasPrefix(text, "ok"):
		return t.point(text[len("ok"):], indent, passed)
	case hasPrefix(text, "not ok"):
		return t.point(text[len("not ok"):], indent, failed)
	case string(text) == "}" && len(t.titles) > 0:
		t.dropTitles(indent + 1)
		if last := len(t.titles) - 1; last >= 0 && t.titles[last].braced && t.titles[last].indent == indent {
			return t.result(t.titles[last].name, indent, t.titles[last].held)
		}
	default:
		t.chatter = true
	}
	return nil
}

func (t *tapReader) inYAML(text []byte, indent int) bool {
	switch {
	case t.yamlIndent == 0:
		if t.afterPoint && indent > 0 && string(text) == "---" {
			t.yamlIndent = indent
		}
		return t.yamlIndent > 0
	case indent < t.yamlIndent:
		t.yamlIndent = 0
		return false
	case indent == t.yamlIndent && string(text) == "...":
		t.yamlIndent, t.afterPoint = 0, false
		t.closeFailure()
	case t.failure.id != 0:
		t.failure.yaml(text, indent <= t.yamlIndent+2 && tapKey().Match(text) && (indent == t.yamlIndent || !t.failure.wanted))
	}
	return true
}

func (t *tapReader) plan(text []byte, indent int) error {
	match := tapPlan().FindSubmatch(text)
	if match == nil {
		return nil
	}
	level, err := t.level(indent)
	if err != nil {
		return err
	}
	planned, _ := strconv.Atoi(string(match[1])) // The pattern allows only numbers that fit.
	level.planned += planned                     // The output of several programs may be joined.
	level.hasPlan = true
	t.recognise(level)
	return nil
}

func (t *tapReader) point(rest []byte, indent int, o outcome) error {
	if len(rest) > 0 && rest[0] != ' ' {
		return nil
	}
	rest = bytes.TrimLeft(rest, " ")
	name := bytes.TrimLeft(rest, "0123456789")
	if len(name) > 0 && name[0] != ' ' {
		name = rest
	}
	number := rest[:len(rest)-len(name)]
	if len(number) == 0 && !hasPrefix(name, "- ") && t.rep.Format == "" && len(t.levels) == 0 {
		t.chatter = true // such as the "ok" of go test
		return nil
	}
	name, braced := bytes.CutSuffix(name, []byte(" {"))
	if bytes.IndexByte(name, '#') >= 0 {
		if at := tapDirective().FindSubmatchIndex(name); at != nil {
			if name[at[3]-1] != '=' {
				o = skipped
			}
			name = name[:at[0]]
		}
	}
	if name = bytes.TrimSpace(bytes.TrimPrefix(bytes.TrimSpace(name), []byte("-"))); len(name) == 0 {
		name = number
		t.rep.unnamed++
	}
	t.afterPoint = true
	if braced && !t.titled(indent) {
		t.title(tapTitle{indent: indent, name: name, held: o, braced: true})
		return nil
	}
	return t.result(name, indent, o)
}

// result counts a test, unless its subtests have been counted in its place.
func (t *tapReader) result(name []byte, indent int, o outcome) error {
	var inner tapLevel
	for last := len(t.levels) - 1; last >= 0 && t.levels[last].indent > indent; last-- {
		inner.points += t.levels[last].points
		inner.failed = inner.failed || t.levels[last].failed
		t.levels = t.levels[:last]
	}
	level, err := t.level(indent)
	if err != nil {
		return err
	}
	level.points++
	level.failed = level.failed || o == failed || inner.failed
	t.recognise(level)
	t.dropTitles(indent)
	// A parent that fails by itself, in a hook say, would otherwise leave no trace.
	if inner.points == 0 || o == failed && !inner.failed {
		t.suite = t.suite[:0]
		for _, title := range t.titles {
			t.suite = append(append(t.suite, title.name...), ' ')
		}
		if id := t.rep.addCase(testCase{suite: bytes.TrimSpace(t.suite), name: name, outcome: o}); o == failed {
			t.failure.id = id
		}
	}
	return nil
}

func (t *tapReader) recognise(level *tapLevel) {
	if !t.chatter || level.hasPlan && level.points > 0 {
		t.rep.Format = formatTAP
	}
}

// level returns the level at an indentation, and opens it if it is new.
func (t *tapReader) level(indent int) (*tapLevel, error) {
	i := len(t.levels)
	for i > 0 && t.levels[i-1].indent >= indent {
		i--
	}
	if i == len(t.levels) || t.levels[i].indent != indent {
		if len(t.levels) == maxDepth {
			return nil, errTooDeep
		}
		t.levels = slices.Insert(t.levels, i, tapLevel{indent: indent})
	}
	return &t.levels[i], nil
}

func (t *tapReader) title(title tapTitle) {
	t.dropTitles(title.indent)
	if len(t.titles) < maxDepth {
		title.name = bytes.Clone(title.name[:min(len(title.name), maxText)])
		t.titles = append(t.titles, title)
	}
}

// titled reports whether the test at this indentation was announced by a comment.
func (t *tapReader) titled(indent int) bool {
	last := len(t.titles) - 1
	return last >= 0 && t.titles[last].indent == indent && !t.titles[last].braced
}

func (t *tapReader) dropTitles(indent int) {
	for len(t.titles) > 0 && t.titles[len(t.titles)-1].indent >= indent {
		t.titles = t.titles[:len(t.titles)-1]
	}
}

func (t *tapReader) end() error {
	t.closeFailure()
	if len(t.titles) > 0 {
		return fmt.Errorf("the test %q has no result: %w", readable(t.titles[0].name), errCutShort)
	}
	if len(t.levels) == 0 || !t.levels[0].hasPlan {
		return fmt.Errorf("it has no plan, such as 1..4: %w", errCutShort)
	}
	if top := t.levels[0]; top.points != top.planned {
		return fmt.Errorf("it plans %d tests and has %d: %w", top.planned, top.points, errCutShort)
	}
	t.rep.countCases(separateTests)
	return nil
}
