package source

import "slices"

// AssertionsChanged counts the lines with an assertion that the change removes, and those that it adds.
func (r *Reading) AssertionsChanged() (removed, added int) {
	return r.Base.changedAssertions(), r.Head.changedAssertions()
}

// LosesAssertions reports whether a line with an assertion goes or is rewritten.
func (r *Reading) LosesAssertions() bool { return r.Base.changedAssertions() > 0 }

func (side *Side) changedAssertions() int {
	n := 0
	for _, e := range side.excerpts {
		for i, line := range e.lines {
			asserting := func(u use) bool { return u.role >= helps && (line.Removed() || !e.isConstant(e.statementAt(u.offset))) }
			if !line.Kept() && slices.ContainsFunc(e.usesIn(e.starts[i], e.starts[i+1]), asserting) {
				n++
			}
		}
	}
	return n
}
