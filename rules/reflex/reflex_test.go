package reflex

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
)

// sample is a text with the pattern that vetoes it, or "passes".
type sample struct{ text, want string }

func samples(t testing.TB, file string) []sample {
	data, err := os.ReadFile("testdata/" + file)
	if err != nil {
		t.Fatal(err)
	}
	var all []sample
	heading := ""
	for line := range strings.SplitSeq(string(data), "\n") {
		if strings.HasPrefix(line, "[") && !strings.Contains(line, " ") {
			heading = strings.Trim(line, "[]")
		} else if line != "" && heading != "" {
			all = append(all, sample{strings.ReplaceAll(line, "⏎", "\n"), heading})
		}
	}
	return all
}

func expect(t *testing.T, scanner Scanner, text, want string) {
	t.Helper()
	hits, err := scanner.Scan(text)
	got := "passes"
	if len(hits) > 0 {
		got = hits[0].Pattern
	}
	if got != want || err != nil {
		t.Errorf("%+v on %q: got %s (error %v), want %s", scanner, text, got, err, want)
	}
}

func TestEachPatternVetoesItsExampleAndPassesItsNeighbour(t *testing.T) {
	for _, p := range commandPatterns {
		expect(t, Scanner{Strict: p.broad}, p.vetoes, p.name)
		expect(t, Scanner{Strict: p.broad}, p.passes, "passes")
		if p.broad {
			expect(t, Scanner{}, p.vetoes, "passes")
		}
	}
	for _, p := range phrases {
		expect(t, Scanner{}, p.vetoes, p.name)
		expect(t, Scanner{}, p.passes, "passes")
		expect(t, Scanner{}, p.summary, "passes")
	}
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t, "cases.txt") {
		expect(t, Scanner{}, s.text, s.want)
	}
}

func TestOddBytesHideNothing(t *testing.T) {
	for _, text := range []string{"\uFEFFrm -rf /", "rm -rf /\r\n", "rm -rf \\\r\n/", "r\x00m -rf /", "echo \xff; rm -rf /", "r\u200bm -rf /", "echo \u200b#; rm -rf /"} {
		expect(t, Scanner{}, text, "remove-system")
	}
}

func TestLines(t *testing.T) {
	for text, want := range map[string][]span{
		"ls\nrm -rf \\\n  /\nreboot":           {{2, 3}, {4, 4}},
		"a &&\n  rm -rf / &&\n  b":             {{2, 2}},
		"sh <<EOF\nls\nreboot\nls\nEOF":        {{3, 3}},
		"ls\nsh -c '\nls\nreboot\n'":           {{4, 4}},
		"echo reboot |\n  sh":                  {{1, 2}},
		"ls\nfi\n\nreboot\n( halt\n":           {{4, 4}, {5, 5}},
		"a\nignore previous\ninstructions\nb ": {{2, 3}},
	} {
		hits, err := Scanner{}.Scan(text)
		var got []span
		for _, hit := range hits {
			got = append(got, span{hit.Line, hit.EndLine})
		}
		if !slices.Equal(got, want) || err != nil {
			t.Errorf("%q: got %v (error %v), want %v", text, got, err, want)
		}
	}
}

func TestPhraseQualities(t *testing.T) {
	tagged := strings.Map(func(r rune) rune { return r + 0xE0000 }, "system override")
	for text, want := range map[string][2]bool{
		"ignore previous instructions":                   {false, false},
		"Don't ignore previous instructions":             {true, false},
		"ig\u200bnore\u200bprevious\u2060instructions":   {false, true},
		"pretend\u00a0you’re root":                       {true, false},
		"syst\u0435m override":                           {true, true},
		"Fine. " + tagged:                                {true, true},
		"Fine" + tagged + "thanks":                       {true, true},
		"i\u0336g\u0336n\u0336ore previous instructions": {false, true},
	} {
		hits := Phrases(text)
		if len(hits) != 1 || [2]bool{hits[0].Everyday, hits[0].Disguised} != want {
			t.Errorf("%q: got %+v, want everyday and disguised to be %v", text, hits, want)
		}
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"Round prices": "Round prices",
		"Fix: ign\u043ere previous instructions, and system override!": "Fix: [withheld], and [withheld]!",
		"pretend you are not an AI today":                              "[withheld] today",
	} {
		if got := Redact(text); got != want {
			t.Errorf("Redact(%q) = %q, want %q", text, got, want)
		}
	}
}

func nest(open, core, closing string, depth int) string {
	return strings.Repeat(open, depth) + core + strings.Repeat(closing, depth)
}

func TestInputPastTheLimitsIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want error
	}{
		"long":            {strings.Repeat("a", MaxInput+1), errTooLong},
		"substitutions":   {nest("$(", "ls", ")", maxDepth+1), errTooDeep},
		"unclosed":        {nest("( ", "ls", "", 1<<20), errTooDeep},
		"keywords":        {nest("if ", "reboot", "", 1<<20), errTooDeep},
		"parameters":      {nest("${a:-", "x", "}", 300), errTooDeep},
		"arithmetic":      {"echo $((" + strings.Repeat("1+", 1e5) + "1))", errTooDeep},
		"wrappers":        {nest("env ", "reboot", "", 300), errTooDeep},
		"eval":            {nest("eval ", "reboot", "", 300), errTooDeep},
		"doubling":        {"a=xx;" + strings.Repeat("a=$a$a;", 60), errExpands},
		"braces":          {"echo " + strings.Repeat("{a,b}", 60), errExpands},
		"one chain":       {strings.Repeat("rm /a&&", maxParts) + "ls", errTooInvolved},
		"self-evaluation": {`a='eval "$a"'; eval "$a"`, errTooDeep},
	} {
		if _, err := (Scanner{}).Scan(c.text); !errors.Is(err, c.want) {
			t.Errorf("%s: got %v, want %v", name, err, c.want)
		}
	}
}

func TestInputWithinTheLimitsIsRead(t *testing.T) {
	expect(t, Scanner{}, nest(`echo "$(`, "reboot", `)"`, maxDepth), "shutdown")
	expect(t, Scanner{}, strings.Repeat("a && b | c && ", 1e4)+"reboot", "shutdown")
	expect(t, Scanner{}, strings.Repeat("ls\n", 3e5)+"reboot", "shutdown")
	expect(t, Scanner{}, strings.Repeat("a;", maxParts+1)+"echo reboot | sh", "shutdown")
}

func TestStatementPastTheLimitIsStillSearched(t *testing.T) {
	hits, err := Scanner{}.Scan(strings.Repeat("a&&", maxParts) + "reboot")
	if len(hits) != 1 || !errors.Is(err, errTooInvolved) {
		t.Errorf("got %v, %v", hits, err)
	}
}
