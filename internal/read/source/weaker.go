package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Rewrite is a line of a test, and the one that it replaces.
type Rewrite struct{ Before, After diff.Line }

var (
	exactCheck = lazy.Pattern(`[^=!<>]===?[^=]|\.to(?:Be|(?:Strict)?Equal|HaveBeenCalled(?:With|Times)|HaveLength)\(|(?:[^t]|[^o]t)(?:[eE]quals?|EqualTo)(?:\(| )|_eq!|\.to eq|\.Be\(|shouldBe `)
	looseCheck = lazy.Pattern(`(?i)is not none|(?:not|un)_?(?:be_?)?(?:none|nil|null|empty)|bedefined|truthy|contain|include|assertIn\(| in |greater|less_?than| [<>]=? |\bany(?:thing)?\b` +
		`|instance|BeenCalled\(|is_(?:ok|some)\(|^\s*assert [\w.]+\s*$`)
	expectation = lazy.Pattern(`(?i)\b(?:want|expect)\w*\s*(?::=?|=)[^=]|^\s*if .*[!=]= `)
	valueToken  = lazy.Pattern(`"_*"|-?\b\d[\d.]*|\b(?:[tT]rue|false|False)\b`)
	dottedName  = lazy.Pattern(`[\pL_][\pL\w.]*`)
	quoteMarks  = strings.NewReplacer(`"`, "", `'`, "", "`", "", `\`, "", " ", "", "\t", "", "\r", "")
)

// Rewrites lists the assertions of which only an expected value changes, and the exact ones that become loose.
func (r *Reading) Rewrites() (values, loosened []Rewrite) {
	for i, hunk := range r.hunks {
		base, head := r.Base.excerpts[i], r.Head.excerpts[i]
		for run := range runsOf(hunk) {
			if run.removed.from == run.removed.to || run.added.from == run.added.to {
				continue
			}
			before, after := base.assertingLines(run.removed), head.assertingLines(run.added)
			byShape := map[string]diff.Line{}
			for _, line := range diff.Unmatched(before, after, assertingLine.bare) {
				byShape[line.shape] = line.Line
			}
			for _, line := range diff.Unmatched(after, before, assertingLine.bare) {
				if was, ok := byShape[line.shape]; ok {
					values = append(values, Rewrite{was, line.Line})
				}
			}
			kind := func(l assertingLine) [2]bool { return [2]bool{l.exact, l.loose} }
			gone, come := diff.Unmatched(before, after, kind), diff.Unmatched(after, before, kind)
			bySubject := map[string]diff.Line{}
			for _, line := range gone {
				if line.exact {
					bySubject[line.subject()] = line.Line
				}
			}
			for _, line := range come {
				if was, ok := bySubject[line.subject()]; ok && line.loose {
					loosened = append(loosened, Rewrite{was, line.Line})
				}
			}
		}
	}
	return values, loosened
}

type assertingLine struct {
	diff.Line
	code         string // without its comment
	shape        string // without its values
	exact, loose bool
}

func (l assertingLine) bare() string { return quoteMarks.Replace(l.code) }

// subject is the first name that is no part of the assertion itself.
func (l assertingLine) subject() string {
	for _, name := range dottedName().FindAllString(l.shape, -1) {
		first, _, _ := strings.Cut(name, ".")
		if !assertionWord().MatchString(first) && !matcherWord().MatchString(first) && !helperName().MatchString(name) && !literal().MatchString(first) {
			return strings.TrimSuffix(name, ".length")
		}
	}
	return l.shape
}

func (e *excerpt) assertingLines(lines lineRange) []assertingLine {
	var found []assertingLine
	for i := lines.from; i < lines.to; i++ {
		masked := clipped(e.maskedLine(i), 0)
		asserting := slices.ContainsFunc(e.usesIn(e.starts[i], e.starts[i]+len(masked)), func(u use) bool { return u.role == asserts })
		if asserting || expectation().MatchString(masked) {
			loose := asserting && looseCheck().MatchString(masked)
			shape := valueToken().ReplaceAllString(strings.TrimSpace(masked), "0")
			found = append(found, assertingLine{e.lines[i], e.raw[e.starts[i]:][:len(strings.TrimRight(masked, " "))], shape, asserting && !loose && exactCheck().MatchString(masked), loose})
		}
	}
	return found
}
