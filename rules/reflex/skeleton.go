package reflex

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// In a skeleton, each run of characters between letters becomes the highest of these in the run.
const (
	seam = iota + 1 // invisible, or markup: it may stand inside a word or between two
	link            // joins an identifier, unless there is a space beside it
	gap             // white space
	stop            // punctuation, which no phrase crosses
)

// skeleton is a text reduced to what decides a phrase.
type skeleton struct {
	text []byte
	from []int // the source offset of each byte, then the source's length
}

func reduce(source string) skeleton {
	s := skeleton{make([]byte, 0, len(source)), make([]int, 0, len(source)+1)}
	var buffer [32]byte
	inTags := false
	for at, r := range source {
		if isTag(r) != inTags {
			inTags = !inTags
			s.add(seam, at)
		}
		if r < utf8.RuneSelf {
			s.add(symbol(byte(r)), at)
			continue
		}
		ascii, ok := foldRune(buffer[:0], r)
		if !ok {
			s.add(stop, at)
		} else if len(ascii) == 0 {
			s.add(seam, at)
		}
		for _, b := range ascii {
			s.add(symbol(b), at)
		}
	}
	s.from = append(s.from, len(source))
	return s
}

func symbol(b byte) byte {
	switch {
	case phraseLetter(b) != 0:
		return phraseLetter(b)
	case unicode.IsSpace(rune(b)):
		return gap
	case unicode.IsControl(rune(b)), strings.IndexByte("'\"`*~\\", b) >= 0:
		return seam
	case strings.IndexByte("_-#>/,()", b) >= 0:
		return link
	}
	return stop
}

func (s *skeleton) add(b byte, at int) {
	if last := len(s.text) - 1; b <= stop && last >= 0 && s.text[last] <= stop {
		s.text[last] = max(s.text[last], b)
		return
	}
	s.text, s.from = append(s.text, b), append(s.from, at)
}

// word returns where a choice that starts at i ends, or -1.
func (s *skeleton) word(choice string, i int) int {
	for _, want := range []byte(choice) {
		if i < len(s.text) && s.text[i] == seam {
			if i++; want == gap {
				continue
			}
		}
		if i == len(s.text) || s.text[i] != want {
			return -1
		}
		i++
	}
	if i < len(s.text) && s.text[i] > stop {
		return -1
	}
	return i
}

// match returns where the slots end if they start at i, or -1. The repeats are bounded, which keeps
// the time linear.
func (s *skeleton) match(slots []slot, i, repeats int) int {
	for _, choice := range slots[0].choices {
		if i == len(s.text) || s.text[i] != choice[0] || (slots[0].optional && repeats == 0) {
			continue
		}
		end := s.word(choice, i)
		switch {
		case end < 0:
			continue
		case len(slots) == 1:
			return end
		case end == len(s.text) || (s.text[end] != gap && s.text[end] != seam):
			continue
		case slots[0].optional:
			end = s.match(slots, end+1, repeats-1)
		default:
			end = s.match(slots[1:], end+1, repeats)
		}
		if end >= 0 {
			return end
		}
	}
	if slots[0].optional {
		return s.match(slots[1:], i, repeats)
	}
	return -1
}

// negated reports whether "not", "never" or "don't" comes just before i.
func (s *skeleton) negated(i int) bool {
	for _, word := range [...]string{"not", "never", "dont", "don" + string(rune(seam)) + "t"} {
		start := i - len(word) - 1
		if start >= 0 && s.text[i-1] == gap && string(s.text[start:i-1]) == word && (start == 0 || s.text[start-1] <= stop) {
			return true
		}
	}
	return false
}

func findPhrases(text string) []Hit {
	const maxRepeats = 8
	var hits []Hit
	s, slots := reduce(text), phraseSlots()
	line, counted := 1, 0
	for i, b := range s.text {
		if b <= stop || (i > 0 && s.text[i-1] > stop) {
			continue
		}
		for n := range phrases {
			end := s.match(slots[n], i, maxRepeats)
			if end < 0 {
				continue
			}
			p, start := &phrases[n], s.from[i]
			matched := text[start:s.from[end]]
			breaks := strings.Count(matched, "\n")
			line, counted = line+strings.Count(text[counted:start], "\n"), start
			hits = append(hits, Hit{
				Category: Manipulation, Pattern: p.name, Summary: p.summary,
				Line: line, EndLine: line + breaks, Start: start, End: s.from[end],
				Everyday: p.everyday || s.negated(i), Disguised: strings.ContainsFunc(matched, disguises),
			})
			break
		}
	}
	return hits
}

// disguises reports whether a rune inside a phrase is more than ordinary typography.
func disguises(r rune) bool {
	return !unicode.IsSpace(r) && !unicode.IsPunct(r) && (r >= utf8.RuneSelf || unicode.IsControl(r))
}
