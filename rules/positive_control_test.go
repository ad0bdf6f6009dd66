package rules

import (
	"fmt"
	"strings"
	"testing"
)

func TestPositiveControl(t *testing.T) {
	file := func(path string, lines ...string) File {
		var hunk Hunk
		for i, text := range lines {
			hunk = append(hunk, Line{New: i + 1, Text: text})
		}
		return File{Path: path, Change: Added, Hunks: []Hunk{hunk}}
	}
	source, test := file("cart.py", "x = 1"), file("tests/test_cart.py", "def test_sum():", "    assert x")
	both, inline := []File{source, test}, []File{file("src/lib.rs", "#[test]", "fn sums() {", "}")}
	proof := func(fails, passes bool) Fact[Evidence] { return Known(Evidence{Proofs: []Proof{{fails, passes}}}) }
	deep := func(detail ProofDetail) Facts {
		return Facts{Evidence: Known(Evidence{Proofs: []Proof{{true, true}}, ProofDetail: detail})}
	}
	unproven := ProofDetail{Unproven: []Place{{"cart.py", 1}}}
	none, reports := Absent[Evidence]("no report"), Known(Evidence{TestReports: 1})
	for name, c := range map[string]struct {
		facts    Facts
		files    []File
		required bool
		want     string
	}{
		"proved":           {Facts{Evidence: proof(true, true)}, both, true, ""},
		"unproven hunk":    {deep(unproven), both, false, "note author"},
		"hunk, required":   {deep(unproven), []File{source}, true, "block author"},
		"old tests fail":   {deep(ProofDetail{OldTestsFail: true}), both, true, "note author"},
		"no build":         {deep(ProofDetail{BaseBuildFails: true}), both, true, "note author"},
		"hunks left":       {deep(ProofDetail{HunksLeft: 3}), both, true, "note author"},
		"vacuous":          {Facts{Evidence: proof(false, true)}, both, false, "block author"},
		"tests alone":      {Facts{Evidence: proof(false, true)}, []File{test}, true, "note author"},
		"inline and run":   {Facts{Evidence: proof(false, true)}, inline, true, "note author"},
		"inline, required": {Facts{Evidence: none}, inline, true, "note author"},
		"red on both":      {Facts{Evidence: proof(true, false)}, both, true, "block author"},
		"no reports":       {Facts{Evidence: none}, both, false, ""},
		"never failed":     {Facts{Evidence: reports}, both, false, "note author"},
		"failed earlier":   {Facts{Evidence: reports, Iterations: []Iteration{{Failing: []string{"cart test_sum[1]"}}}}, both, false, ""},
		"another failed":   {Facts{Evidence: reports, Iterations: []Iteration{{Failing: []string{"cart test_sums"}}}}, both, false, "note author"},
		"required":         {Facts{Evidence: none, CI: Absent[CI]("local")}, both, true, "block author"},
		"CI is running":    {Facts{Evidence: reports, CI: Known(CI{Runs: []WorkflowRun{{}}})}, both, true, "block wait"},
		"unreadable":       {Facts{Evidence: Fact[Evidence]{Sight: Unknowable}}, both, true, "block human"},
		"no new test":      {Facts{Evidence: none}, []File{source}, true, ""},
	} {
		options := DefaultOptions()
		options.Require = map[string]bool{"positive-control": c.required}
		c.facts.Files = Known(c.files)
		findings := findingsFrom(positiveControl(), options, c.facts)
		var got []string
		for _, f := range findings {
			got = append(got, fmt.Sprint(f.Level, " ", f.Next, blame(f)))
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %v, want %q", name, findings, c.want)
		}
	}
}
