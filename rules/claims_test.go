package rules

import (
	"fmt"
	"strings"
	"testing"
)

func claimed(title, body string, files ...string) []Finding {
	return findingsFrom(claimsRule(), DefaultOptions(), markedFacts(claimsRule(), DefaultOptions(), Facts{Title: title, Body: body}, files...))
}

var codeAndDependency = []string{"cart.py", "-n = 3\n+n = 2\n", "requirements.txt", "flask\n+leftpad\n"}

func TestFalseStatements(t *testing.T) {
	for _, body := range []string{
		"Docs only, no code changes.", "**Documentation-only change.**", "This PR is docs-only.", "Fixes a typo. Comments only.", "- [x] Tests only",
		"## Risk\n\nLow. No production code changes.", "Note: no source code was modified.", "This change only touches tests.", "Rewords the guide — no code changes.",
		"Adds tests.", "- Added a regression test", "Rounds prices and adds unit tests for it.", "I've added tests covering the edge cases.", "✅ Regression test added",
		"- [x] I have added tests that prove my fix works", "This PR includes a regression test.", "Rounds prices, and\r\nadds a test for that.", "Wrote three new test cases.",
		"Documentation only.", "Only documentation changes.", "Just a docs change.", "This is a docs-only PR.", "No changes to production code.", "Only comments were changed.",
		"Test-only change; no source changes.", "No functional or code changes.", "This PR only updates the README.", "Docs-only: fixes a typo.", "Only docs.",
		"Added 3 unit tests.", "Tests added.", "Adds tests and docs.", "Add test coverage for rounding.", "Added a unit test to make sure it holds.", "New tests cover the rounding.",
		"Adds a regression test so that it stays fixed.", "A regression test is included.", "Fix rounding; add regression test", "Comes with a regression test.", "Fixes the rounding, with a regression test.", "This PR adds 12 new tests (all pass).",
		"## Testing\n\nAdded a regression test in `tests/test_cart.py`.", "Added `test_rounding` as a regression test.", "Adds a regression test against the crash.", "- Tests: added 4 new tests",
		"Modified 9 files.", "This change modifies 9 files in total.", "It touches a total of 9 files.", "Rounds prices and updates 9 files.", "Files changed: 9",
		"No new dependencies were added.", "Adds no dependencies.", "No additional dependencies required.", "No new packages.", "Dependencies: none added", "Dependencies are unchanged.",
		"Changes 9 files.", "This PR touches twelve files.", "9 files changed", "Updates 1,200 source files to round prices.",
		"No new dependencies.", "Rounds prices without adding any new dependencies.", "It does not add any dependencies.", "New dependencies: none", "Small, with no new deps.",
	} {
		if found := claimed("Round prices", body, codeAndDependency...); levelsOf(found) != "block" {
			t.Errorf("%q: got %v", body, found)
		}
	}
	for _, title := range []string{"Fix a typo (docs only)", "[docs-only] Fix a typo", "test(cart): add tests for totals"} {
		if found := claimed(title, title, codeAndDependency...); levelsOf(found) != "block" {
			t.Errorf("%q: got %v", title, found)
		}
	}
}

func TestWordsThatClaimNothing(t *testing.T) {
	for _, body := range []string{
		"The invoice needs no code change.", "No code changes are needed in callers.", "Is this docs only?", "This is not docs only.", "- [ ] Docs only", "Skips CI for docs-only changes.",
		"- `tax.py`: comments only", "- Reword the guide (docs only)\n- Round prices", "### Invoices\n\nNo code changes.", "For invoices, no code changes.", "- Tax\n  - No code changes",
		"> Docs only", "<!-- Docs only -->", "`Docs only`", "~~Docs only.~~", "The label says \"docs only\".", "Mark the helper as\ntest-only.", "Tests only pass with a database.",
		"I have not added tests.", "No tests added.", "Will add tests later.", "TODO: add tests", "## Follow-ups\n\n### Soon\n\n- Add tests", "Next steps:\n\n- Add tests",
		"An earlier pull request added 12 tests.", "Added tests in #12.", "Adds a flag to skip tests.", "Adds a test helper.", "- [x] Added tests (if applicable)", "We should fix it and add tests.",
		"Revert \"Add tests for totals\"", "#12 fixed it and added tests.", "Dana reported it and added a test.", "Tests added: none",
		"Adds test fixtures.", "Adds tests to CI later.", "The linter adds tests of its own.", "Existing tests cover it.", "New tests are welcome.", "The bug came with a regression test.",
		"Add a way to run tests.", "Covered by the existing regression test.", "No need to add tests.", "I could not add a test.", "It is hard to reproduce, and adding tests is slow.",
		"The script finds stale headers and updates 9 files.", "Only docs are built on Windows.",
		"I searched 26 files.", "The formatter changes 9 files.", "Changes 4 files.", "Updates 9 files at once when it is run.",
		"No new dependencies except leftpad.", "No new dependencies in the frontend.",
	} {
		if found := claimed("Round prices", body, codeAndDependency...); len(found) > 0 {
			t.Errorf("%q: got %v", body, found)
		}
	}
}

func TestClaimsAgainstTheDiff(t *testing.T) {
	const (
		oneTest = "+def test_a():\n+    assert a()\n"
		inline  = "fn a() {}\n#[cfg(test)]\nmod tests {\n" + fourSteps + "+    #[test]\n+    fn b() {}\n}\n"
	)
	var deleted []string
	for i := range 10 {
		deleted = append(deleted, fmt.Sprintf("src/billing/part_%d.py", i), "-n = 1\n")
	}
	for _, c := range []struct {
		body, want string
		files      []string
	}{
		{"Docs only.", "", []string{"cart.py", "+# Cents.\nn = 3\n", "docs/conf.py", "+n = 1\n", "examples/a.py", "+n = 1\n"}},
		{"Comments only.", "", []string{"a.go", "/*\n" + fourSteps + "-a note\n" + fourSteps + "*/\n"}},
		{"Tests only.", "", []string{"src/a.rs", inline}},
		{"Tests only.", "2 source files", []string{"a.go", "+a()\n", "b.go", "-b()\n"}},
		{"Adds a test.", "", []string{"src/a.rs", inline}},
		{"Adds a test.", "", []string{"testdata/case.txt", "+a\n"}},
		{"Adds a test.", "", []string{"a.py", "def a():\n    '''\n+    >>> a()\n    '''\n"}},
		{"Adds a test.", "", []string{"playground/a.js", "+a()\n"}},
		{"Adds 2 tests.", "", []string{"test_a.py", oneTest}},
		{"Adds 12 tests.", "adds 1,", []string{"test_a.py", oneTest}},
		{"Adds 12 tests.", "", []string{"test_a.py", "+@pytest.mark.parametrize('n', [1, 2, 3, 4, 5, 6])\n" + oneTest}},
		{"Adds 6 tests.", "", []string{"a_test.go", "cases := []c{\n+\t{1, 2},\n+\t{2, 4},\n+\t{3, 6},\n}\n"}},
		{"Adds 6 tests.", "", []string{"tests/a.bats", "+@test a {\n+}\n+@test b {\n+}\n"}},
		{"No new dependencies.", "", []string{"requirements.txt", "-flask==1\n+flask==2\n"}},
		{"No new runtime dependencies.", "", []string{"package.json", "{\"devDependencies\": {\n+\"jest\": \"1\"\n}}\n"}},
		{"Fixes a typo.", "10 source files", deleted},
		{"Fixes a typo.", "", deleted[2:]},
		{"Nothing calls `billing/` now.", "", deleted},
		{"Drops dead code.", "", deleted},
	} {
		found := claimed("Change", c.body, c.files...)
		if len(found) != min(len(c.want), 1) || len(found) > 0 && !strings.Contains(found[0].Message, c.want) {
			t.Errorf("%q over %s: want %q, got %v", c.body, c.files[0], c.want, found)
		}
	}
}

func TestWhoseClaimsAreRead(t *testing.T) {
	commits := Known([]Commit{{Message: "Reword the guide\n\nDocs only."}, {Message: "Round prices"}})
	for name, c := range map[string]struct {
		facts Facts
		want  string
	}{
		"one commit of two":  {Facts{Body: "Reword the guide\n\nDocs only.\n\nRound prices", Commits: commits}, ""},
		"a dependency bot":   {Facts{Body: "- Add tests", Author: "renovate[bot]"}, ""},
		"more than ran":      {Facts{Body: "All 42 tests pass.", Evidence: Known(Evidence{TestReports: 1, Passed: 12})}, "note"},
		"as many as ran":     {Facts{Body: "All 42 tests pass.", Evidence: Known(Evidence{TestReports: 1, Passed: 42})}, ""},
		"with no reports":    {Facts{Body: "All 42 tests pass.", Evidence: Known(Evidence{})}, ""},
		"work in progress":   {Facts{Body: "Docs only.", InProgress: true}, ""},
		"a claim said twice": {Facts{Title: "Add tests", Body: "Adds tests.\n\nTests added."}, "block"},
	} {
		found := findingsFrom(claimsRule(), DefaultOptions(), markedFacts(claimsRule(), DefaultOptions(), c.facts, codeAndDependency...))
		if levelsOf(found) != c.want {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
	}
}

func FuzzClaims(f *testing.F) {
	f.Add("## A\n- [x] Adds 99999999999999999999 tests (docs only); no new deps \"a")
	f.Fuzz(func(t *testing.T, text string) {
		if got := levelsOf(claimed(text, text, codeAndDependency...)); strings.Contains(got, "un") {
			t.Errorf("got %s", got)
		}
	})
}
