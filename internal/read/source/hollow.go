package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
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
