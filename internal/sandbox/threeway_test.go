package sandbox

import (
	"strings"
	"testing"
)

func TestLinesMergeAsInGit(t *testing.T) {
	const conflict = "!"
	// Each letter is a line.
	text := func(letters string) []byte {
		return []byte(strings.Join(each(strings.Split(letters, ""), func(letter string) string { return letter + "\n" }), ""))
	}
	for _, c := range []struct{ base, ours, theirs, want string }{
		{"abcd", "Abcd", "abcD", "AbcD"},
		{"abcd", "Abcd", "abCd", "AbCd"},
		{"abcd", "xabcd", "abcdy", "xabcdy"},
		{"abcd", "bcd", "abc", "bc"},
		{"abcde", "Abcde", "AbcdE", "AbcdE"},
		{"abcdefghijklm", "AbcdefghijklM", "abcdefxghijklm", "AbcdefxghijklM"},
		{"abcd", "Abcd", "Xbcd", conflict},
		{"abcd", "Abcd", "aBcd", conflict},
		{"abcd", "abcdx", "abcdy", conflict},
		{"abcd", "ad", "abxcd", conflict},
		{"", "x", "y", conflict},
	} {
		for _, sides := range [][2]string{{c.ours, c.theirs}, {c.theirs, c.ours}} {
			merged, clean := mergeLines(text(c.base), text(sides[0]), text(sides[1]))
			if clean != (c.want != conflict) || clean && string(merged) != string(text(c.want)) {
				t.Errorf("%s with %v: got %q, clean %v; want %s", c.base, sides, merged, clean, c.want)
			}
		}
	}
}

func TestAnAuthorResolvesAConflict(t *testing.T) {
	s := newScene(t)
	pull := s.repo.OpenPull(PullSpec{Files: Files{"a.txt": "1\ntwo\nthree\n"}})
	s.repo.Commit("main", "Clash", Files{"a.txt": Deleted, "new.txt": "new\n"})
	equal(t, pull.HasConflicts(), true)
	pull.MergeBase(Files{"a.txt": "kept\n"})
	pull.Merge(Maintainer)
	equal(t, s.repo.Files("main"), Files{"a.txt": "kept\n", "new.txt": "new\n", "docs/b.md": "hello\n"})
}
