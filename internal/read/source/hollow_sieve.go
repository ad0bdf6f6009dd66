package source

import (
	"slices"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

var disarming = lazy.Pattern(`^\s*(?:return|next|continue|break|try|begin|catch|except|rescue|with .*suppress|\} catch|/\*|=begin|"""|''')|[):{] ?return\b|[eE]xit\(` +
	`|\b(?:if|unless)\b.*\b(?:[tT]rue|false|False|0|1)\b| rescue |catch_unwind|runCatching|\.catch\(`)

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
	// What follows a new declaration belongs to that, unless it took the place of another.
	own, replaces := run.added, run.removed.from < run.removed.to
	for i := own.from; i < own.to; i++ {
		if head.declares(i) {
			own.to = i
		}
	}
	suspects := head.lines[own.from:own.to]
	if replaces {
		suspects = head.lines[own.from:run.added.to]
	}
	if slices.ContainsFunc(suspects, func(line diff.Line) bool { return disarming().MatchString(clipped(line.Text, 0)) }) {
		return true
	}
	if !replaces {
		return false
	}
	var gone []use
	for i := run.removed.from; i < run.removed.to; i++ {
		if r.lang.expects != nil && r.lang.expects().MatchString(clipped(base.lines[i].Text, 0)) {
			return true
		}
		uses := base.usesIn(base.starts[i], base.starts[i+1])
		if len(uses) > 0 && base.declares(i) {
			uses = slices.DeleteFunc(uses, func(u use) bool { return u.role < asserts })
		}
		gone = append(gone, uses...)
	}
	come := head.usesIn(head.starts[own.from], head.starts[own.to])
	stillAsserts := func(u use) bool { return u.role >= asserts && !head.isConstant(head.statementAt(u.offset)) }
	return base.unclosed || head.unclosed || len(gone) > 0 && len(come) == 0 || slices.ContainsFunc(gone, use.checks) && !slices.ContainsFunc(come, stillAsserts)
}

func (e *excerpt) declares(line int) bool {
	_, titled := e.testTitle(line)
	return titled || e.lang.definition().MatchString(clipped(e.maskedLine(line), 0))
}
