package source

import (
	"iter"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Silence is one use of a silencer.
type Silence struct {
	Line    diff.Line
	Effect  Effect
	Marker  string // as written, without its arguments
	Owner   string // the test, group or function that it belongs to
	Guarded bool
	Retries int
}

// Silences lists the skips, expected failures, focuses and retries on this side of the file.
func (side *Side) Silences() []Silence { return side.silences() }

func (side *Side) findSilences() []Silence {
	var found []Silence
	for e, declared := range side.byExcerpt() {
		for i := range e.lines {
			for silencer, at := range e.lang.silencersIn(e.maskedLine(i)) {
				if s, ok := e.silence(silencer, e.starts[i]+at[0], e.starts[i]+at[1], declared); ok {
					s.Line = e.lines[i]
					found = append(found, s)
				}
			}
		}
	}
	return found
}

// MayAddSilence reports whether the hunks show a silencer that they cannot settle: its guard, or the
// start of a string or comment that holds it, may lie outside them.
func (r *Reading) MayAddSilence() bool {
	seen := 0
	for _, e := range r.Head.excerpts {
		for i, line := range e.lines {
			masked := e.maskedLine(i)
			if strings.Trim(masked, ` _"`) == "" && !strings.HasPrefix(strings.TrimSpace(line.Text), e.lang.comment) {
				masked, _ = e.lang.mask(line.Text)
			}
			for range e.lang.silencersIn(masked) {
				seen++
			}
		}
	}
	if seen == 0 {
		return false
	}
	for _, s := range r.Head.Silences() {
		if s.Guarded {
			seen--
		}
	}
	return seen > 0
}

// silencersIn yields each silencer that a line seems to use, with the place of its marker.
func (l *language) silencersIn(line string) iter.Seq2[silencer, []int] {
	return func(yield func(silencer, []int) bool) {
		lower := strings.ToLower(line)
		for _, s := range l.silencers {
			if !slices.ContainsFunc(s.hints, func(hint string) bool { return strings.Contains(lower, hint) }) {
				continue
			}
			for _, match := range s.pattern().FindAllStringSubmatchIndex(line, maxNesting) {
				if !yield(s, match[len(match)-2:]) {
					return
				}
			}
		}
	}
}

// silence reads the use of a silencer whose marker lies between two offsets.
func (e *excerpt) silence(how silencer, from, to int, declared []Declaration) (Silence, bool) {
	for from < to-1 && !isWordChar(e.masked[from]) && !strings.ContainsRune("@#:", rune(e.masked[from])) {
		from++
	}
	for to > from+1 && strings.ContainsRune(`(". )`, rune(e.masked[to-1])) && !strings.HasPrefix(e.masked[from:], "#[") {
		to--
	}
	owner := e.ownerOf(from, declared)
	if how.where != nil && !how.where(e, from, owner) {
		return Silence{}, false
	}
	s := Silence{Effect: how.effect, Marker: e.written(from, to), Owner: owner.Name}
	if strings.HasPrefix(s.Marker, "#[") {
		s.Marker += "]"
	}
	if how.effect == Retries {
		s.Retries = RetryCount(e.masked[to:e.starts[e.lineAt(to)+1]])
		return s, s.Retries > 0
	}
	acts, constant := e.acts(how.takes, to)
	inHelper := owner.in != nil && !owner.Test && !owner.Titled && owner.offset < from
	s.Guarded = !constant || e.guarded(from) || (inHelper && e.followsReturn(owner, from))
	return s, acts || !constant
}

var (
	valueEnd    = lazy.Pattern(`,| do\b| \{`)
	skipsWhen   = lazy.Pattern(`\bSkip(When|Unless)\s*=`)
	keywordItem = lazy.Pattern(`^(\w+)\s*=[^=]`)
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
		_, literal := ConstantTruth(e.masked[from:to])
		if strings.HasPrefix(strings.TrimSpace(value), `"`) || e.lang.valueIsReason && !literal {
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
	if strings.HasPrefix(condition, `"`) && e.lang.evaluatesStrings {
		condition = strings.Trim(e.written(from, to), `"'`) // pytest evaluates it.
	}
	holds, constant := ConstantTruth(strings.TrimPrefix(condition, "() =>"))
	if slices.Contains(e.lang.alwaysTrue, condition) {
		return true, true
	}
	return holds == (takes != actsIfFalse), constant
}

// conditionAmong returns the place of the first argument that is neither a message nor named as
// something else, or an empty place.
func (e *excerpt) conditionAmong(items []*statement) (from, to int) {
	for _, item := range items {
		switch keyword := keywordItem().FindStringSubmatch(e.masked[item.start:item.end]); {
		case e.lang.conditionPlace == firstArgument:
			return item.start, item.end
		case keyword != nil && keyword[1] == "condition":
			return item.start + len(keyword[0]) - 1, item.end
		case keyword == nil && (e.lang.conditionPlace == firstPositional || !e.isString(item)):
			return item.start, item.end
		}
	}
	return 0, 0
}

// ownerOf returns the Declaration that the code at an offset annotates or lies in, if any.
func (e *excerpt) ownerOf(offset int, declared []Declaration) Declaration {
	from := func(line int) int {
		return sort.Search(len(declared), func(i int) bool { return declared[i].index >= line })
	}
	for s, at := range e.around(offset) {
		first := e.lineAt(s.start)
		i := from(first)
		if i == len(declared) {
			continue
		}
		annotation := strings.ContainsRune("@#", rune(e.masked[s.start])) || (e.lang.bracketedAnnotations && e.masked[s.start] == '[')
		if annotation || declared[i].index <= e.lineAt(at) {
			return declared[i]
		}
	}
	return Declaration{}
}

var retryNumber = lazy.Pattern(`\b\d+\b`)

// OtherCount matches a number that may stand before that of the retries.
var OtherCount = lazy.Pattern(`\b(openMode|\w*delay)\s*[:=][^,]*,`)

// RetryCount reads how many retries the text after a setting's name asks for. An unknown number is one.
func RetryCount(text string) int {
	text, _, _ = strings.Cut(OtherCount().ReplaceAllString(text, ""), ",")
	numbers := retryNumber().FindAllString(text, -1)
	if numbers == nil {
		return 1
	}
	most := 0
	for _, number := range numbers {
		n, err := strconv.Atoi(number)
		if err != nil {
			return 1
		}
		most = max(most, n)
	}
	return most
}
