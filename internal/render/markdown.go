package render

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unicode"
	"unicode/utf16"

	"github.com/wiggum/wiggum/health"
)

// Sentence writes one message as inert Markdown on one line. Backticks mark code; nothing else in
// it is markup. It is not for a table cell, which a bar ends even inside code.
func Sentence(text string) string {
	var all []span
	for _, s := range spans(visible(text)) {
		if s.code {
			all = append(all, s)
		} else {
			all = append(all, quoteLiveWords(s.text)...)
		}
	}
	var out strings.Builder
	for _, s := range joined(all) {
		if s.code {
			out.WriteString("`" + s.text + "`")
		} else {
			out.WriteString(escapeInline(s.text))
		}
	}
	return escapeBlockStart(strings.TrimSpace(out.String()))
}

// liveWord matches what GitHub brings to life after it has read the Markdown, so that no backslash
// helps: mentions, addresses, references to issues and commits, emoji. Our own commands join them.
var liveWord = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)@|://|www\.|(?:#|gh-)\d|:[\w+-]+:|\b[0-9a-f]{7,40}\b|^/wiggum`)
})

// quoteLiveWords turns each such word into code, and leaves the punctuation around it as prose.
func quoteLiveWords(prose string) []span {
	var all []span
	for word := range strings.SplitAfterSeq(prose, " ") {
		if !liveWord().MatchString(word) {
			all = append(all, span{text: word})
			continue
		}
		rest := strings.TrimLeft(word, `("'`)
		core := strings.TrimRight(rest, `)"'.,;:!? `)
		all = append(all, span{text: word[:len(word)-len(rest)]}, span{text: core, code: true}, span{text: rest[len(core):]})
	}
	return all
}

func escapeInline(prose string) string {
	var out strings.Builder
	for _, r := range prose {
		if strings.ContainsRune(`\*_~[]<>&|#$`, r) {
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

var blockStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:[-+=:]|\d+[.)](?: |$))`)
})

// escapeBlockStart keeps a line from opening a list, or underlining the line above it.
func escapeBlockStart(line string) string {
	start := strings.TrimSpace(blockStart().FindString(line))
	if start == "" {
		return line
	}
	return line[:len(start)-1] + `\` + line[len(start)-1:]
}

// jsonBlock writes the result as a fenced block. No line of JSON can close the fence, but a reader
// that merely looks for the next three backticks could be misled, so runs of them are escaped too.
func jsonBlock(result health.Result) (string, error) {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(result); err != nil {
		return "", err
	}
	var out strings.Builder
	var previous rune
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsPrint(r) && (r != '`' || previous != '`') {
			out.WriteRune(r)
		} else {
			for _, unit := range utf16.AppendRune(nil, r) {
				fmt.Fprintf(&out, `\u%04x`, unit)
			}
		}
		previous = r
	}
	return "```json\n" + out.String() + "```\n", nil
}

// fold hides Markdown behind a title, which must be our own text: it is read as HTML.
func fold(title, body string) string {
	return "<details><summary>" + title + "</summary>\n\n" + strings.TrimRight(body, "\n") + "\n\n</details>\n"
}
