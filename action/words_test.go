package action

import (
	"slices"
	"strings"
	"testing"
)

func TestSplitWords(t *testing.T) {
	for line, want := range map[string][]string{
		" \t":                              nil,
		"claude  failure\r\n--id 7":        {"claude", "failure", "--id", "7"},
		`--reason "it said \"no\"" 'a\ b'`: {"--reason", `it said "no"`, `a\ b`},
		`a\ b "" x'y z'"w"`:                {"a b", "", "xy zw"},
		"a \\\n b":                         {"a", "b"},
		`"C:\state" end\`:                  {`C:\state`, `end\`},
		"$HOME $(id) `id` *; #12 | >f":     {"$HOME", "$(id)", "`id`", "*;", "#12", "|", ">f"},
	} {
		if got, err := splitWords(line); err != nil || !slices.Equal(got, want) {
			t.Errorf("splitWords(%q) = %q, %v; want %q", line, got, err, want)
		}
	}
	for _, line := range []string{`it's`, `"a\"`, `"a\`} {
		if got, err := splitWords(line); err == nil {
			t.Errorf("splitWords(%q) = %q, though a quote is open", line, got)
		}
	}
}

func FuzzSplitWords(f *testing.F) {
	f.Add(`a "b c" 'd\' e\ f`)
	f.Fuzz(func(t *testing.T, line string) {
		words, err := splitWords(line)
		if err != nil || strings.Contains(line, "\r") {
			return
		}
		var quoted string
		for _, word := range words {
			quoted += " '" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		if again, err := splitWords(quoted); err != nil || !slices.Equal(again, words) {
			t.Errorf("%q became %q, %v", words, again, err)
		}
	})
}
