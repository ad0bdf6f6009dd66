package rules

import (
	"fmt"
	"slices"
	"testing"
)

func TestAnUnreadDiffBlocksThoughTheFirstRuleOnlyNotes(t *testing.T) {
	options := DefaultOptions()
	options.Levels = map[string]Level{fileList().ID: Note}
	facts := Facts{Files: Known([]File{{Path: "big.go", Unread: "It is too large."}}), Commits: Known([]Commit{})}
	var gaps []string
	for _, result := range Run(facts, options, noon) {
		for _, f := range result.Findings {
			if f.Path == "big.go" {
				gaps = append(gaps, fmt.Sprint(f.Level, " ", levelOf(f), " ", f.Next))
			}
		}
	}
	if want := []string{"block unknown human"}; !slices.Equal(gaps, want) {
		t.Errorf("got %q, want %q", gaps, want)
	}
}
