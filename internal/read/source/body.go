package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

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
	b.uses = e.usesIn(b.from, b.to)
	if i := slices.IndexFunc(b.uses, func(u use) bool { return u.name == d.Name || d.Titled && u.offset == d.offset }); i >= 0 {
		b.uses = slices.Delete(b.uses, i, i+1)
	}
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

// helpers returns what gives the role of a function that this side defines, by what it does.
func (side *Side) helpers() func(name string) (_ role, defined bool) {
	functions := map[string]Declaration{}
	for _, d := range side.Declarations() {
		if !d.Titled && !d.isDeep() {
			functions[d.Name] = d
		}
	}
	bare := func(name string) string { return strings.TrimPrefix(strings.TrimPrefix(name, "self."), "this.") }
	usesOf := lazy.Memo(func(name string) []use {
		if d, defined := functions[name]; defined {
			return d.body().uses
		}
		return nil
	})
	checks := lazy.Memo(func(name string) bool { return slices.ContainsFunc(usesOf(name), use.checks) })
	roleOf := lazy.Memo(func(name string) role {
		switch {
		case checks(name) || slices.ContainsFunc(usesOf(name), func(u use) bool { return u.alone && checks(bare(u.name)) }):
			return helps
		case len(usesOf(name)) > 0:
			return calls
		}
		return idles
	})
	return func(name string) (role, bool) {
		_, defined := functions[bare(name)]
		return roleOf(bare(name)), defined
	}
}

// knowing corrects what the names suggest by what the file's own functions do.
func (b body) knowing(helpers func(string) (role, bool)) body {
	for i, u := range b.uses {
		switch does, defined := helpers(u.name); {
		case !defined || u.role > helps || !u.alone:
		case does == helps && !setUpName().MatchString(u.name), does == idles && b.in.lang.inlineTests == "":
			b.uses[i].role = does
		}
	}
	return b
}
