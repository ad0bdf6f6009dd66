package rules

import "testing"

func TestSerialBranches(t *testing.T) {
	facts := markedFacts(serialBranches(), DefaultOptions(), Facts{}, "old.go => new.go", "a\n", "go.sum", "+a\n")
	facts.Older = Known([]OpenPull{{1, []string{"go.sum", "other.go"}}, {2, []string{"old.go"}}})
	if found := findingsFrom(serialBranches(), DefaultOptions(), facts); levelsOf(found) != "note" || found[0].Path != "old.go" {
		t.Errorf("want one note on old.go, got %v", found)
	}
	facts.Older.Sight = Unknown
	if found := findingsFrom(serialBranches(), DefaultOptions(), facts); len(found) > 0 {
		t.Errorf("unseen pull requests gave %v", found)
	}
}
