package source

import (
	"iter"
	"sort"
	"strings"
	"unicode"

	"github.com/wiggum/wiggum/internal/read/diff"
)

// excerpt is a run of source lines on one side of a change, a hunk or a whole file, split into
// statements. It needs no grammar, so it makes sense of a fragment and of code that does not compile.
type excerpt struct {
	lang   *language
	lines  []diff.Line
	starts []int // the offset of each line, and of the end
	raw    string
	masked string // see lexicon.mask
	// unclosed is whether it ends inside a comment or a string.
	unclosed bool

	uses     map[string]int  // see mentions
	roles    map[string]role // see roleOf
	spans    []statementSpan
	brackets map[int]*bracket // by the offset of the opening one
}

// statement is a statement, or an item between brackets.
type statement struct {
	start, end int
	blockEnd   int // where the indented block under it ends, if it has one
	indent     int
	parent     *statement
	// anchor is where in the parent it hangs: the opening bracket, or the end of an indented block's head.
	anchor         int
	previous, next *statement // its siblings
}

// statementSpan says that the text from an offset on belongs to a statement.
type statementSpan struct {
	from int
	*statement
}

type bracket struct {
	open, close int
	owner       *statement
	items       []*statement
}

func newExcerpt(lang *language, lines []diff.Line) *excerpt {
	e := &excerpt{lang: lang, lines: lines, brackets: map[int]*bracket{}}
	var text strings.Builder
	for _, line := range lines {
		e.starts = append(e.starts, text.Len())
		text.WriteString(strings.TrimPrefix(strings.TrimSuffix(line.Text, "\r"), "\uFEFF"))
		text.WriteByte('\n')
	}
	e.raw = text.String()
	e.starts = append(e.starts, len(e.raw))
	e.masked, e.unclosed = lang.mask(e.raw)
	e.split()
	return e
}

func (e *excerpt) split() {
	stack := []*bracket{{open: -1}}
	var current *statement
	end := func(at int) {
		if current != nil {
			for head, depth := current.parent, 0; e.lang.indented && head != nil && depth < maxNesting; head, depth = head.parent, depth+1 {
				head.blockEnd = at
			}
			current.end, current = at, nil
		}
	}
	for at := range len(e.masked) {
		c, inside := e.masked[at], stack[len(stack)-1]
		block := inside.open < 0 || (e.masked[inside.open] == '{' && !e.lang.bracesHoldData)
		switch {
		case c == ' ' || c == '\t':
		case c == '\n':
			if current != nil && block && !e.continues(current, at) {
				end(at)
			}
		case c == ',' && inside.open >= 0 && (!block || e.lang.commasPartBlocks), c == ';' && !e.inHeader(current, at):
			end(at)
		case c == ')' || c == ']' || c == '}':
			end(at)
			if inside.open >= 0 {
				inside.close, current, stack = at, inside.owner, stack[:len(stack)-1]
				e.spans = append(e.spans, statementSpan{at, current})
				if next := strings.TrimLeft(clipped(e.masked, at+1), " \t"); c == '}' && !e.lang.indented && next != "" && isWordChar(next[0]) {
					end(at + 1)
				}
			}
		default:
			if current == nil {
				current = e.begin(at, inside, block)
			}
			if c == '(' || c == '[' || c == '{' {
				e.brackets[at] = &bracket{open: at, close: len(e.masked) - 1, owner: current}
				stack, current = append(stack, e.brackets[at]), nil
			}
		}
	}
}

func (e *excerpt) begin(at int, inside *bracket, block bool) *statement {
	s := &statement{start: at, end: len(e.masked), parent: inside.owner, anchor: inside.open}
	if len(inside.items) > 0 {
		s.previous = inside.items[len(inside.items)-1]
	}
	if e.lang.indented && block {
		line := e.maskedLine(e.lineAt(at))
		s.indent = len(line) - len(strings.TrimLeft(line, " \t"))
		head := s.previous
		for s.previous = nil; head != nil && head != inside.owner && head.indent >= s.indent; head = head.parent {
			s.previous = head
		}
		if head != nil && head != inside.owner {
			s.parent, s.anchor = head, head.end
		}
	}
	if s.previous != nil {
		s.previous.next = s
	}
	inside.items = append(inside.items, s)
	e.spans = append(e.spans, statementSpan{at, s})
	return s
}

// continues reports whether a statement goes on past the end of a line.
func (e *excerpt) continues(s *statement, newline int) bool {
	text := strings.TrimRight(e.masked[max(s.start, newline-maxShortLiteral):newline], " \t\n")
	next := strings.TrimLeft(clipped(e.masked, newline), " \t\n")
	switch {
	case text == "" || next == "":
		return false
	case e.lang.indented:
		return strings.ContainsRune(`\,`, rune(text[len(text)-1])) || strings.HasSuffix(text, "&&") || strings.HasSuffix(text, "||")
	case strings.ContainsRune("&|=?.", rune(text[len(text)-1])), strings.ContainsRune("?:.{&|", rune(next[0])), strings.HasSuffix(text, " :"):
		return true
	}
	// The head of an `if` or an `else` that has no braces.
	head := strings.TrimLeft(strings.TrimPrefix(text, "else"), " ")
	if condition, ok := strings.CutPrefix(head, "if"); ok {
		b := e.brackets[s.start+len(text)-len(strings.TrimLeft(condition, " "))]
		return b != nil && b.close == s.start+len(text)-1
	}
	return head == ""
}

// inHeader reports whether a semicolon only ends the first clause of an `if` or a `switch`.
func (e *excerpt) inHeader(s *statement, semicolon int) bool {
	if s == nil || !e.lang.headerClauses {
		return false
	}
	text := strings.TrimPrefix(e.masked[s.start:semicolon], "else ")
	return (strings.HasPrefix(text, "if ") || strings.HasPrefix(text, "switch ")) && !strings.HasSuffix(text, " }")
}

func isWordChar(c byte) bool {
	return c == '_' || (c >= '0' && c <= '9') || (c|0x20 >= 'a' && c|0x20 <= 'z')
}

// lineAt returns the index of the line that holds an offset.
func (e *excerpt) lineAt(offset int) int { return sort.SearchInts(e.starts, offset+1) - 1 }

func (e *excerpt) maskedLine(i int) string { return e.masked[e.starts[i] : e.starts[i+1]-1] }

// statementAt returns the innermost statement that holds an offset, or nil before the first.
func (e *excerpt) statementAt(offset int) *statement {
	i := sort.Search(len(e.spans), func(i int) bool { return e.spans[i].from > offset })
	if i == 0 {
		return nil
	}
	return e.spans[i-1].statement
}

// maxNesting is how far out the statements around a place are followed.
const maxNesting = 200

// around yields the statements that hold an offset, innermost first, each with the place in it.
func (e *excerpt) around(offset int) iter.Seq2[*statement, int] {
	return func(yield func(*statement, int) bool) {
		s, at := e.statementAt(offset), offset
		for depth := 0; s != nil && depth < maxNesting && yield(s, at); depth++ {
			s, at = s.parent, s.anchor
		}
	}
}

// flat returns the start of some masked text on one line, with all that is between brackets struck out.
func (e *excerpt) flat(from, to int) string {
	out := []byte(e.masked[from:max(from, min(to, from+4*maxShortLiteral))])
	for i := 0; i < len(out); i++ {
		if out[i] == '\n' {
			out[i] = ' '
		} else if b := e.brackets[from+i]; b != nil {
			for ; i+1 < len(out) && from+i+1 < b.close; i++ {
				out[i+1] = '_'
			}
		}
	}
	return string(out)
}

// callAt returns the brackets that open at an offset, spaces aside, or nil.
func (e *excerpt) callAt(offset int) *bracket {
	rest := clipped(e.masked, offset)
	if trimmed := strings.TrimLeft(rest, " "); strings.HasPrefix(trimmed, "(") {
		return e.brackets[offset+len(rest)-len(trimmed)]
	}
	return nil
}

// mentions counts the uses of an identifier.
func (e *excerpt) mentions(name string) int {
	if e.uses == nil {
		e.uses = map[string]int{}
		for _, identifier := range Identifiers(e.masked) {
			e.uses[identifier]++
		}
	}
	return e.uses[name]
}

// written returns a stretch of the source on one line.
func (e *excerpt) written(from, to int) string {
	return strings.Join(strings.Fields(e.raw[from:max(from, min(to, from+maxShortLiteral))]), " ")
}

// Identifiers splits a text into the words that could be names.
func Identifiers(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
