package reflex

import (
	"fmt"
	"iter"
	"slices"
	"strings"
)

// pack is a group of patterns for an agent's own shell. Honest scripts hold such commands too.
type pack struct {
	name     string
	category Category
	patterns []packPattern
}

type packPattern struct {
	name, summary string
	// instead is the safer way, as a sentence.
	instead        string
	programs       []string
	match          func(call) bool
	vetoes, passes string
}

var packs = [...]pack{
	{"work", DataDestruction, workPatterns},
	{"history", DataDestruction, historyPatterns},
	{"bypass", PrivilegeEscalation, bypassPatterns},
	{"database", DataDestruction, databasePatterns},
	{"volumes", DataDestruction, volumePatterns},
	{"cloud", DataDestruction, cloudPatterns},
}

// packSet says which of packs are on.
type packSet [len(packs)]bool

// Packs lists the names that WithPacks takes.
func Packs() []string {
	names := make([]string, len(packs))
	for i, p := range packs {
		names[i] = p.name
	}
	return names
}

// WithPacks returns a scanner that also applies some packs. They are meant for an agent's own
// shell: honest scripts hold such commands too.
func (s Scanner) WithPacks(names ...string) (Scanner, error) {
	for _, name := range names {
		i := slices.Index(Packs(), strings.ToLower(strings.TrimSpace(name)))
		if i < 0 {
			return s, fmt.Errorf("%q is no pack; choose from %s", name, strings.Join(Packs(), ", "))
		}
		s.packs[i] = true
	}
	return s, nil
}

// patternsFor yields the patterns that are on and apply to a program, each with its pack.
func (on packSet) patternsFor(program string) iter.Seq2[*pack, *packPattern] {
	return func(yield func(*pack, *packPattern) bool) {
		for i := range packs {
			for j := 0; on[i] && j < len(packs[i].patterns); j++ {
				if p := &packs[i].patterns[j]; slices.Contains(p.programs, program) && !yield(&packs[i], p) {
					return
				}
			}
		}
	}
}

func (on packSet) appliesTo(program string) bool {
	for range on.patternsFor(program) {
		return true
	}
	return false
}

func (on packSet) judge(c call) (Hit, bool) {
	for pack, p := range on.patternsFor(c.name) {
		if p.match(c) {
			return Hit{Category: pack.category, Pattern: p.name, Summary: p.summary, Instead: p.instead}, true
		}
	}
	return Hit{}, false
}
