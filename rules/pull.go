package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// pull is what a rule looks at: the facts, the options, and what several rules derive from them.
type pull struct {
	Facts
	options Options
	now     time.Time
	// prose is the body as a reader sees it, parsed on first use.
	prose func() prose
	// harmless holds the parts of the diff that the reflex has cleared.
	harmless map[string]bool
}

func newPull(facts Facts, options Options, now time.Time) *pull {
	p := &pull{Facts: facts, options: options, now: now, harmless: map[string]bool{}}
	p.prose = sync.OnceValue(func() prose { return readProse(p.Body) })
	return p
}

// text returns a whole file that the rule's wants function asked for. If that could not be read, it
// reports the gap.
func (p *pull) text(r *report, source Source) (string, bool) {
	fact := p.Texts[source]
	if fact.Sight != Seen {
		why := cmp.Or(fact.Why, Code(source.Path)+" could not be read.")
		r.unseen(gap{sight: fact.Sight, head: p.HeadSHA, path: source.Path, why: why})
	}
	return fact.Value, fact.Sight == Seen
}

func (p *pull) labelled(label string) bool {
	return slices.ContainsFunc(p.Labels, func(l string) bool { return strings.EqualFold(l, label) })
}

// requires reports whether the rule insists on a declaration from this author. Dependency bots
// cannot be taught to make one.
func (p *pull) requires(rule string) bool {
	bots := []string{"dependabot[bot]", "dependabot-preview[bot]", "renovate[bot]", "depfu[bot]", "pre-commit-ci[bot]"}
	return p.options.Require[rule] && !p.InProgress && !slices.Contains(bots, strings.ToLower(p.Author))
}

// pattern compiles on first use, so that commands which need no rule start quickly.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
