package rules

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
)

func serialBranches() Rule {
	return Rule{
		ID:      rulespec.SerialBranches,
		Summary: "Keep the branch up to date with its base, and let an older pull request land before changing the same files.",
		Blocks: []string{
			"A conflict with the base.",
			"Where wiggum itself [merges](merging.md): CI that is too old by `merge.fresh`, a base whose own pull request has landed or closed, " +
				"another merge under way, or a merge that GitHub refuses.",
		},
		Notes: []string{
			"Old CI or such a base, where wiggum does not merge.",
			"Files that one of the five latest older open pull requests also changes. Lock and generated files do not count.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.OlderPulls,
			Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Remove the cause as the fix says.", Cost: "A few minutes of your time, once."},
					Alternative: rulespec.Option{Action: "To let it pass all the same, " + waive + ".", Cost: "The next pull request may meet the same."},
					Why:         "The change itself has passed.",
				}
			},
		},
		check: checkSerialBranches,
	}
}

func checkSerialBranches(p *pull, r *report) {
	reportBase(p, r)
	// The rest only ever notes, so what it cannot see holds nothing up.
	if p.Older.Sight != Seen {
		r.skip(cmp.Or(p.Older.Why, "the other open pull requests could not be read"))
		return
	}
	changed := changedPaths(p.Files.Value)
	for _, older := range p.Older.Value {
		r.hit()
		var shared []string
		for _, file := range older.Paths {
			if changed[file] && !source.IsLock(file) && !p.paths.IsGenerated(file) {
				shared = append(shared, file)
			}
		}
		if len(shared) > 0 {
			r.note(strconv.Itoa(older.Number), Finding{
				Path:    shared[0],
				Message: fmt.Sprintf("The older pull request #%d also changes %s.", older.Number, codeList(shared)),
				Fix:     fmt.Sprintf("Let #%d land first, then bring this branch up to date.", older.Number),
			})
		}
	}
}
