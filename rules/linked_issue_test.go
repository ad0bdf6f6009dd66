package rules

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestClosingReferences(t *testing.T) {
	for body, want := range map[string]string{
		"Fixes #4, CLOSES: #5 and resolved GH-6. Fixes #4.": "#4 #5 #6",
		"Fixes Acme/Shop#4": "acme/shop#4",
		"fix https://github.com/acme/shop/issues/4#comment": "acme/shop#4",
		"- [x] **Fixes** #4": "#4",
		"Fixes #4, #5":       "#4",
		"Prefixes #4, fixes #5a, fixing #6, closes shop#7": "",
		"Hot-fixes #4": "#4",
		"`Fixes #4` <!-- Fixes #5 -->\n> Fixes #6":           "",
		"Fixes `the build` #4":                               "",
		"Fixes #4 in part; it does not close #4.":            "",
		"It does not fix #4 but fixes #5.":                   "#5",
		"It does not fix #4 or close #5, nor resolve #6.":    "",
		"It doesn't fix #4, and a later change resolves #5.": "#5",
	} {
		var got []string
		for _, reference := range ClosingReferences(body) {
			got = append(got, fmt.Sprintf("%s#%d", reference.Repo, reference.Number))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q closes %q, want %q", body, got, want)
		}
	}
}

func TestNegation(t *testing.T) {
	negated := []string{
		"This does not fix #4", "Doesn’t close #4", "won't fix #4", "DOES NOT FIX #4", "It does **not** resolve #4", "cannot fix #4",
		"It doesnt fully fix #4", "It does not yet completely close #4", "It never fixes #4", "no longer closes #4", "Not a fix: #4",
		"It is not meant to fix #4", "This is not enough to close #4", "It does not, by itself, fix #4", "It fails to fix #4",
		"This does not\nfix #4", "Do not auto-close #4", "It neither fixes #4", "It does not address or close #4",
		"It makes no attempt to fix #4", "Nothing here fixes #4", "None of this resolves #4", "I don't think this fixes #4",
		"It does not 100% fix #4", "Not fixed: #4", "This can't be said to fix #4",
		"It does not (yet) fix #4", "I didn't manage to fix #4", "It is insufficient to close #4",
	}
	affirming := []string{
		"It not only fixes #4", "It doesn't just fix #4", "No longer crashes. Fixes #4", "Do not crash, fixes #4", "Do not retry (fixes #4)",
		"Ask whether it is open or not\nFixes #4", "Tested or not\n\nfixes #4", "Why not fix #4 here too", "The build fails - fixes #4",
		"Do not exit early - fixes #4", "Cannot reproduce any more; closes #4", "Don't panic and fix #4", "A knot fixes #4",
		"Do not reply fixes #4", "Do not sort the list to fix #4", "It does not crash which fixes #4", "Not surprisingly this fixes #4",
		"Breaking changes: none\nfixes #4",
	}
	for _, body := range slices.Concat(negated, affirming) {
		denied := slices.Contains(negated, body)
		closes := len(ClosingReferences(body)) == 1
		blocks := outcomeOf(linkedIssue(), Facts{Body: body}, DefaultOptions(), nil) == "block"
		if closes == denied || blocks != denied {
			t.Errorf("%q: closes %t, blocks %t", body, closes, blocks)
		}
	}
}

func TestLinkedIssue(t *testing.T) {
	issues := map[Reference]Fact[Issue]{
		{Number: 1}:                     Known(Issue{Exists: true}),
		{Number: 2}:                     Known(Issue{}),
		{Number: 3}:                     Known(Issue{Exists: true, IsPull: true, Closed: true}),
		{Number: 4}:                     Known(Issue{Exists: true, Closed: true}),
		{Repo: "acme/shop", Number: 2}:  Known(Issue{}),
		{Repo: "acme/vault", Number: 2}: Known(Issue{}),
	}
	for body, want := range map[string]string{
		"Fixes #1": "", "Fixes #2": "block", "Fixes #3": "block", "Fixes #4": "note", "Fixes #5": "unknown",
		"Fixes ACME/shop#2": "block", "Fixes acme/vault#2": "note", "Fixes acme/vault#5": "unknown", "Closes app#6": "note",
	} {
		if got := outcomeOf(linkedIssue(), Facts{Repo: "Acme/Shop", Body: body, Issues: issues}, DefaultOptions(), nil); got != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}

	denial := Known([]Commit{{SHA: "abc", Message: "Tidy\n\n> does not fix #4"}})
	for name, c := range map[string]struct {
		facts   Facts
		options Options
		want    string
	}{
		"a commit is not Markdown": {facts: Facts{Commits: denial}, want: "block"},
		"one finding an issue":     {facts: Facts{Commits: denial, Body: "Does not fix #4"}, want: "block"},
		"another base":             {facts: Facts{Body: "Fixes #1", Base: "next", DefaultBranch: "main"}, want: "note"},
		"required":                 {Facts{Body: "See #1"}, requiring(linkedIssue()), "block"},
		"required and given":       {Facts{Body: "Fixes #1"}, requiring(linkedIssue()), ""},
		"required of a bot":        {Facts{Author: "dependabot[bot]"}, requiring(linkedIssue()), ""},
	} {
		if got := outcomeOf(linkedIssue(), c.facts, c.options, nil); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzClosingReferences(f *testing.F) {
	f.Add("Fixes #4, does not close a/b#5 or fix GH-6")
	f.Fuzz(func(t *testing.T, body string) {
		if got := ClosingReferences("This does not fix #4.\n\n" + body); slices.Contains(got, Reference{Number: 4}) {
			t.Errorf("closes %v", got)
		}
	})
}
