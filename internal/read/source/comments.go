package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// CommentOn returns a line from the start of its comment on, or nothing if it has none.
func CommentOn(file, line string) string { return line[lexiconOf(file).commentStart(line):] }

// WithoutComment returns a line up to its comment.
func WithoutComment(file, line string) string { return line[:lexiconOf(file).commentStart(line)] }

func (l *lexicon) commentStart(line string) int {
	if l.continuesComment(line) {
		return 0
	}
	for t := range l.tokens(line) {
		if t.comment {
			return t.start
		}
	}
	return len(line)
}

// continuesComment reports whether a line has the star by which a block comment's later lines are known.
func (l *lexicon) continuesComment(line string) bool {
	rest, starred := strings.CutPrefix(strings.TrimSpace(line), "*")
	return starred && l.blockComment[0] == "/*" && (rest == "" || rest[0] == ' ' || rest[0] == '/')
}

// Masked returns a line without its comment and with its strings as "___", if its language is known.
func Masked(file, line string) (string, bool) {
	lang := languageOf(file)
	if lang == nil {
		return "", false
	}
	masked, _ := lang.mask(line)
	return masked, true
}

// Mask returns a text of the same length in which comments are blank and every string reads "___".
func Mask(file, text string) string {
	masked, _ := lexiconOf(file).mask(text)
	return masked
}

// SameCode reports whether two texts of a file differ by no more than comments and white space.
func SameCode(file, before, after string) bool { return Code(file, before) == Code(file, after) }

// Code returns a file's text with no comment or docstring, and only the white space that means something.
func Code(file, text string) string {
	l := lexiconOf(file)
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n")
	code := squeezer{layout: l.layout, fresh: true}
	at := 0
	for t := range l.tokens(text) {
		code.plain(text[at:t.start])
		at = min(t.end, len(text))
		if l.isRemark(text, t, code.fresh) {
			code.spaced = true
		} else {
			code.write(text[t.start:at])
		}
	}
	code.plain(text[at:])
	return code.out.String()
}

// isRemark reports whether a token is there for people only.
func (l *lexicon) isRemark(text string, t token, startsStatement bool) bool {
	written, after := text[t.start:min(t.end, len(text))], text[min(t.end, len(text)):]
	if t.comment {
		return (t.start > 0 || !strings.HasPrefix(written, "#!")) && (l.directive == nil || !l.directive().MatchString(written))
	}
	return l.docstrings && startsStatement && len(written) >= len(`""""""`) && written[0] == written[1] &&
		strings.TrimSpace(firstLineOf(clipped(after, 0))) == ""
}

// squeezer writes code in the one form that all its spacings share.
type squeezer struct {
	out    strings.Builder
	layout bool
	last   byte
	depth  int // of brackets
	// fresh is whether a line has begun that holds only its indent so far.
	fresh, spaced bool
	indent        []byte
}

func (s *squeezer) plain(text string) {
	for i := range len(text) {
		switch c := text[i]; {
		case c == '\n' && s.layout && s.depth == 0:
			s.fresh, s.indent = true, s.indent[:0]
		case isSpace(c) && s.fresh && s.layout:
			s.indent = append(s.indent, c)
		case isSpace(c):
			s.spaced = true
		default:
			switch c {
			case '(', '[':
				s.depth++
			case ')', ']':
				s.depth = max(s.depth-1, 0)
			}
			s.write(text[i : i+1])
		}
	}
}

func (s *squeezer) write(text string) {
	isWord := func(c byte) bool { return isWordChar(c) || c >= 0x80 }
	if s.fresh && s.layout {
		s.out.WriteByte('\n')
		s.out.Write(s.indent)
	} else if s.spaced && isWord(s.last) && isWord(text[0]) {
		s.out.WriteByte(' ')
	}
	s.out.WriteString(text)
	s.last, s.fresh, s.spaced = text[len(text)-1], false, false
}

// HunksChangeCode reports whether the diff shows a change beyond comments and white space, or cannot show
// that there is none. The middle of a long comment looks like code in a hunk: SameCode on the whole file settles that.
func HunksChangeCode(f diff.File) bool {
	l := lexiconOf(f.Path)
	return !f.HasText() || slices.ContainsFunc(f.Hunks, func(hunk diff.Hunk) bool {
		base, head := hunk.Sides()
		return !SameCode(f.Path, l.reopened(base), l.reopened(head))
	})
}

// reopened returns a stretch of a file with the opening of the block comment in which it plainly starts.
func (l *lexicon) reopened(text string) string {
	open, end := l.blockComment[0], l.blockComment[1]
	if open == "" {
		return text
	}
	before, _, closed := strings.Cut(text, end)
	endsLine := closed && strings.HasPrefix(text[len(before)+len(end):], "\n")
	if l.continuesComment(firstLineOf(text)) || (endsLine && !strings.Contains(before, open)) {
		return open + " " + text
	}
	return text
}

var docTest = lazy.Pattern(`>>> |(?m)^\s*(?://[/!] *` + "```" + `|// *(?i:(?:unordered )?output:))`)

// HasDocTests reports whether a text has comments that a test runner executes or compares with.
func HasDocTests(text string) bool { return docTest().MatchString(text) }
