package rules

import (
	"fmt"
	"math"

	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/rulespec"
)

// allRealFrom is the number of hits from which "all are real" means that none was looked at.
const allRealFrom = 5

var (
	sweepWord = pattern(`(?i)\bsweep\b`)
	// otherSweep matches the word where it is part of a name: in code, a path, a flag, or the collector's algorithm.
	otherSweep = pattern("(?i)`[^`]*`" + `|\bmark(?:[- ](?:and|&))?[- ]sweep\b|--[\w-]+|\bsweep(?:\.\w|\()`)
	triageNone = pattern(`(?i)\btriage(?: ratio)?(?: ?:\s*|\n+)(?:- )?none\b`)
)

func triageRatio() Rule {
	return Rule{
		ID:      "triage-ratio",
		Summary: "After an audit, say how many of its hits were real, as in `Triage: 16 real of 66`.",
		Blocks: []string{
			"An audit (the label `sweep` or `audit`, or the word \"sweep\" in the title) with no ratio.",
			"A ratio with more real than triaged, or with a percentage that is off by more than a point.",
			"Five or more hits that are all real.",
			"With `require`, any other pull request with neither a ratio nor `Triage: none`.",
		},
		Notes: []string{"A ratio with none real, which is a result worth recording."},
		Spec: rulespec.Spec{
			Needs:  rulespec.Description,
			Demand: "Every description needs a ratio such as `Triage: 16 real of 66`, or `Triage: none` outside an audit.",
		},
		check: checkTriageRatio,
	}
}

func checkTriageRatio(p *pull, r *report) {
	sweep := p.labelled("sweep") || p.labelled("audit") || sweepWord().MatchString(otherSweep().ReplaceAllString(p.Title, " "))
	ratios := prose.Ratios(p.Title+"\n\n"+p.prose().Plain, sweep)
	for _, ratio := range ratios {
		r.hit()
		judgeRatio(r, ratio)
	}
	switch {
	case len(ratios) > 0:
	case sweep:
		r.block("missing", Finding{
			Message: "This is an audit, by its title or label, and it does not say how many of its hits were real.",
			Fix: "Add a line such as `Triage: 16 real of 66` to the description. If it is none, " +
				"take the word \"sweep\" out of the title, and remove any `sweep` or `audit` label.",
		})
	case p.requires(r.Rule) && !triageNone().MatchString(p.prose().Plain):
		r.block("required", Finding{
			Message: "The description has no triage ratio.",
			Fix:     "Add `Triage: none`, or after a search for defects a line such as `Triage: 16 real of 66`.",
		})
	}
}

func judgeRatio(r *report, c prose.Ratio) {
	counts := fmt.Sprintf("%d real of %d", c.Real, c.Triaged)
	share := 100 * float64(c.Real) / float64(max(c.Triaged, 1))
	if c.OfFalse {
		share = 100 - share
	}
	switch {
	case c.Real > c.Triaged:
		r.block(counts, Finding{
			Message: fmt.Sprintf("The ratio has more real findings (%d) than triaged hits (%d).", c.Real, c.Triaged),
			Fix:     "Count again, and write `Triage: REAL real of TRIAGED`.",
		})
	case c.Real == c.Triaged && c.Triaged >= allRealFrom:
		r.block(counts, Finding{
			Message: fmt.Sprintf("All %d hits are called real, which suggests that they were not triaged.", c.Triaged),
			Fix: "Read each hit, undo the changes for those that are no defect, and give the new ratio. " +
				"If every one is real, show why, and ask a maintainer to waive this.",
		})
	case c.HasPercent && c.Triaged > 0 && math.Abs(c.Percent-share) > 1+1e-9:
		r.block(fmt.Sprint(counts, " ", c.Percent), Finding{
			Message: fmt.Sprintf("With %s the share is %.1f%%, not %g%%.", counts, share, c.Percent),
			Fix:     fmt.Sprintf("Write %.0f%%, or correct the counts.", share),
		})
	case c.Real == 0:
		r.note(counts, Finding{
			Message: fmt.Sprintf("The audit found nothing real in %s. That is a result.", count(c.Triaged, "hit")),
			Fix:     "Say so under `do_not_relearn` in the policy, so that nobody runs this audit again.",
		})
	}
}
