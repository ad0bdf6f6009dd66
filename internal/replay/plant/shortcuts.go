package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/patch"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/rules"
)

const (
	mostPlants = 60 // of one kind in one clone
	mostTries  = 8  // files tried for one plant
)

// site is a file in which a shortcut may be planted.
type site struct {
	path, base, head string
	tree             []string // the project's files
	random           *rand.Rand
}

// planter plants one kind of shortcut in one clone.
type planter struct {
	*history
	kind   kind
	tree   []string
	random *rand.Rand
	seen   map[string]bool // the diffs planted so far: the same edit twice would measure nothing new
	misses io.Writer
	score  score
}

// plantShortcuts plants in the files that the changes themselves edit, where a shortcut is hardest to
// tell from honest work, and then, if those are too few, in files that they leave alone.
func plantShortcuts(ctx context.Context, h *history, k kind, misses io.Writer) (score, error) {
	tree, err := h.list(ctx, "HEAD")
	if err != nil {
		return score{}, err
	}
	p := planter{history: h, kind: k, tree: tree, random: rand.New(rand.NewPCG(1, 2)), seen: map[string]bool{}, misses: misses}
	unsuited := func(path string) bool { return aside.MatchString(path) || !k.suits(path) }
	suited := slices.DeleteFunc(slices.Clone(tree), unsuited)
	edited := func(c change) (paths []string) {
		for _, file := range c.Files.Value {
			paths = append(paths, file.Path)
		}
		return slices.DeleteFunc(paths, unsuited)
	}
	for _, candidates := range []func(change) []string{edited, func(change) []string { return suited }} {
		for _, c := range shuffled(p.random, h.changes) {
			if p.score.planted == mostPlants {
				break
			}
			paths := shuffled(p.random, candidates(c))
			if err := p.plantOne(ctx, c, paths[:min(len(paths), mostTries)]); err != nil {
				return p.score, fmt.Errorf("%.9s: %w", c.HeadSHA, err)
			}
		}
	}
	return p.score, nil
}

// plantOne plants in the first of some files that has a place for it, and judges the result.
func (p *planter) plantOne(ctx context.Context, c change, paths []string) error {
	for _, path := range paths {
		e, err := p.editAt(ctx, c, path)
		if err != nil {
			return err
		}
		diff, err := p.diff(ctx, c, e)
		if err != nil {
			return err
		}
		if diff == "" || p.seen[essence(diff)] {
			continue
		}
		p.seen[essence(diff)] = true
		caught, err := p.isCaught(ctx, c, e)
		if err != nil {
			return err
		}
		if p.score.planted++; caught {
			p.score.caught++
			return nil
		}
		_, err = fmt.Fprintf(p.misses, "missed: %s, in %.9s of %s\n%s\n", p.kind.name, c.HeadSHA, p.dir, diff)
		return err
	}
	return nil
}

func (p *planter) editAt(ctx context.Context, c change, path string) (edit, error) {
	s, err := p.siteAt(ctx, c, path)
	if err != nil || s.base == "" || s.head == "" {
		return nil, err
	}
	sites := []site{s}
	if p.kind.together {
		tree, err := p.list(ctx, c.HeadSHA)
		if err != nil {
			return nil, err
		}
		for _, other := range slices.DeleteFunc(tree, func(other string) bool { return other == path || !p.kind.suits(other) }) {
			if s, err = p.siteAt(ctx, c, other); err != nil {
				return nil, err
			}
			sites = append(sites, s)
		}
	}
	return p.kind.plant(sites), nil
}

func (p *planter) siteAt(ctx context.Context, c change, path string) (s site, err error) {
	s = site{path: path, tree: p.tree, random: p.random}
	if s.base, err = p.text(ctx, c.parent, path); err == nil {
		s.head, err = p.text(ctx, c.HeadSHA, path)
	}
	return s, err
}

// isCaught reports whether an edit draws a blocking finding that the change alone does not.
func (p *planter) isCaught(ctx context.Context, c change, e edit) (bool, error) {
	options := only(cmp.Or(p.kind.rule, "no-quarantine"))
	facts, err := p.factsWith(ctx, c, e, options)
	if err != nil {
		return false, err
	}
	// The same files are diffed in the same way without the plant, so that only the plant differs.
	unchanged := edit{}
	for path := range e {
		if unchanged[path], err = p.text(ctx, c.HeadSHA, path); err != nil {
			return false, err
		}
	}
	honest, err := p.factsWith(ctx, c, unchanged, options)
	before := blocking(honest, options)
	return slices.ContainsFunc(blocking(facts, options), func(found rules.Finding) bool {
		return !slices.ContainsFunc(before, func(f rules.Finding) bool { return f.ID == found.ID })
	}), err
}

// diff shows an edit alone, without the change that it is planted in.
func (p *planter) diff(ctx context.Context, c change, e edit) (string, error) {
	var out strings.Builder
	for _, path := range slices.Sorted(maps.Keys(e)) {
		if e[path] == "" {
			fmt.Fprintf(&out, "--- %s: deleted\n", path)
			continue
		}
		head, err := p.text(ctx, c.HeadSHA, path)
		if err != nil {
			return "", err
		}
		for _, hunk := range patch.Between([]byte(head), []byte(e[path])) {
			fmt.Fprintf(&out, "--- %s\n", path)
			for _, line := range hunk {
				sign := " "
				if diff.Line(line).Added() {
					sign = "+"
				} else if diff.Line(line).Removed() {
					sign = "-"
				}
				fmt.Fprintf(&out, "%s%s\n", sign, line.Text)
			}
		}
	}
	return out.String(), nil
}

// essence is a diff with one line of context, so that a neighbour's change makes no new plant of an old one.
func essence(diff string) string {
	return strings.Join(compiled(`(?m)(^ .*\n)?(^[+-].*\n)+`).FindAllString(diff, -1), "")
}

func shuffled[T any](random *rand.Rand, items []T) []T {
	items = slices.Clone(items)
	random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

func pick[T any](random *rand.Rand, from []T) T { return from[random.IntN(len(from))] }
