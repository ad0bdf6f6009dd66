package source

import (
	"iter"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// lexicon says how a language writes comments and strings.
type lexicon struct {
	comment string // starts one that ends with its line
	// blockComment holds the two ends of a comment that may span lines.
	blockComment [2]string
	// moreComments holds further kinds, the longest opening first. One with no close ends with its line.
	moreComments []quoting
	// afterSpace is whether a comment starts only where a word could, as in a shell's `a#b # c`.
	afterSpace bool
	// directive matches a comment that a compiler obeys.
	directive pattern
	// layout is whether line ends and indentation mean something outside brackets.
	layout bool
	// docstrings is whether a string that is a statement of its own is documentation.
	docstrings bool
	quotes     []quoting // the longest opening first
	// special returns the length of a literal that quotes cannot describe, if one starts at text[at].
	special func(text string, at int) int
}

// quoting is one way to write a string.
type quoting struct {
	open, close string
	multiline   bool
	raw         bool // a backslash escapes nothing
}

// token is a comment or a literal. One that never ends reaches past the text.
type token struct {
	start, end int
	comment    bool
}

// mayOpen holds the bytes with which a token may start.
var mayOpen = [256]bool{'"': true, '\'': true, '`': true, '/': true, '#': true, '=': true, '<': true, '@': true, 'r': true, '%': true, '-': true, ';': true, '{': true}

func (l *lexicon) tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		for at := 0; at < len(text); at++ {
			if !mayOpen[text[at]] {
				continue
			}
			if length, comment := l.measure(text, at); length > 0 {
				if !yield(token{at, at + length, comment}) {
					return
				}
				at += length - 1
			}
		}
	}
}

// mask returns text of the same length in which comments are blank and every string, character or
// regular expression reads "___". It also reports whether the text ends inside one of them.
func (l *lexicon) mask(text string) (masked string, unclosed bool) {
	out := []byte(text)
	for t := range l.tokens(text) {
		unclosed = t.end > len(text)
		end := min(t.end, len(text))
		for i := t.start; i < end; i++ {
			switch {
			case !t.comment:
				out[i] = '_'
			case out[i] != '\n':
				out[i] = ' '
			}
		}
		if !t.comment {
			out[t.start], out[end-1] = '"', '"'
		}
	}
	return string(out), unclosed
}

// measure returns the length of the comment or literal at text[at], or 0 if none starts there.
func (l *lexicon) measure(text string, at int) (length int, comment bool) {
	rest := text[at:]
	if !l.afterSpace || at == 0 || isSpace(text[at-1]) {
		if length := l.measureComment(rest, at == 0 || text[at-1] == '\n'); length > 0 {
			return length, true
		}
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

func (l *lexicon) measureComment(text string, startsLine bool) int {
	for _, q := range l.moreComments {
		switch {
		case !strings.HasPrefix(text, q.open):
		case q.close == "":
			return len(firstLineOf(text))
		default:
			return q.measure(text)
		}
	}
	if l.comment != "" && strings.HasPrefix(text, l.comment) {
		return len(firstLineOf(text))
	}
	// Ruby's =begin counts only at the start of a line.
	if open := l.blockComment[0]; open != "" && strings.HasPrefix(text, open) && (open[0] != '=' || startsLine) {
		return verbatim(open, l.blockComment[1]).measure(text)
	}
	return 0
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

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
	percentToken = lazy.Pattern(`^%[qQwWir]?[(\[{]`)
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
