package rules

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
)

// pull is what a rule looks at: the facts, the options, and the readers' view of them.
type pull struct {
	Facts
	options Options
	now     time.Time
	paths   source.Paths
	// files returns the changed files, which parse themselves when asked.
	files func() []*source.File
	// asked holds the whole files that rules have asked for.
	asked []Source
}

func newPull(facts Facts, options Options, now time.Time) *pull {
	p := &pull{Facts: facts, options: options, now: now, paths: source.Paths(options.Paths)}
	if p.Parsed == nil {
		p.Parsed = change.NewCache()
	}
	p.files = sync.OnceValue(func() (files []*source.File) {
		for _, file := range p.Files.Value {
			var firstLine *string
			if len(file.Hunks) > 0 && len(file.Hunks[0]) > 0 {
				firstLine = &file.Hunks[0][0].Text
			}
			files = append(files, p.Parsed.File(file.Path, firstLine, func() *source.File { return source.NewFile(file.read(), p.paths) }))
		}
		return files
	})
	return p
}

// prose returns the body as a reader sees it.
func (p *pull) prose() prose.Document { return p.Parsed.Prose(p.Body) }

// Prose returns the text of some Markdown that counts as said: no HTML comment, quote or code.
// Each rendered line is a line, and an empty line parts paragraphs. A heading starts with "# ", a list
// item with "- " and a table's row with "| ", and U+FFFC stands for a code span or a picture.
func Prose(markdown string) string { return prose.Plain(markdown) }

// change returns the diff for a rule to read. A whole file that it asks for in vain is reported.
func (p *pull) change(r *report) change.Change {
	return change.Change{
		Cache: p.Parsed, Files: p.files(), Complete: p.Files.Sight == Seen, Paths: p.paths,
		Text: func(path string, side change.Side) (string, bool) {
			return p.text(r, Source{path, side == change.Base})
		},
	}
}

// ask returns a whole file, which is there once Wants has named it.
func (p *pull) ask(source Source) Fact[string] {
	p.asked = append(p.asked, source)
	return p.Texts[source]
}

// text asks for a whole file, and reports the gap if it is not there.
func (p *pull) text(r *report, source Source) (string, bool) {
	fact := p.ask(source)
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
	return p.options.Require[rule] && !p.InProgress && !p.byDependencyBot()
}

func (p *pull) byDependencyBot() bool {
	bots := []string{"dependabot[bot]", "dependabot-preview[bot]", "renovate[bot]", "depfu[bot]", "pre-commit-ci[bot]"}
	return slices.Contains(bots, strings.ToLower(p.Author))
}

var pattern = lazy.Pattern

func matchesAny(globs []string, file string) bool { return glob.MatchAny(globs, file) }
