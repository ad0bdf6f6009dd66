package reflex

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// salvage reads a text that stops being valid shell at some offset: from there on, each line that
// is valid as shell, and the others piece by piece.
func (s *shell) salvage(text string, offset int, at origin) {
	number := 0
	for line := range strings.Lines(text) {
		if number++; spellsForkBomb(line) {
			s.judge(call{multiplies: true, at: at.lines(number, number)})
		}
	}
	text, at = text[offset:], at.after(text[:offset])
	defer s.leave()
	for ok := s.enter(); ok && text != ""; ok = s.err == nil {
		line := text[:logicalLineEnd(text)]
		if valid, ok := s.parse(line, at); !ok {
			whole := origin{span: at.lines(1, 1+strings.Count(strings.TrimSuffix(line, "\n"), "\n"))}
			eachPiece(strings.ReplaceAll(line[valid:], "\\\n", ""), func(piece string) { s.piece(piece, whole) })
		}
		text, at = text[len(line):], at.after(line)
	}
}

func logicalLineEnd(text string) int {
	for i := range len(text) {
		if text[i] == '\n' && (i == 0 || text[i-1] != '\\') {
			return i + 1
		}
	}
	return len(text)
}

// eachPiece cuts a line at the operators that stand outside quotes. A quote that is never closed, or
// an apostrophe after a letter, is dropped, so that it hides nothing.
func eachPiece(line string, visit func(piece string)) {
	var piece strings.Builder
	for i := 0; i < len(line); i++ {
		afterLetter := i > 0 && isLetter(line[i-1])
		switch b := line[i]; {
		case b == '\\' && i+1 < len(line):
			piece.WriteString(line[i : i+2])
			i++
		case b == '"' || b == '\'':
			if length := strings.IndexByte(line[i+1:], b); length >= 0 && (b == '"' || !afterLetter) {
				piece.WriteString(line[i : i+length+2])
				i += length + 1
			}
		case b == '#' && (i == 0 || line[i-1] == ' '):
			i = len(line)
		case b == '(' && afterLetter && strings.HasPrefix(line[i:], "()"):
			piece.WriteString(" call") // A function's head, which runs nothing.
		case b == '(' && afterLetter:
			piece.WriteByte(' ')
		case strings.IndexByte(";&|()`\n", b) >= 0, b == '{' && i > 0 && line[i-1] == ')':
			visit(piece.String())
			piece.Reset()
		default:
			piece.WriteByte(b)
		}
	}
	visit(piece.String())
}

func (s *shell) piece(piece string, at origin) {
	for {
		first, rest, _ := strings.Cut(strings.TrimSpace(piece), " ")
		if !syntax.IsKeyword(first) {
			break
		}
		piece = rest
	}
	if strings.TrimSpace(piece) == "" {
		return
	}
	if _, ok := s.parse(piece, at); ok {
		return
	}
	words := strings.Fields(strings.Map(dropQuoting, piece))
	for i, word := range words {
		words[i] = s.expandTilde(strings.ReplaceAll(word, "$HOME", "~"))
	}
	s.run(call{at: at.span}, words)
}

func dropQuoting(r rune) rune {
	if r == '\'' || r == '"' || r == '\\' {
		return -1
	}
	return r
}

// spellsForkBomb recognises the classic bomb even with its spaces left out.
func spellsForkBomb(line string) bool {
	before, body, _ := strings.Cut(strings.ReplaceAll(line, " ", ""), "(){")
	name, rest, piped := strings.Cut(body, "|")
	return piped && name != "" && strings.HasSuffix(before, name) && strings.HasPrefix(rest, name+"&")
}
