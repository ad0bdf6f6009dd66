package rules

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func serialBranches() Rule {
	return Rule{
		ID:      "serial-branches",
		Summary: "Let an older pull request land before changing the same files.",
		Notes:   []string{"Files that one of the five latest older open pull requests also changes. Lock and generated files do not count."},
		Spec:    rulespec.Spec{Needs: rulespec.OlderPulls},
		check:   checkSerialBranches,
	}
}

func checkSerialBranches(p *pull, r *report) {
	// This rule only ever notes, so what it cannot see holds nothing up.
	if p.Older.Sight != Seen {
		r.skip(cmp.Or(p.Older.Why, "the other open pull requests could not be read"))
		return
	}
	changed := map[string]bool{}
	for _, file := range p.Files.Value {
		changed[file.Path], changed[file.basePath()] = true, true
	}
	for _, older := range p.Older.Value {
		r.hit()
		var shared []string
		for _, file := range older.Paths {
			if changed[file] && !isLock(file) && !p.options.Paths.isGenerated(file) {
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
