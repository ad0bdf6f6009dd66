package lanes

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// row is a line of the screen with no escape sequences, and the part of it that is not dim.
type row struct{ text, bright string }

type screen []row

// escape matches a colour, whose parameters it captures, or a hyperlink.
var escape = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[([\d;:]*)m|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)`)
})

func readScreen(captured string) (rows screen) {
	dim := false // A row may end with it still on.
	for line := range strings.SplitSeq(captured, "\n") {
		var text, bright strings.Builder
		done := 0
		add := func(part string) {
			text.WriteString(part)
			if !dim {
				bright.WriteString(part)
			}
		}
		for _, at := range escape().FindAllStringSubmatchIndex(line, -1) {
			add(line[done:at[0]])
			if done = at[1]; at[2] >= 0 {
				dim = dimAfter(dim, strings.Split(line[at[2]:at[3]], ";"))
			}
		}
		add(line[done:])
		rows = append(rows, row{text.String(), bright.String()})
	}
	return rows
}

func dimAfter(dim bool, parameters []string) bool {
	for i := 0; i < len(parameters); i++ {
		switch parameters[i] {
		case "2":
			dim = true
		case "", "0", "22":
			dim = false
		case "38", "48", "58": // A colour follows, as 5;n or 2;r;g;b.
			if i += 2; i-1 < len(parameters) && parameters[i-1] == "2" {
				i += 2
			}
		}
	}
	return dim
}

// lines returns the rows that are not blank.
func (s screen) lines() (lines []string) {
	for _, r := range s {
		if strings.TrimSpace(r.text) != "" {
			lines = append(lines, r.text)
		}
	}
	return lines
}

// holdsInput reports whether the input box, which runs from the last row that starts with a prompt to
// the next rule, holds typed text. An empty box shows a dim suggestion.
func (s screen) holdsInput(prompt string) bool {
	for start, first := range slices.Backward(s) {
		if prompt == "" || !strings.HasPrefix(first.text, prompt) {
			continue
		}
		typed := strings.TrimSpace(strings.TrimPrefix(first.bright, strings.TrimSpace(prompt))) != ""
		for _, r := range s[start+1:] {
			if text := strings.TrimSpace(r.text); text != "" && strings.Trim(text, "─━") == "" {
				return typed
			}
			typed = typed || strings.TrimSpace(r.bright) != ""
		}
		break
	}
	return false
}
