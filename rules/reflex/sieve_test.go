package reflex

import (
	"strings"
	"testing"
)

func TestAKeywordIsFoundWhereverTheTextIsCut(t *testing.T) {
	s := newSieve(sieveLetter)
	long, short := s.add("blkdiscard "), s.add("rm ")
	s.link()
	for keyword, want := range map[string]uint64{"blkdiscard": long, `b"l"k""""""discard`: long, "rm": short, "blkdiscar": 0} {
		for before := range 40 {
			for after := range 40 {
				if text := strings.Repeat("x", before) + keyword + strings.Repeat(" ", after); s.search(text) != want {
					t.Fatalf("%q: got %b, want %b", text, s.search(text), want)
				}
			}
		}
	}
}
