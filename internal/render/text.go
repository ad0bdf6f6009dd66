// Package render turns a verdict into Markdown, a status line and terminal output. It does all the
// escaping: whatever comes from a pull request stays text.
package render

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Plain makes one message safe for a terminal or a runner's log: a single line with no control
// character, which the runner does not take for a command.
func Plain(text string) string { return disarm(visible(text)) }

// disarm breaks the two forms of a runner command: "::" that starts a line, and "##[" anywhere.
func disarm(line string) string {
	line = strings.ReplaceAll(strings.TrimSpace(line), "##[", `##\[`)
	if strings.HasPrefix(line, "::") {
		return `\` + line
	}
	return line
}

// visible puts text on one line, and spells out each character that a reader could not see.
func visible(text string) string {
	var out strings.Builder
	for len(text) > 0 {
		r, size := utf8.DecodeRuneInString(text)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&out, `\x%02x`, text[0])
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
		text = text[size:]
	}
	return strings.TrimSpace(out.String())
}

// clip shortens text to at most limit characters, the ellipsis included.
func clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return strings.TrimSpace(string([]rune(text)[:limit-1])) + "…"
}

// span is a stretch of a message: prose, or what stood between backticks.
type span struct {
	text string
	code bool
}

// spans splits a message at its backticks. One that has no partner becomes an apostrophe.
func spans(message string) []span {
	if strings.Count(message, "`")%2 == 1 {
		last := strings.LastIndexByte(message, '`')
		message = message[:last] + "'" + message[last+1:]
	}
	var all []span
	for i, text := range strings.Split(message, "`") {
		all = append(all, span{text: text, code: i%2 == 1})
	}
	return joined(all)
}

// Span is a stretch of a message, made visible, for a page that does its own escaping.
type Span struct {
	Text string
	Code bool // it stood between backticks
}

// Spans splits a message in which backticks are the only markup.
func Spans(message string) []Span {
	var all []Span
	for _, s := range spans(visible(message)) {
		all = append(all, Span{s.text, s.code})
	}
	return all
}

// joined drops empty spans and merges neighbours of one kind, since Markdown reads two adjacent
// backticks as a delimiter of its own.
func joined(all []span) []span {
	var out []span
	for start := 0; start < len(all); {
		var text strings.Builder
		code := all[start].code
		for ; start < len(all) && (all[start].code == code || all[start].text == ""); start++ {
			text.WriteString(all[start].text)
		}
		if text.Len() > 0 {
			out = append(out, span{text: text.String(), code: code})
		}
	}
	return out
}

// count writes a number with its noun: "1 file", "2 files".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
