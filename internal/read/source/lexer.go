package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// lexicon says how a language writes comments and strings.
type lexicon struct {
	comment string // starts one that ends with its line
	// blockComment holds the two ends of a comment that may span lines.
	blockComment [2]string
	quotes       []quoting // the longest opening first
	// special returns the length of a literal that quotes cannot describe, if one starts at text[at].
	special func(text string, at int) int
}

// quoting is one way to write a string.
type quoting struct {
	open, close string
	multiline   bool
	raw         bool // a backslash escapes nothing
}

// mask returns text of the same length in which comments are blank and every string, character or
// regular expression reads "___". It also reports whether the text ends inside one of them.
func (l lexicon) mask(text string) (masked string, unclosed bool) {
	out := []byte(text)
	for at := 0; at < len(text); {
		if !strings.ContainsRune("\"'`/#=<@r%", rune(text[at])) {
			at++
			continue
		}
		length, comment := l.token(text, at)
		if length == 0 {
			at++
			continue
		}
		unclosed = at+length > len(text)
		end := min(at+length, len(text))
		for i := at; i < end; i++ {
			switch {
			case !comment:
				out[i] = '_'
			case out[i] != '\n':
				out[i] = ' '
			}
		}
		if !comment {
			out[at], out[end-1] = '"', '"'
		}
		at = end
	}
	return string(out), unclosed
}

// token measures the comment or literal at text[at]. One that never ends reaches past the text.
func (l lexicon) token(text string, at int) (length int, comment bool) {
	rest := text[at:]
	if strings.HasPrefix(rest, l.comment) {
		return len(firstLineOf(rest)), true
	}
	// Ruby's =begin counts only at the start of a line.
	if open := l.blockComment[0]; open != "" && strings.HasPrefix(rest, open) && (open[0] != '=' || at == 0 || text[at-1] == '\n') {
		return quoting{open: open, close: l.blockComment[1], multiline: true, raw: true}.measure(rest), true
	}
	if l.special != nil {
		if length := l.special(text, at); length > 0 {
			return length, false
		}
	}
	for _, q := range l.quotes {
		if strings.HasPrefix(rest, q.open) {
			return q.measure(rest), false
		}
	}
	return 0, false
}

// measure returns the length of the string that text starts with, or 0 if its line ends first.
func (q quoting) measure(text string) int {
	for i := len(q.open); i < len(text); i++ {
		switch {
		case text[i] == q.close[0] && strings.HasPrefix(text[i:], q.close):
			return i + len(q.close)
		case text[i] == '\\' && !q.raw:
			i++
		case text[i] == '\n' && !q.multiline:
			return 0
		}
	}
	return len(text) + 1
}

func firstLineOf(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// maxShortLiteral bounds the search for the end of a literal that may turn out to be none.
const maxShortLiteral = 400

func clipped(text string, at int) string { return text[at:min(len(text), at+maxShortLiteral)] }

var (
	regexpToken  = lazy.Pattern(`^/(\\.|\[(\\.|[^\]\\\n])*\]|[^/\\\[\n])+/`)
	rustToken    = lazy.Pattern(`^(?:'(?:\\.[^'\n]*|[^'\\\n])'|r(#*)")`)
	heredocToken = lazy.Pattern(`^<<[~-]?['"]?([A-Z_][A-Z_0-9]*)['"]?`)
	percentToken = lazy.Pattern(`^%[qQwWir]?(\([^)]*\)|\[[^\]]*\]|\{[^}]*\})`)
)

// regexpLiteral tells /a pattern/ from a division by what stands before it.
func regexpLiteral(text string, at int) int {
	before := strings.TrimRight(text[:at], " \t")
	if text[at] != '/' || (before != "" && !strings.ContainsRune("(,=:[!&|?{;~\n", rune(before[len(before)-1])) &&
		!strings.HasSuffix(before, "return") && !strings.HasSuffix(before, "=>")) {
		return 0
	}
	return len(regexpToken().FindString(clipped(text, at)))
}
