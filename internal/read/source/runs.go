package source

import (
	"iter"

	"github.com/wiggum/wiggum/internal/read/diff"
)

// lineRun is changed lines with no kept one between them, by their places in the two excerpts of their hunk.
type lineRun struct{ removed, added lineRange }

type lineRange struct{ from, to int }

func runsOf(hunk diff.Hunk) iter.Seq[lineRun] {
	return func(yield func(lineRun) bool) {
		var run lineRun
		for i, line := range hunk {
			if !line.Added() {
				run.removed.to++
			}
			if !line.Removed() {
				run.added.to++
			}
			if line.Kept() {
				run.removed.from, run.added.from = run.removed.to, run.added.to
			} else if (i+1 == len(hunk) || hunk[i+1].Kept()) && !yield(run) {
				return
			}
		}
	}
}
