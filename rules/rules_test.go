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

func TestWorkInProgressNeedsNoDescription(t *testing.T) {
	options := DefaultOptions()
	options.Require = map[string]bool{"file-list": true, "linked-issue": true, "positive-control": true}
	facts := withDiff(Facts{InProgress: true, Evidence: Absent[Evidence]("none"), CI: Absent[CI]("none")})
	facts.Files.Value = []File{longFile("a_test.go", "func TestA(t *testing.T) {"), longFile("notes.md", "")}
	for _, result := range Run(facts, options, noon) {
		if len(result.Findings) > 0 {
			t.Errorf("%s found %v", result.Rule, result.Findings)
		}
	}
}

func TestAnUnreadFileThatThePolicyLeavesOutIsANote(t *testing.T) {
	options := DefaultOptions()
	options.FileList.Ignore, options.Paths.Generated = []string{"web/**"}, []string{"api.json"}
	for path, want := range map[string]string{
		"web/package-lock.json": "note", "api.json": "note", "package-lock.json": "unknown", "web/big.ts": "unknown",
	} {
		facts := Facts{Files: Known([]File{{Path: path, Unread: "It is too large."}}), Commits: Known([]Commit{})}
		var got []string
		for _, result := range Run(facts, options, noon) {
			for _, f := range result.Findings {
				if f.Path == path {
					got = append(got, fmt.Sprint(levelOf(f)))
				}
			}
		}
		if !slices.Equal(got, []string{want}) {
			t.Errorf("%s: got %q, want %s", path, got, want)
		}
	}
}
