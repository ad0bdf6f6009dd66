package rules

import (
	"cmp"
	"strings"
	"testing"
)

func TestAStaleResult(t *testing.T) {
	const rename = "-def total(prices):\n+def subtotal(prices):\n     return sum(prices)\n"
	usesTotal := []string{"bill.py", "+from cart import total\n"}
	for name, c := range map[string]struct {
		fresh      Freshness
		base, head []string
		want       string // a word of the finding; empty for none
	}{
		"the same file":            {"", []string{"bill.py", "+A = 1\n"}, usesTotal, "`bill.py`"},
		"a file that was renamed":  {"", []string{"bill.py => due.py", "A = 1\n"}, usesTotal, "`bill.py`"},
		"another file":             {"", []string{"tax.py", "+A = 1\n"}, usesTotal, ""},
		"another file, always":     {FreshAlways, []string{"tax.py", "+A = 1\n"}, usesTotal, "always"},
		"the same file, never":     {FreshNever, []string{"bill.py", "+A = 1\n"}, usesTotal, ""},
		"a renamed function":       {"", []string{"cart.py", rename}, usesTotal, "`total`"},
		"a rename after a new use": {"", usesTotal, []string{"cart.py", rename}, "`total`"},
		"a new signature":          {"", []string{"cart.py", "-def total(a):\n+def total(a, b=0):\n"}, usesTotal, ""},
		"moved to another module":  {"", []string{"cart.py", "x = 1\n-def total(a):\n", "sums.py", "+def total(a):\n"}, usesTotal, "`total`"},
		"a removed module":         {"", []string{"cart.py", "-print(1)\n"}, usesTotal, "`cart`"},
		"only in a comment":        {"", []string{"cart.py", rename}, []string{"bill.py", "+# the total is due\n"}, ""},
		"only in the docs":         {"", []string{"cart.py", rename}, []string{"README.md", "+Call total.\n"}, ""},
		"a name of its own":        {"", []string{"cart.py", rename}, []string{"bill.py", "+def total():\n+    return total()\n"}, ""},
		"another's beside its own": {"", []string{"cart.py", rename}, []string{"bill.py", "+total = cart.total([])\n"}, "`total`"},
		"a use that was there":     {"", []string{"cart.py", rename}, []string{"bill.py", "total()\n+A = 1\n"}, ""},
		"a Go function":            {"", []string{"a/a.go", "package a\n-func Total() int {\n"}, []string{"b/b.go", "+\tn := a.Total()\n"}, "`Total`"},
		"moved in a Go package":    {"", []string{"a/a.go", "-func Total() int {\n", "a/b.go", "+func Total() int {\n"}, []string{"b/b.go", "+\tn := a.Total()\n"}, ""},
		"an exported constant":     {"", []string{"a.ts", "x\n-export const taxRate = 2\n"}, []string{"b.ts", "+import { taxRate } from './a'\n"}, "`taxRate`"},
	} {
		options := DefaultOptions()
		options.Fresh = cmp.Or(c.fresh, options.Fresh)
		facts := markedFacts(serialBranches(), options, Facts{}, c.head...)
		facts.BaseBranch = &BaseBranch{Changes: markedFacts(serialBranches(), options, Facts{}, c.base...).Files}
		found := findingsFrom(serialBranches(), options, facts)
		if c.want == "" && len(found) > 0 || c.want != "" && (whoActs(found) != "note" || !strings.Contains(found[0].Message, c.want)) {
			t.Errorf("%s: got %v", name, found)
		}
	}
}

func TestHowItStandsToItsBase(t *testing.T) {
	for name, c := range map[string]struct {
		facts Facts
		want  string
	}{
		"a conflict":             {Facts{Conflict: true}, "author blameless"},
		"a base at rest":         {Facts{BaseBranch: &BaseBranch{Changes: Absent[[]File]("")}}, ""},
		"an ended base":          {Facts{BaseBranch: &BaseBranch{Changes: Absent[[]File](""), EndedPull: 4}}, "note"},
		"an ended base, merging": {Facts{BaseBranch: &BaseBranch{EndedPull: 4, Merging: &Merging{}}}, "author blameless"},
		"stale, merging":         {Facts{BaseBranch: &BaseBranch{Merging: &Merging{}}}, "author blameless"},
		"stale, being updated":   {Facts{BaseBranch: &BaseBranch{Merging: &Merging{Update: true}}}, "wait"},
		"out of turn":            {Facts{BaseBranch: &BaseBranch{Changes: Absent[[]File](""), Merging: &Merging{Waits: true}}}, "wait"},
		"refused":                {Facts{BaseBranch: &BaseBranch{Changes: Absent[[]File](""), Merging: &Merging{Refusal: "No"}}}, "human"},
		"too many changes":       {Facts{BaseBranch: &BaseBranch{Changes: Fact[[]File]{Sight: Unknowable}}}, "note"},
		"source with no diff":    {Facts{BaseBranch: &BaseBranch{Changes: Known([]File{{Path: "big.py", Unread: "large"}})}}, "note"},
		"data with no diff":      {Facts{BaseBranch: &BaseBranch{Changes: Known([]File{{Path: "big.json", Unread: "large"}})}}, ""},
	} {
		if got := whoActs(findingsFrom(serialBranches(), DefaultOptions(), c.facts)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
