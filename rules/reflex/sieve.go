package reflex

import (
	"slices"
	"strings"
)

// need is what a text must hold before a pattern can match: one keyword of each list.
type need [][]string

const (
	alphabetSize = 32
	maxStates    = 1 << 16 / alphabetSize // so that a uint16 indexes the tables with no bounds check
)

// sieve tests many needs in one pass, with an Aho-Corasick automaton.
type sieve struct {
	class  [256]uint16                      // class 0 is skipped
	next   [maxStates * alphabetSize]uint16 // by state + class; a state is a multiple of alphabetSize
	found  [maxStates]uint64                // by state / alphabetSize: a bit for each list with a keyword that ends there
	states int
	needs  []uint64
	// firsts has the bit of each need's first list. Most texts hold none of those.
	firsts uint64
}

// newSieve builds a sieve that reads each byte as spell gives it, and skips those that it gives as zero.
func newSieve(spell func(byte) byte, needs []need) *sieve {
	s := &sieve{states: 1}
	alphabet := []byte{0}
	for b := range s.class {
		letter := spell(byte(b))
		if !slices.Contains(alphabet, letter) {
			alphabet = append(alphabet, letter)
		}
		s.class[b] = uint16(slices.Index(alphabet, letter))
	}
	var lists []string
	for _, n := range needs {
		var mask uint64
		for _, keywords := range n {
			key := strings.Join(keywords, "|")
			if !slices.Contains(lists, key) {
				lists = append(lists, key)
			}
			// Past 64 lists the bits are shared, which lets more through and loses nothing.
			bit := uint64(1) << (slices.Index(lists, key) % 64)
			if mask == 0 {
				s.firsts |= bit
			}
			mask |= bit
			for _, keyword := range keywords {
				s.insert(keyword, bit)
			}
		}
		s.needs = append(s.needs, mask)
	}
	s.link()
	return s
}

func (s *sieve) insert(keyword string, bit uint64) {
	state := 0
	for _, b := range []byte(keyword) {
		if s.class[b] == 0 {
			continue
		}
		edge := state + int(s.class[b])
		if s.next[edge] == 0 {
			s.next[edge] = uint16(s.states * alphabetSize)
			s.states++
		}
		state = int(s.next[edge])
	}
	s.found[state/alphabetSize] |= bit
}

// link turns the trie into an automaton: a missing edge leads where the longest suffix would.
func (s *sieve) link() {
	type visit struct{ state, suffix uint16 }
	for queue := []visit{{}}; len(queue) > 0; queue = queue[1:] {
		v := queue[0]
		s.found[v.state/alphabetSize] |= s.found[v.suffix/alphabetSize]
		s.next[v.state] = v.state
		for class := uint16(1); class < alphabetSize; class++ {
			var onward uint16
			if v.state != 0 {
				onward = s.next[v.suffix+class]
			}
			if child := s.next[v.state+class]; child != 0 {
				queue = append(queue, visit{child, onward})
			} else {
				s.next[v.state+class] = onward
			}
		}
	}
}

// progress is how far a sieve has come in a text.
type progress struct {
	state uint16
	found uint64
}

func (s *sieve) step(p progress, b byte) progress {
	state := s.next[p.state+s.class[b]]
	return progress{state, p.found | s.found[state/alphabetSize]}
}

func (s *sieve) met(p progress) bool {
	if p.found&s.firsts == 0 {
		return false
	}
	for _, mask := range s.needs {
		if p.found&mask == mask {
			return true
		}
	}
	return false
}
