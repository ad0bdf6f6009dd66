package revert

import (
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// mergeLines makes both sides' changes to a text. As in git, different changes that overlap or touch are a conflict.
func mergeLines(base, ours, theirs string) (merged string, clean bool) {
	if ours == base || ours == theirs {
		return theirs, true
	}
	if theirs == base {
		return ours, true
	}
	if slices.ContainsFunc([]string{base, ours, theirs}, func(text string) bool { return strings.Contains(text, "\x00") }) {
		return "", false
	}
	edits := slices.Concat(lineEdits(base, ours), lineEdits(base, theirs))
	udiff.SortEdits(edits)
	edits = slices.Compact(edits)
	for i := 1; i < len(edits); i++ {
		if edits[i].Start <= edits[i-1].End {
			return "", false
		}
	}
	merged, err := udiff.Apply(base, edits)
	return merged, err == nil
}

// lineEdits joins the edits that touch, so that any two which still do are of different sides.
func lineEdits(from, to string) []udiff.Edit {
	var edits []udiff.Edit
	for _, edit := range udiff.Lines(from, to) {
		if last := len(edits) - 1; last >= 0 && edits[last].End == edit.Start {
			edits[last].End, edits[last].New = edit.End, edits[last].New+edit.New
		} else {
			edits = append(edits, edit)
		}
	}
	return edits
}
