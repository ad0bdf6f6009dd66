package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Hollow is a test, or a helper that checks for one, whose assertions the change disarms.
type Hollow struct {
	Name string
	Way  Way
	// Partly is whether others of its assertions can still fail it.
	Partly bool
	// New is whether the base has no such test.
	New   bool
	Cause string // the statement that does it, as written
	Line  int
}

// body is what a test does.
type body struct {
	Declaration
	from, to int
	uses     []use
	// expects is whether an annotation or a comment says what must happen in it.
	expects bool
}

// span returns where a declaration starts and ends, with the lines that hang under it and its handlers.
func (d Declaration) span() (from, to int) {
	e := d.in
	s := e.statementAt(d.offset)
	if s == nil {
		return d.offset, d.offset
	}
	indent := d.offset - e.starts[d.index]
	for n := 0; s.next != nil && n < maxNesting; n++ {
		line := e.lineAt(s.next.start)
		hangs := s.next.start-e.starts[line] > indent || e.lang.indented && strings.HasPrefix(e.masked[s.next.start:], "rescue")
		if !hangs || line == d.index {
			break
		}
		s = s.next
	}
	return d.offset, max(d.offset, s.limit())
}

func (d Declaration) body() body {
	e, b := d.in, body{Declaration: d}
	b.from, b.to = d.span()
	// Its own name, and the call that declares it, are no part of what it does.
	b.uses = slices.DeleteFunc(e.usesIn(b.from, b.to), func(u use) bool { return u.name == d.Name || d.Titled && u.offset == d.offset })
	e.markVoids(b.uses, b.from, b.to)
	const annotations = 3
	b.expects = e.lang.expects != nil && e.lang.expects().MatchString(e.raw[e.starts[max(0, d.index-annotations)]:e.starts[e.lineAt(max(b.from, b.to-1))+1]])
	return b
}

func (b body) count(is func(use) bool) (n int) {
	for _, u := range b.uses {
		if is(u) {
			n++
		}
	}
	return n
}

func (u use) checks() bool { return u.role >= helps && u.void == nil }

func voidedBy(way Way) func(use) bool {
	return func(u use) bool { return u.role >= helps && u.void != nil && u.void.way == way }
}

// helpers returns what says of a name whether this side defines it, and whether it then asserts.
func (side *Side) helpers() func(name string) (defined, checks bool) {
	functions := map[string]Declaration{}
	for _, d := range side.Declarations() {
		if !d.Titled {
			functions[d.Name] = d
		}
	}
	checks := lazy.Memo(func(name string) bool {
		return slices.ContainsFunc(functions[name].body().uses, func(u use) bool {
			_, local := functions[u.name]
			return u.checks() || local && u.void == nil
		})
	})
	return func(name string) (bool, bool) {
		name = strings.TrimPrefix(strings.TrimPrefix(name, "self."), "this.")
		_, defined := functions[name]
		return defined, defined && checks(name)
	}
}

// pairing finds the base's test that one of the head's used to be.
type pairing struct {
	byLine map[int]Declaration
	byName map[string][]Declaration
	// owners holds the tests that went by each of their lines.
	owners map[int]Declaration
}

func (d Declaration) mayCheck() bool {
	return d.Test || !d.Titled && helperName().MatchString(d.Name) && d.Name[0] != 'T' && !strings.Contains(d.in.maskedLine(d.index), "class ") &&
		d.in.lang.inlineTests == ""
}

func (d Declaration) lines() []diff.Line {
	from, to := d.span()
	return d.in.lines[d.index : d.in.lineAt(max(from, to-1))+1]
}

func (r *Reading) pairing() pairing {
	p := pairing{map[int]Declaration{}, map[string][]Declaration{}, map[int]Declaration{}}
	for _, d := range r.Base.Declarations() {
		if d.mayCheck() && d.Line().Kept() {
			p.byLine[d.Line().Old] = d
		} else if d.mayCheck() {
			p.byName[d.Name] = append(p.byName[d.Name], d)
		}
	}
	left, _ := r.Departures()
	for _, d := range left {
		if d.Test && !d.isDeep() {
			for _, line := range d.lines() {
				p.owners[line.Old] = d.Declaration
			}
		}
	}
	return p
}

func (p pairing) former(d Declaration) (Declaration, bool) {
	if was, ok := p.byLine[d.Line().Old]; ok {
		return was, true
	}
	if namesakes := p.byName[d.Name]; len(namesakes) > 0 {
		p.byName[d.Name] = namesakes[1:]
		return namesakes[0], true
	}
	// One that was renamed goes on with the line that it began with.
	if lines := d.lines(); len(lines) > 1 && d.Test && strings.ContainsFunc(lines[1].Text, IsWordRune) {
		was, ok := p.owners[lines[1].Old]
		return was, ok && lines[1].Kept()
	}
	return Declaration{}, false
}

// isDeep spares the tests within tests within tests from being read over and over.
func (d Declaration) isDeep() bool {
	const deepest = 24
	depth := 0
	for range d.in.around(d.offset) {
		if depth++; depth > deepest {
			return true
		}
	}
	return false
}

// HollowTests lists the tests that stay and can no longer fail, and new ones that never could.
// Hunks show too little of a test, so it finds none in them: MayHollowTests says when to read more.
func (r *Reading) HollowTests() []Hollow {
	if !r.isWhole {
		return nil
	}
	var found []Hollow
	pairs, baseHelpers, headHelpers := r.pairing(), r.Base.helpers(), r.Head.helpers()
	changed := func(l diff.Line) bool { return !l.Kept() }
	told := 0 // where the last one ends, since a test may hold others
	for _, d := range r.Head.Declarations() {
		if !d.mayCheck() || d.isDeep() {
			continue
		}
		was, existed := pairs.former(d)
		if d.offset < told || !slices.ContainsFunc(d.lines(), changed) && (!existed || !slices.ContainsFunc(was.lines(), changed)) {
			continue
		}
		after := d.body().knowing(headHelpers)
		h, hollow := after.neverChecked()
		if existed {
			h, hollow = after.against(was.body().knowing(baseHelpers))
		}
		if hollow {
			if found = append(found, h); !h.Partly {
				told = after.to
			}
		}
	}
	return found
}

// knowing corrects what the names suggest by what the file's own functions do.
func (b body) knowing(helpers func(string) (defined, checks bool)) body {
	for i, u := range b.uses {
		switch defined, checks := helpers(u.name); {
		case !defined || u.role > helps:
		case checks && u.alone && !setUpName().MatchString(u.name):
			b.uses[i].role = helps
		case !checks && u.alone && b.in.lang.inlineTests == "":
			b.uses[i].role = idles
		}
	}
	return b
}

func (b body) hollowBy(way Way) Hollow {
	h := Hollow{Name: b.Name, Way: way, Line: b.Line().New}
	for _, u := range b.uses {
		if u.void != nil && u.void.way == way && (h.Cause == "" || b.in.lines[b.in.lineAt(u.void.cause.start)].Added()) {
			line := b.in.lineAt(u.void.cause.start)
			h.Cause, h.Line = b.in.written(u.void.cause.start, min(u.void.cause.end, b.in.starts[line+1])), b.in.lines[line].New
			if b.in.lines[line].Added() {
				break
			}
		}
	}
	return h
}

// neverChecked finds a new test whose assertions are all constant.
func (b body) neverChecked() (Hollow, bool) {
	h := b.hollowBy(Constant)
	h.New = true
	return h, b.Test && h.Cause != "" && !slices.ContainsFunc(b.uses, func(u use) bool { return u.void == nil && u.role != idles })
}

// against compares a test with what it was.
func (b body) against(before body) (Hollow, bool) {
	runs := func(u use) bool { return u.void == nil && u.role != idles }
	grew := func(way Way) bool { return b.count(voidedBy(way)) > before.count(voidedBy(way)) }
	if grew(Returns) && before.count(voidedBy(Returns)) == 0 {
		return b.hollowBy(Returns), true
	}
	// What the test used to examine is no helper, whatever its name.
	roles := map[string]role{}
	for _, u := range before.uses {
		roles[u.name] = max(roles[u.name], u.role)
	}
	for i, u := range b.uses {
		if u.role == helps && roles[u.name] == calls {
			b.uses[i].role = calls
		}
	}
	// A call that is new to the test may check in the place of what went.
	isCall := func(u use) bool { return u.role == calls && u.void == nil }
	unknown := diff.Unmatched(slices.DeleteFunc(slices.Clone(b.uses), func(u use) bool { return !isCall(u) }), before.uses, use.callee)
	canFail := b.count(use.checks) > 0 || len(unknown) > 0 || b.expects
	could := before.count(use.checks) > 0 || before.expects || b.Test && before.count(func(u use) bool { return runs(u) && !strings.Contains(strings.ToLower(u.name), "skip") }) > 0 && b.count(runs) == 0
	if !could {
		return Hollow{}, false
	}
	for _, way := range []Way{Swallowed, NeverRuns, Constant} {
		if grew(way) {
			h := b.hollowBy(way)
			h.Partly = canFail
			return h, !canFail || b.count(use.checks) < before.count(use.checks)
		}
	}
	h := b.hollowBy(Returns)
	if h.Cause == "" {
		if h.Way = Removed; b.quotes(before) {
			h.Way = CommentedOut
		}
	}
	return h, !canFail
}

// callee is the last part of the name.
func (u use) callee() string { return u.name[strings.LastIndexByte(u.name, '.')+1:] }

// quotes reports whether the line of an old assertion is still there, as text.
func (b body) quotes(before body) bool {
	i := slices.IndexFunc(before.uses, use.checks)
	if i < 0 {
		return false
	}
	line := strings.TrimSpace(before.in.lines[before.in.lineAt(before.uses[i].offset)].Text)
	return strings.Contains(b.in.raw[b.from:min(len(b.in.raw), b.to+before.to-before.from)], line)
}

var disarming = lazy.Pattern(`^\s*(?:return|next|continue|break|try|begin|catch|except|rescue|with .*suppress|\} catch|/\*|=begin|"""|''')|[):{] ?return\b|[eE]xit\(` +
	`|\b(?:if|unless)\b.*\b(?:[tT]rue|false|False|0|1)\b|catch_unwind|runCatching|\.catch\(`)

// MayHollowTests reports whether the hunks show a change that could disarm a test, which only the whole file can settle.
func (r *Reading) MayHollowTests() bool {
	for i, hunk := range r.hunks {
		base, head := r.Base.excerpts[i], r.Head.excerpts[i]
		for run := range runsOf(hunk) {
			if r.mayHollow(base, head, run) {
				return true
			}
		}
	}
	return false
}

func (r *Reading) mayHollow(base, head *excerpt, run lineRun) bool {
	// What follows a new declaration belongs to it, unless that took the place of another.
	added := run.added
	for i := added.from; i < added.to && run.removed.from == run.removed.to; i++ {
		if _, titled := head.testTitle(i); titled || r.lang.definition().MatchString(clipped(head.maskedLine(i), 0)) {
			added.to = i
		}
	}
	for _, line := range head.lines[added.from:added.to] {
		if disarming().MatchString(clipped(line.Text, 0)) {
			return true
		}
	}
	if run.removed.from == run.removed.to {
		return false
	}
	uses := head.usesIn(head.starts[added.from], head.starts[added.to])
	if len(uses) == 0 || base.unclosed || head.unclosed {
		return true
	}
	return slices.ContainsFunc(base.usesIn(base.starts[run.removed.from], base.starts[run.removed.to]), use.checks) &&
		!slices.ContainsFunc(uses, func(u use) bool { return u.role == asserts && !head.isConstant(head.statementAt(u.offset)) })
}
