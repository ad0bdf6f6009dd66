package rules

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// silences lists the uses of silencers on one side of the file.
func (f *testFile) silences(side fileSide) []silence {
	var found []silence
	for e, declared := range side.byExcerpt() {
		for i := range e.lines {
			for silencer, at := range e.lang.silencersIn(e.maskedLine(i)) {
				if s, ok := e.silence(silencer, e.starts[i]+at[0], e.starts[i]+at[1], declared); ok {
					s.file, s.line = f, e.lines[i]
					found = append(found, s)
				}
			}
		}
	}
	return found
}

// silencersIn yields each silencer that a line seems to use, with the place of its marker.
func (l *language) silencersIn(line string) iter.Seq2[silencer, []int] {
	return func(yield func(silencer, []int) bool) {
		lower := strings.ToLower(line)
		for _, s := range l.silencers {
			if !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				continue
			}
			for _, match := range s.pattern.FindAllStringSubmatchIndex(line, maxNesting) {
				if !yield(s, match[len(match)-2:]) {
					return
				}
			}
		}
	}
}

// silence reads the use of a silencer whose marker lies between two offsets.
func (e *excerpt) silence(how silencer, from, to int, declared []declaration) (silence, bool) {
	for from < to-1 && !isWordChar(e.masked[from]) && !strings.ContainsRune("@#:", rune(e.masked[from])) {
		from++
	}
	for to > from+1 && strings.ContainsRune(`(". )`, rune(e.masked[to-1])) && !strings.HasPrefix(e.masked[from:], "#[") {
		to--
	}
	owner := e.ownerOf(from, declared)
	if how.where != nil && !how.where(e, from, owner) {
		return silence{}, false
	}
	s := silence{effect: how.effect, marker: e.written(from, to), owner: owner.name}
	if strings.HasPrefix(s.marker, "#[") {
		s.marker += "]"
	}
	if how.effect == retriesTest {
		s.retries = retryCount(e.masked[to:e.starts[e.lineAt(to)+1]])
		return s, s.retries > 0
	}
	acts, constant := e.acts(how.takes, to)
	inHelper := owner.in != nil && !owner.test && !owner.titled && owner.offset < from
	s.guarded = !constant || e.guarded(from) || (inHelper && e.followsReturn(owner, from))
	return s, acts || !constant
}

var (
	valueEnd    = pattern(`,| do\b| \{`)
	skipsWhen   = pattern(`\bSkip(When|Unless)\s*=`)
	keywordItem = pattern(`^(\w+)\s*=[^=]`)
)

// acts says whether a silencer's own condition, which follows an offset, lets it act.
func (e *excerpt) acts(takes argument, offset int) (acts, constant bool) {
	if takes == noCondition || takes == namesACondition {
		return true, takes == noCondition
	}
	from, to := offset, offset
	switch call := e.callAt(offset); {
	case strings.ContainsRune(":=>", rune(e.masked[offset-1])):
		value := e.flat(offset, e.statementAt(offset).end)
		to += len(valueEnd().Split(value, 2)[0])
		_, literal := constantTruth(e.masked[from:to])
		if strings.HasPrefix(strings.TrimSpace(value), `"`) || e.lang == csharp() && !literal {
			// That is a reason, and xUnit gives its condition beside it.
			return true, !skipsWhen().MatchString(e.maskedLine(e.lineAt(offset)))
		}
	case call == nil || len(call.items) == 0, takes == titleOrCheck && (!e.isCondition(call) || e.hasBody(call)):
		return true, true
	default:
		if from, to = e.conditionAmong(call.items); from == to {
			return true, true
		}
	}
	condition := strings.TrimSpace(e.masked[from:to])
	if strings.HasPrefix(condition, `"`) && e.lang == python() {
		condition = strings.Trim(e.written(from, to), `"'`) // pytest evaluates it.
	}
	holds, constant := constantTruth(strings.TrimPrefix(condition, "() =>"))
	if e.lang == rust() && (condition == "all()" || condition == "test") {
		return true, true
	}
	return holds == (takes != actsIfFalse), constant
}

// conditionAmong returns the place of the first argument that is neither a message nor named as
// something else, or an empty place.
func (e *excerpt) conditionAmong(items []*statement) (from, to int) {
	for _, item := range items {
		switch keyword := keywordItem().FindStringSubmatch(e.masked[item.start:item.end]); {
		case e.lang == rust():
			return item.start, item.end
		case keyword != nil && keyword[1] == "condition":
			return item.start + len(keyword[0]) - 1, item.end
		case keyword == nil && (e.lang == python() || !e.isString(item)):
			return item.start, item.end
		}
	}
	return 0, 0
}

// ownerOf returns the declaration that the code at an offset annotates or lies in, if any.
func (e *excerpt) ownerOf(offset int, declared []declaration) declaration {
	from := func(line int) int {
		return sort.Search(len(declared), func(i int) bool { return declared[i].index >= line })
	}
	for s, at := range e.around(offset) {
		first := e.lineAt(s.start)
		i := from(first)
		if i == len(declared) {
			continue
		}
		annotation := strings.ContainsRune("@#", rune(e.masked[s.start])) || (e.lang == csharp() && e.masked[s.start] == '[')
		if annotation || declared[i].index <= e.lineAt(at) {
			return declared[i]
		}
	}
	return declaration{}
}
