package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// checking is how a language's tests fail, and how they are kept from it.
type checking struct {
	// asserts and fails match a dotted name that fails a test: unless its arguments are right, and outright.
	asserts, fails pattern
	// needsMatcher is whether `expect(x)` does nothing by itself.
	needsMatcher bool
	// bareCalls is whether a call may go without brackets.
	bareCalls bool
	// expects matches a line, as written, by which a test's annotation or comment says what must happen.
	expects pattern
	// leaves matches a statement after which the rest of its block does not run.
	leaves pattern
	// catchesAll matches the head of a handler of every error, and catchesFailure that of a failed assertion.
	catchesAll, catchesFailure pattern
	// muffles matches a statement that drops whatever fails inside it, if its end matches muffledEnd too.
	muffles, muffledEnd pattern
	// probe matches, in a line as written, the question whether a test is running.
	probe pattern
}

// namesOf matches a dotted name that ends in one of some names, or has one for a part.
func namesOf(names string) pattern { return lazy.Pattern(`(?:^|\.)(?:` + names + `)(?:\.|$)`) }

// probing adds, to a language's own ways to ask whether a test is running, the usual variables of the environment.
func probing(ways string) pattern {
	return lazy.Pattern(ways + `|(?i:env)\w*(?:\.get|::var)?[(\[.]["']?(?:GO_TEST(?:ING)?|(?:IS_)?TESTING|(?:IS|UNDER|UNIT|IN)_TESTS?|RUNNING_TESTS)\b`)
}

func leavesBy(words string) pattern { return lazy.Pattern(`^(?:` + words + `)(?:$|[ ;(@])`) }

// role is what a name does for a test. The later, the more surely it can fail one.
type role uint8

const (
	idles role = iota
	calls
	helps // it is named as a checking helper is, or acts as one
	asserts
	failsOutright
)

var (
	helperName = lazy.Pattern(`(?:^|\.)_*(?i:assert|expect[^.]|check|verif|ensure|validate|compare|confirm|require[A-Z_]|should|test|run_?test)[^.]*$` +
		`|(?:[a-z]|_)(?:Assert|Expect|Check|Verif|Equal|Match|Test|_assert|_expect|_check|_verif|_equal|_test|match_line)[^.]*$`)
	setUpName = lazy.Pattern(`(?i)(?:^|\.)_*(?:set|new|make|create|init|start|stop|open|close|clean|tear|reset|write|skip|with|add|mock|stub|fake|build|prepare|temp|register|chdir|use)[^.]*$`)
	throwing  = lazy.Pattern(`^(?:raise|throw|panic)$`)
	// idleName matches what prints, waits or is part of the language.
	idleName = lazy.Pattern(`^(?:(?:console|log|logger|logging|LOG|warnings|System\.(?:out|err)|(?:System\.)?(?:Console|Debug|Trace)|_?output|fmt)\.\w+|.*\.(?:Logf?|Helper|Parallel|Cleanup|printStackTrace|[sS]leep)|\.ok|(?:assert|require|is)\.New|expect\.assertions` +
		`|e?print(?:ln|f)?|puts|pp?|warn|dbg|sleep|len|str|repr|type|isinstance|bool|int|drop|done|void|Ok|Promise\.resolve|Task\.\w+` +
		`|if|elif|elsif|else|unless|for|foreach|while|switch|when|match|try|catch|except|finally|begin|rescue|ensure|end|do|nil|true|pass|return|next|with|using|func|function|fn|async|await|not|and|or|in|var|new|typeof|nameof|import|from)$`)
)

// use is a name in a test's body that may fail the test.
type use struct {
	name   string
	offset int
	role   role
	// alone is whether its statement starts with it, so that its result is dropped.
	alone bool
	void  *void
}

// usesIn lists the calls and assertions between two offsets.
func (e *excerpt) usesIn(from, to int) []use {
	var found []use
	for at := from; at < to; at++ {
		if c := e.masked[at]; c == '"' {
			at += 1 + max(strings.IndexByte(e.masked[at+1:], '"'), 0)
		} else if isNameStart(c) {
			start := at
			for at < to && (isWordChar(e.masked[at]) || e.masked[at] >= 0x80 || e.masked[at] == '.') {
				at++
			}
			if start > 0 && e.masked[start-1] == '.' {
				start--
			}
			if u := e.useAt(start, at); u.role != idles {
				found = append(found, u)
			}
			at--
		}
	}
	return found
}

func isNameStart(c byte) bool { return c >= 0x80 || isWordChar(c) && c > '9' }

func (e *excerpt) useAt(from, to int) use {
	u := use{name: e.masked[from:min(to, from+maxShortLiteral)], offset: from}
	s, rest := e.statementAt(from), strings.TrimLeft(clipped(e.masked, to), " ")
	if s == nil || rest == "" {
		return u
	}
	lead := strings.TrimSpace(e.masked[s.start:min(from, s.start+maxShortLiteral)])
	u.alone = (lead == "" || lead == "await" || lead == "return" || strings.HasSuffix(lead, "::") && !strings.Contains(lead, " ")) && e.standsInBlock(s)
	called := rest[0] == '(' || rest[0] == '<' && e.masked[to] == '<' || rest[0] == '{' && e.lang.trailingBlocks ||
		len(rest) > 1 && rest[0] == '!' && rest[1] != '=' || e.lang.bareCalls && u.alone && rest[0] != '='
	if !called && strings.ContainsRune("=:,)", rune(rest[0])) {
		return u
	}
	switch u.role = e.roleOf(u.name); {
	case u.role == asserts && u.name == "expect" && e.lang.needsMatcher && u.alone && e.endsAfterCall(s, to):
		u.role = idles
	case u.role == failsOutright && throwing().MatchString(u.name) && !e.guarded(from):
		u.role = calls // It is a stand-in's way to fail.
	case strings.Contains(strings.ToLower(u.callee()), "skip") && e.guarded(from):
		u.role = idles // It may stand where the test used to fail.
	case u.role >= asserts:
	case !called:
		u.role = idles
	case u.role == helps && !u.alone:
		u.role = calls
	case u.role == calls && u.alone && strings.HasPrefix(rest, "(t,") && !setUpName().MatchString(u.name):
		u.role = helps
	}
	return u
}

// standsInBlock tells a statement from an argument or an item.
func (e *excerpt) standsInBlock(s *statement) bool {
	return s.parent == nil || e.brackets[s.anchor] == nil || e.masked[s.anchor] == '{'
}

func (e *excerpt) endsAfterCall(s *statement, name int) bool {
	call := e.callAt(name)
	return call != nil && call.close < s.end && strings.TrimSpace(e.masked[call.close+1:s.end]) == ""
}

func (e *excerpt) roleOf(name string) role {
	r, known := e.roles[name]
	if known {
		return r
	}
	switch {
	case e.lang.fails().MatchString(name):
		r = failsOutright
	case idleName().MatchString(name):
	case e.lang.asserts().MatchString(name):
		r = asserts
	case helperName().MatchString(name) && !setUpName().MatchString(name):
		r = helps
	default:
		r = calls
	}
	if e.roles == nil {
		e.roles = map[string]role{}
	}
	e.roles[name] = r
	return r
}
