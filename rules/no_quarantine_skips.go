package rules

import (
	"iter"
	"slices"
	"sort"
	"strings"
)

// silence is one use of a silencer.
type silence struct {
	file    *testFile
	line    Line
	effect  effect
	marker  string // as written, without its arguments
	owner   string // the test, group or function that it belongs to
	guarded bool
	retries int
}

// checkSilences reports the skips, expected failures, focuses and retries that the change adds.
func checkSilences(r *report, files []testFile) {
	// A silence keeps its identity while it stays with its test: in its file, or as the test is
	// renamed or moves to another.
	type identity struct {
		path, owner, marker string
		guarded             bool
		retries             int
	}
	settled := map[*testFile]map[string]bool{}
	key := func(s silence) identity {
		id := identity{marker: s.marker, guarded: s.guarded, retries: s.retries}
		if settled[s.file][s.owner] {
			id.path, id.owner = s.file.Path, s.owner
		}
		return id
	}
	var before, after []silence
	for i := range files {
		f := &files[i]
		settled[f] = f.settledNames()
		before, after = append(before, f.silences(f.base)...), append(after, f.silences(f.head)...)
	}
	// Of two that are alike, the one on an unchanged line is the old one.
	slices.SortStableFunc(after, func(a, b silence) int { return min(1, b.line.Old) - min(1, a.line.Old) })
	type place struct{ path, owner, marker string }
	retriesWere := map[place]int{}
	for _, s := range unmatched(before, after, key) {
		retriesWere[place{s.file.Path, s.owner, s.marker}] = s.retries
	}
	for _, s := range unmatched(after, before, key) {
		if s.effect != retriesTest || s.retries > retriesWere[place{s.file.Path, s.owner, s.marker}] {
			r.hit()
			s.report(r)
		}
	}
}

// settledNames returns the names that a file declares on both sides. The empty one is the file itself.
func (f *testFile) settledNames() map[string]bool {
	before := map[string]bool{}
	for _, d := range f.base.declarations {
		before[d.name] = true
	}
	settled := map[string]bool{"": f.Change != Added && f.Change != Removed}
	for _, d := range f.head.declarations {
		settled[d.name] = before[d.name]
	}
	return settled
}

func (s silence) report(r *report) {
	subject := "tests in this file"
	if s.owner != "" {
		subject = Code(s.owner)
	}
	finding := Finding{Path: s.file.Path, Line: s.line.New, Message: Code(s.marker) + " " + string(s.effect) + " " + subject}
	content := s.owner + "\x00" + strings.Join(strings.Fields(s.line.Text), " ")
	switch {
	case s.effect == retriesTest:
		finding.Message += ", which hides a failure that comes and goes."
		finding.Fix = retryFix
	case s.guarded:
		finding.Message += " under a condition."
		finding.Fix = "Make sure that at least one CI job still runs it."
		r.note(content, finding)
		return
	case s.effect == focusesOn:
		finding.Message += "."
		finding.Fix = "Remove " + Code(s.marker) + ", so that the other tests run too."
	default:
		finding.Message += " with no condition."
		finding.Fix = "Remove " + Code(s.marker) + " and fix the test or the code. If the test cannot run somewhere, make the skip depend on that."
	}
	r.block(content, finding)
}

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
	if how.option && !e.amongOptions(from) {
		return silence{}, false
	}
	owner := e.ownerOf(from, declared)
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
	optionsOwner = pattern(`(?:(?:^|[^.\w])(?:it|test|describe|suite|context|t\.test)(?:\.\w+|\(_*\))*|@Test|\w*(?:Fact|Theory|Test|TestCase))$`)
	keywordItem  = pattern(`^(\w+)\s*=[^=]`)
)

// amongOptions reports whether an offset starts a named argument of a test, or a key of its options.
func (e *excerpt) amongOptions(offset int) bool {
	s := e.statementAt(offset)
	if s == nil || s.start != offset || s.parent == nil {
		return false
	}
	if e.lang == javascript() {
		if s = s.parent; e.masked[s.start] != '{' || s.parent == nil {
			return false
		}
	}
	return optionsOwner().MatchString(e.flat(s.parent.start, s.anchor))
}

// acts says whether a silencer's own condition, which follows an offset, lets it act.
func (e *excerpt) acts(takes argument, offset int) (acts, constant bool) {
	if takes == noCondition || takes == namesACondition {
		return true, takes == noCondition
	}
	from, to := offset, offset
	switch call := e.callAt(offset); {
	case strings.ContainsRune(":=>", rune(e.masked[offset-1])):
		value := e.flat(offset, e.statementAt(offset).end)
		value, _, _ = strings.Cut(strings.TrimSuffix(strings.TrimRight(value, " "), " do"), ",")
		to += len(value)
		if strings.HasPrefix(strings.TrimSpace(value), `"`) {
			return true, true // A reason.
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

// mayAddSilence reports whether the hunks show a silencer that they cannot settle: its guard, or the
// start of a string or comment that holds it, may lie outside them.
func (f *testFile) mayAddSilence() bool {
	seen := 0
	for _, e := range f.head.excerpts {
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
	return seen > len(slices.DeleteFunc(f.silences(f.head), func(s silence) bool { return !s.guarded }))
}
