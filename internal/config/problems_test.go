package config

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/rules"
)

func problems(t *testing.T, loaded Loaded, err error) []rules.Problem {
	t.Helper()
	invalid, ok := errors.AsType[*Invalid](err)
	if !ok || loaded.Policy.Broken == "" {
		t.Fatalf("got error %v and Broken %q, want an invalid policy", err, loaded.Policy.Broken)
	}
	return invalid.Problems
}

func expectOne(t *testing.T, found []rules.Problem, line int, words string) {
	t.Helper()
	if len(found) != 1 || found[0].Path != "amygdala.yml" || found[0].Line != line || !strings.Contains(found[0].Message, words) {
		t.Errorf("got %+v, want one problem on line %d with %q", found, line, words)
	}
}

// explosion is a few lines whose aliases stand for a billion values.
func explosion(open, end string) string {
	text := "a0: &a0 {x: y}\n"
	for i := 1; i <= 9; i++ {
		text += fmt.Sprintf("a%d: &a%d %s%s%s\n", i, i, open, strings.Repeat(fmt.Sprintf("*a%d, ", i-1), 10), end)
	}
	return text
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestProblems(t *testing.T) {
	for name, c := range map[string]struct {
		text  string
		line  int
		words string
	}{
		"slip in a key":       {"\nmdoe: observe", 2, "did you mean `mode`?"},
		"key's letter case":   {"MAINTAINERS: []", 1, "did you mean `maintainers`?"},
		"underscore":          {"rules:\n  file_list: {}", 2, "did you mean `file-list`?"},
		"part of a key":       {"components:\n  a: {trigger: 2}", 2, "nearest is `consecutive_failures_trigger`, of `match`, "},
		"another rule's key":  {"rules: {gate: {require: true}}", 1, "`rules.gate` has no key `require`"},
		"choice":              {"merge: {method: ff}", 1, "`squash`, `merge` or `rebase`, not `ff`"},
		"false is not a mode": {"mode: false", 1, "not `false`"},
		"switch":              {"merge: {auto: maybe}", 1, "`true` or `false`"},
		"bare percentage":     {"system_pause_threshold: 50", 1, "from 0% to 100%"},
		"not a number":        {"system_pause_threshold: NaN", 1, "from 0 to 1"},
		"fraction":            {"verdicts: {iterations: 2.5}", 1, "whole number"},
		"zero trigger":        {"components: {a: {consecutive_failures_trigger: 0}}", 1, "1 or more"},
		"negative hours":      {"components: {a: {suspension_hours: -1}}", 1, "from 0 to 87600"},
		"endless hours":       {"components: {a: {suspension_hours: 1e30}}", 1, "from 0 to 87600"},
		"markup in a mention": {"notify: {mention: ['[a](b)']}", 1, "or a team"},
		"a label in use":      {"notify: {label: Do-Not-Merge}", 1, "already means something"},
		"a wake with no way":  {"components: {a: {wake: {max: 2}}}", 1, "wakes nobody"},
		"a workflow's name":   {"components: {a: {wake: {workflow: Fix it}}}", 1, "`fix.yml`"},
		"word for a list":     {"maintainers: octocat", 1, "square brackets"},
		"team":                {"maintainers: [acme/core]", 1, "one GitHub login"},
		"word for a mapping":  {"rules: {reflex: off}", 1, "its keys are `level`, "},
		"list at the top":     {"- mode", 1, "The policy must be a mapping, not a list"},
		"list of components":  {"components: [a]", 1, "each agent's name"},
		"list for a key":      {"[a]: b", 1, "has a list for a key"},
		"unquoted colon":      {"do_not_relearn:\n  - Clocks: UTC", 2, "in quotes if it holds a colon"},
		"tag":                 {"seam: !important things", 1, "takes for a tag"},
		"glob":                {"paths:\n  docs:\n    - a\n    - 'b['", 4, "well-formed glob"},
		"only a negation":     {"required_checks:\n- {name: e2e, paths: ['!docs/']}", 2, "`!docs/**`, which has nothing to take back"},
		"backslash in a glob": {"paths:\n  docs: ['docs\\**']", 2, "never by a backslash"},
		"expression":          {"rules: {reflex: {patterns: ['(?=x)']}}", 1, "RE2 syntax"},
		"catch-all":           {"rules: {reflex: {patterns: ['x|']}}", 1, "matches even empty text"},
		"address":             {"gate: {control: example.org}", 1, "`https://`"},
		"probe's address":     {"gate: {probes: [{name: a, url: 'ftp://example.org'}]}", 1, "`https://`"},
		"probe with neither":  {"gate: {probes: [{name: a}]}", 1, "either `url` or `run`"},
		"probe with both":     {"gate: {probes: [{name: a, run: b, url: 'http://example.org'}]}", 1, "not both"},
		"probe with no name":  {"gate: {probes: [{run: b}]}", 1, "needs the key `name`"},
		"probe twice":         {"gate:\n  probes:\n  - {name: a, run: b}\n  -\n  - {name: a, run: c}", 5, "two probes named `a`"},
		"half a pair":         {"rules: {suppressions: {pairs: [{check: a}]}}", 1, "needs the key `allowlist`"},
		"repository":          {"extends: acme/..", 1, "`OWNER/REPO`"},
		"name with a space":   {"components: {code review: }", 1, "one word"},
		"name twice":          {"components:\n  a:\n  A: {}", 3, "letter case"},
		"key twice":           {"mode: observe\n\nmode: enforce", 3, "twice, first on line 1"},
		"merge of a word":     {"<<: word", 1, "only mappings"},
		"second document":     {"mode: observe\n---\nseam: x", 3, "second YAML document"},
		"tab":                 {"merge:\n  auto: true\n\tmethod: merge\nseam: x\n", 3, "not tabs"},
		"indentation":         {"seam: x\nmerge:\n    auto: true\n\n  method: merge\nmode: observe\n", 5, "indentation"},
		"open bracket":        {"paths: {docs: [a,\n  b]}\nmaintainers: [a\nseam: x\n", 3, "brackets"},
		"unquoted star":       {"\npaths:\n  docs: [*md]\nseam: x", 3, "put quotes around"},
		"unquoted bot":        {"\nmaintainers: [a[bot]]\nseam: x", 2, "put quotes around"},
		"backslash":           {"\nseam: \"\\d\"\n", 2, "single quotes"},
		"merge conflict":      {"seam: x\n<<<<<<< HEAD\nmode: observe\n=======\n", 2, "merge conflict"},
		"Latin-1":             {"mode: observe\nseam: caf\xe9 prices\n\n", 2, "UTF-8"},
		"fence":               {"```yaml\nmode: observe\n```\n", 1, "Markdown fence"},
		"no-break space":      {"mode:\u00a0observe\nseam: x\n", 2, "no-break spaces"},
		"long pattern":        {"rules: {reflex: {patterns: [" + strings.Repeat("a", 5000) + "]}}", 1, "4096 bytes"},
		"costly patterns":     {"rules: {reflex: {patterns: [" + strings.Repeat("'a{999}',", 5000) + "]}}", 1, "too much to compile"},
		"too large":           {strings.Repeat("#", maxBytes+1), 0, "1 MB"},
		"deep, but allowed":   {"seam: " + nested(199), 1, "must be text"},
		"too deep":            {"seam: " + nested(200), 1, "200 deep"},
		"far too deep":        {"seam: " + nested(400_000), 1, "200 deep"},
		"alias of itself":     {"seam: &a [*a]", 1, "200 deep"},
		"exploding aliases":   {explosion("[", "]"), 7, "Aliases"},
		"exploding merges":    {explosion("{<<: [", "]}"), 7, "Aliases"},
	} {
		t.Run(name, func(t *testing.T) {
			loaded, err := Parse("amygdala.yml", []byte(c.text), nil)
			expectOne(t, problems(t, loaded, err), c.line, c.words)
		})
	}
}

func TestAllProblemsComeAtOnceAndTheRestIsRead(t *testing.T) {
	loaded, err := Parse("amygdala.yml", []byte("preset: hard\nmaintainers: [octocat]\nsaem: x\npreset: strict\nmode: observe"), nil)
	var lines []int
	for _, problem := range problems(t, loaded, err) {
		lines = append(lines, problem.Line)
	}
	same(t, lines, []int{1, 3, 4})
	same(t, loaded.Policy.Maintainers, []string{"octocat"})
	same(t, loaded.Policy.Observe, true)
}

func TestAFloodOfProblemsIsCut(t *testing.T) {
	var text strings.Builder
	for i := range 5000 {
		fmt.Fprintf(&text, "key%d: 1\n", i)
	}
	loaded, err := Parse("amygdala.yml", []byte(text.String()+"gate: {probes: [word]}"), nil)
	expectOne(t, problems(t, loaded, err)[maxProblems:], maxProblems+1, "more problems")
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{everything, explosion("[", "]"), "extends: a/b\n<<: [&x {mode: observe}, *x]\n---\n\t"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if loaded, err := Parse("amygdala.yml", data, nil); err != nil {
			problems(t, loaded, err)
		} else if loaded.Policy.Broken != "" {
			t.Errorf("no error, but Broken is %q", loaded.Policy.Broken)
		}
	})
}
