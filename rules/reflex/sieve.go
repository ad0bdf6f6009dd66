package reflex

import (
	"cmp"
	"math/bits"
	"slices"
	"strings"
)

const alphabetSize = 32

// sieve finds in one pass which of many lists have a keyword in a text, with an Aho-Corasick automaton.
type sieve struct {
	class [256]uint8 // class 0 is skipped
	root  *state
	lists []string
}

type state struct {
	found uint64 // a bit for each list with a keyword that ends here
	next  [alphabetSize]*state
}

// needs holds, for each of some patterns, the lists that must all be found before it can match.
type needs struct {
	// firsts has the bit of each pattern's first list. Most texts hold none of those.
	firsts  uint64
	byFirst [64][]uint64
}

func (n *needs) met(found uint64) bool {
	for firsts := found & n.firsts; firsts != 0; firsts &= firsts - 1 {
		for _, mask := range n.byFirst[bits.TrailingZeros64(firsts)%64] {
			if found&mask == mask {
				return true
			}
		}
	}
	return false
}

// newSieve returns a sieve that reads each byte as spell gives it, and skips those that it gives as zero.
func newSieve(spell func(byte) byte) sieve {
	s := sieve{root: &state{}}
	alphabet := []byte{0}
	for b := range s.class {
		letter := spell(byte(b))
		if !slices.Contains(alphabet, letter) {
			alphabet = append(alphabet, letter)
		}
		s.class[b] = uint8(slices.Index(alphabet, letter))
	}
	return s
}

// require adds a pattern that needs one keyword of each list that has any.
func (s *sieve) require(n *needs, lists ...[]string) {
	var first, mask uint64
	for _, keywords := range lists {
		if len(keywords) > 0 {
			mask |= s.add(keywords...)
			first = cmp.Or(first, mask)
		}
	}
	n.firsts |= first
	n.byFirst[bits.TrailingZeros64(first)] = append(n.byFirst[bits.TrailingZeros64(first)], mask)
}

// add returns the bit of a list, which it adds if it is new.
func (s *sieve) add(keywords ...string) uint64 {
	key := strings.Join(keywords, "|")
	if !slices.Contains(s.lists, key) {
		s.lists = append(s.lists, key)
	}
	// Past 64 lists the bits are shared, which lets more through and loses nothing.
	bit := uint64(1) << (slices.Index(s.lists, key) % 64)
	for _, keyword := range keywords {
		at := s.root
		for _, b := range []byte(keyword) {
			if class := s.class[b]; class != 0 {
				if at.next[class] == nil {
					at.next[class] = &state{}
				}
				at = at.next[class]
			}
		}
		at.found |= bit
	}
	return bit
}

// link turns the trie into an automaton: a missing edge leads where the longest suffix would.
func (s *sieve) link() {
	type visit struct{ at, suffix *state }
	for queue := []visit{{s.root, s.root}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		v.at.found |= v.suffix.found
		v.at.next[0] = v.at
		for class := 1; class < alphabetSize; class++ {
			onward := s.root
			if v.at != s.root {
				onward = v.suffix.next[class]
			}
			if child := v.at.next[class]; child != nil {
				queue = append(queue, visit{child, onward})
			} else {
				v.at.next[class] = onward
			}
		}
	}
}

func (s *sieve) step(from *state, b byte) *state { return from.next[s.class[b]%alphabetSize] }

// search returns a bit for each list that has a keyword in a text, which is taken to end in a space.
//
// Each step waits for the one before it, so three parts of the text are read side by side. A part runs
// on a little into the next. If the two then stand in the same state, no keyword crosses between them.
func (s *sieve) search(text string) (found uint64) {
	const parts, overlap = 3, 4
	at := s.root
	if n := (len(text) - overlap) / parts; n >= overlap {
		p, q, r, early := s.stepThree(at, at, at, text[:overlap], text[n:], text[2*n:])
		p2, q2, r2, late := s.stepThree(p, q, r, text[overlap:n+overlap], text[n+overlap:], text[2*n+overlap:])
		if p2 == q && q2 == r {
			found, at, text = early|late, r2, text[parts*n+overlap:]
		}
	}
	for i := range len(text) {
		found |= at.found
		at = s.step(at, text[i])
	}
	return found | at.found | s.step(at, ' ').found
}

// stepThree reads all of a, and as much of b and c.
func (s *sieve) stepThree(p, q, r *state, a, b, c string) (_, _, _ *state, found uint64) {
	b, c = b[:len(a)], c[:len(a)]
	class := s.class[:]
	for i := range len(a) {
		found |= p.found
		p = p.next[class[a[i]]%alphabetSize]
		found |= q.found
		q = q.next[class[b[i]]%alphabetSize]
		found |= r.found
		r = r.next[class[c[i]]%alphabetSize]
	}
	return p, q, r, found | p.found | q.found | r.found
}
