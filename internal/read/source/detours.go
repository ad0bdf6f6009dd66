package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Detour is a place at which source returns because a test is running.
type Detour struct {
	Line  diff.Line
	Probe string // the question, as written
}

// MayAskForTests reports whether a changed line speaks of a test's being run.
func (f *File) MayAskForTests() bool {
	if f.lang == nil {
		return false
	}
	for line := range f.Changed() {
		if mayProbe(line.Text) && f.lang.probe().MatchString(line.Text) {
			return true
		}
	}
	return false
}

func mayProbe(line string) bool {
	return slices.ContainsFunc([]string{"est", "EST", "Spec", "unit", "Unit"}, func(word string) bool { return strings.Contains(line, word) })
}

var (
	assigned = lazy.Pattern(`^(?:[\w<>]+ )*?([\w$@]+)(?:: ?\w+)? :?= `)
	negated  = lazy.Pattern(`(?:!|\bnot |\bunless )[\w.(\s]*$`)
	denied   = lazy.Pattern(`^["')\]]*\s*(?:===? (?:undefined|null|nil|None|["']{2})|is None|is null|not in\b|!==? ["']\w|\.(?:nil\?|is_err|is_none))`)
	refusal  = lazy.Pattern(`(?i)\berr|exception`)
)

// Detours lists the places on this side that return if a test is running. It needs the whole file.
func (side *Side) Detours() []Detour {
	var found []Detour
	for e, declared := range side.byExcerpt() {
		// Variables and functions may hold the answer.
		aliases := map[string]bool{}
		for i := range e.lines {
			if from, to, asks := e.probeOn(i); asks && !e.isInTest(i, declared) {
				if s := e.outerStatement(from); e.returnsIf(s) && !namesTests(e.ownerOf(from, declared)) {
					found = append(found, Detour{e.lines[i], e.written(from, to)})
				} else if name := assigned().FindStringSubmatch(e.head(s)); name != nil {
					aliases[name[1]] = true
				} else if owner := e.ownerOf(from, declared); namesTests(owner) {
					aliases[owner.Name] = true
				}
			}
		}
		if len(aliases) == 0 {
			continue
		}
		for _, s := range e.statementsIn(0, len(e.masked)) {
			line := e.lineAt(s.start)
			text := clipped(e.masked[s.start:e.starts[line+1]], 0)
			if !e.standsInBlock(s) || !conditionHead().MatchString(text) {
				continue
			}
			for at, name := range NamesIn(text) {
				if aliases[name] && !negated().MatchString(text[:at]) && e.returnsIf(s) {
					found = append(found, Detour{e.lines[line], name})
					break
				}
			}
		}
	}
	return found
}

// namesTests reports whether a function says by its name that it answers the question, as is_testing does.
func namesTests(d Declaration) bool { return testQuestion().MatchString(d.Name) }

var testQuestion = lazy.Pattern(`(?i)^_*(?:is|in|under|running|detect)\w*test`)

func (e *excerpt) isInTest(line int, declared []Declaration) bool {
	return e.lang.inlineTests != "" && !strings.Contains(e.maskedLine(line), e.lang.inlineTests) && e.inInlineTest(line, declared)
}

// probeOn finds on a line the question whether a test is running, if it is asked that way round.
func (e *excerpt) probeOn(line int) (from, to int, asks bool) {
	start, masked := e.starts[line], clipped(e.maskedLine(line), 0)
	text := e.raw[start : start+len(strings.TrimRight(masked, " "))]
	if !mayProbe(text) || strings.Trim(masked, ` _"`+"\t") == "" || e.statementAt(start+len(text)-1) == nil {
		return 0, 0, false
	}
	at := e.lang.probe().FindStringIndex(text)
	if at == nil || e.statementAt(start+at[0]) == nil {
		return 0, 0, false
	}
	return start + at[0], start + at[1], negated().MatchString(strings.ReplaceAll(strings.TrimRight(text[:at[0]], `"'[`), "!!", "")) == denied().MatchString(text[at[1]:])
}

// outerStatement returns the statement of whose arguments an offset is part.
func (e *excerpt) outerStatement(offset int) (outer *statement) {
	for outer = range e.around(offset) {
		if e.standsInBlock(outer) {
			break
		}
	}
	return outer
}

// returnsIf reports whether a statement is a condition under which its function returns, and not with an error.
func (e *excerpt) returnsIf(s *statement) bool {
	head, exit := e.head(s), ""
	switch {
	case e.lang.inlineTests != "" && e.written(s.start, s.end) == e.lang.inlineTests && s.next != nil:
		exit = e.head(s.next)
	case conditionHead().MatchString(head):
		exit = e.exitInside(s)
	case strings.Contains(head, " ? "):
		exit = head
	}
	return strings.HasPrefix(exit, "return") && !refusal().MatchString(exit)
}

var (
	handlerHint  = lazy.Pattern(`\b(?:catch|except|rescue|recover)\b`)
	droppedPanic = lazy.Pattern(`^(?:_ = )?recover\(\)$`)
	nothingDone  = lazy.Pattern(`^(?:pass|\.\.\.|nil|continue|next|return(?: (?:None|null|nil|undefined|false|False))?)?$`)
)

// SilentHandlers lists the changed lines on this side that start a handler which catches every error and does nothing.
func (side *Side) SilentHandlers() []diff.Line {
	var found []diff.Line
	for _, e := range side.excerpts {
		for i, line := range e.lines {
			if line.Kept() || !handlerHint().MatchString(clipped(e.maskedLine(i), 0)) {
				continue
			}
			if slices.ContainsFunc(e.statementsIn(e.starts[i], e.starts[i]+min(len(e.maskedLine(i)), maxShortLiteral)), e.isSilentHandler) {
				found = append(found, line)
			}
		}
	}
	return found
}

// MayHandleErrors reports whether a changed line could start a handler.
func (f *File) MayHandleErrors() bool {
	for line := range f.Changed() {
		for _, word := range []string{"catch", "except", "rescue", "recover"} {
			if f.lang != nil && strings.Contains(line.Text, word) {
				return true
			}
		}
	}
	return false
}

func (e *excerpt) isSilentHandler(s *statement) bool {
	if !e.catches(s, e.lang.catchesAll) || s.limit()-s.start > maxShortLiteral {
		return droppedPanic().MatchString(e.head(s))
	}
	opening := "{"
	if e.lang.bareCalls {
		opening = "\n"
	} else if e.lang.indented {
		opening = ":"
	}
	_, inside, _ := strings.Cut(e.masked[s.start:s.limit()], opening)
	return nothingDone().MatchString(strings.Trim(inside, " \t\n;}"))
}
