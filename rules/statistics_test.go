package rules

import (
	"strings"
	"testing"
)

func TestStatisticsClaims(t *testing.T) {
	const claim = "Fix flaky cart test"
	for _, c := range []struct{ title, body, want string }{
		{claim, "", "note The title"},
		{claim, "4/30 -> 1/30", "block The failures `4/30 → 1/30` could be luck: Fisher p = 0.353"},
		{claim, "From 4-in-30 to 1-in-30.", "block The failures `4/30 → 1/30`"},
		{claim, "- **Before:** 4/30\r\n- **After:** 1/30", "block The failures `4/30 → 1/30`"},
		{claim, "After: 1/30\nBefore: 4/30", "block The failures `4/30 → 1/30`"},
		{claim, "It failed 4 of 30 runs before, and 1 of 30 after.", "block The failures `4/30 → 1/30`"},
		{claim, "| Before | After |\n|---|---|\n| 4/30 | 1/30 |", "block The failures `4/30 → 1/30`"},
		{claim, "| | failures |\n|---|---|\n| Before | 4/30 |\n| After | 1/30 |", "block The failures `4/30 → 1/30`"},
		{"Deflake cart test (4/30 → 1/30)", "4/30 → 1/30", "block The failures `4/30 → 1/30`"},
		{claim, "1/30 → 20/30", "block The failures got worse"},
		{claim, "40/30 → 0/30", "block The counts"},
		{claim, "3/0 → 0/0", "block The counts"},
		{claim, "1/99999999999999999999999 → 0/30", "block The counts"},
		{claim, "Before: 6/30\nAfter: 0/30", ""},
		{claim, "40/1,000 → 0/1,000", ""},
		{claim, "Before: 20/30 passed\nAfter: 30/30 passed", ""},
		{claim, "20/30 → 30/30", ""},
		{claim, "9/30 → 0/30\n\nCoverage: 80/100 → 85/100", ""},
		{claim, "Seen from 3/4/2025 to 5/4/2025.", "note The title"},
		{claim, "<!-- 9/30 → 0/30 -->", "note The title"},
		{"Log the flaky cart test; does not fix it", "4/30 → 1/30", ""},
		{"Fix flake8 warnings", "", ""},
		{"Fix the nix flake", "", ""},
		{"Fix intermittent login timeouts", "", ""},
		{`Revert "Fix flaky cart test"`, "4/30 → 1/30", ""},
	} {
		findings := findingsFrom(statistics(), DefaultOptions(), Facts{Title: c.title, Body: c.body})
		got := ""
		for _, f := range findings {
			got += levelOf(f) + " " + f.Message
		}
		if !strings.HasPrefix(got, c.want) || len(findings) != min(1, len(c.want)) {
			t.Errorf("%q, %q: got %q, want %q", c.title, c.body, got, c.want)
		}
	}
}
