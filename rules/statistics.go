package rules

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules/internal/fisher"
)

func statistics() Rule {
	return Rule{
		ID:      "statistics",
		Summary: "When you claim to fix a flaky test, give failure counts that luck cannot explain: `Before: 6/30`, `After: 0/30`.",
		Blocks: []string{
			"A title that claims to fix a flaky test, with counts (`4/30 → 1/30`, `4-in-30 to 1-in-30`, or `Before: 4/30` " +
				"and `After: 1/30`) that got worse, that cannot be true, or whose two-sided Fisher p is 0.05 or more.",
		},
		Notes: []string{"Such a claim with no counts."},
		Spec:  rulespec.Spec{Needs: rulespec.Description},
		check: checkStatistics,
	}
}

const (
	flakyWord = `(?:flak(?:e|es|y|ey|iness|ing)|intermittent(?:ly)?)`
	cureWord  = `(?:fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|eliminat(?:e[sd]?|ing)|stabili[sz](?:e[sd]?|ing)|cure[sd]?|repair(?:s|ed)?|` +
		`address(?:e[sd])?|solve[sd]?|reduce[sd]?|prevent(?:s|ed)?|stop(?:s|ped)?|no longer|less)`
)

var (
	flakyClaim = pattern(`(?i)\bde-?flak|\bunflak|\b` + cureWord + `\b.*\b` + flakyWord + `\b|\b` + flakyWord + `\b.*\b` + cureWord + `\b` +
		`|\bremove[sd]? (the )?flakiness`)
	disclaimer = pattern(`(?i)(\bnot|n['’]t|\bcannot|\bno|\bwithout|\bnever) (\w+ ){0,2}(fix|resolv|solv|cur[ei])|^\W*revert\b`)
	// otherFlake matches uses of the words that are not about tests.
	otherFlake = pattern(`(?i)\bnix flakes?\b|\bflakes?\.(nix|lock)\b|\bflake[- ](8|inputs?|outputs?)\b`)
	aboutTests = pattern(`(?i)flak|test|\b(specs?|ci|e2e)\b`)
)

func claimsFlakyFix(title string) bool {
	title = otherFlake().ReplaceAllString(strings.ReplaceAll(title, "_", " "), "")
	return flakyClaim().MatchString(title) && aboutTests().MatchString(title) && !disclaimer().MatchString(title)
}

func checkStatistics(p *pull, r *report) {
	if !claimsFlakyFix(p.Title) {
		return
	}
	trials := prose.Trials(p.Title + "\n" + p.prose().Plain)
	if len(trials) == 0 {
		r.hit()
		r.note("no counts", Finding{
			Message: "The title claims to fix a flaky test, and no failure counts show it.",
			Fix:     "Run the test many times with and without the change, and give the failures in the description, as plain text: `Before: 6/30`, `After: 0/30`.",
		})
	}
	judged := map[prose.Trial]bool{}
	for _, t := range trials {
		r.hit()
		if judged[t] {
			continue
		}
		judged[t] = true
		if finding, doubtful := doubt(t); doubtful {
			r.block(t.String(), finding)
		}
	}
}

func doubt(t prose.Trial) (Finding, bool) {
	const retitle = "change the title so that it claims no fix."
	if !t.Before.Possible() || !t.After.Possible() {
		return Finding{
			Message: fmt.Sprintf("The counts `%s` cannot be true: each side needs from 1 to %d runs, and no more failures than runs.", t, prose.MaxRuns),
			Fix:     "Give failures out of runs, as in `Before: 6/30` and `After: 0/30`.",
		}, true
	}
	p := fisher.P(t)
	if t.After.Rate() > t.Before.Rate() {
		return Finding{
			Message: fmt.Sprintf("The failures got worse, `%s` (Fisher p = %.3f).", t, p),
			Fix:     "Find the cause and count again, or " + retitle + " If these count passes, give the failures instead.",
		}, true
	}
	if p < fisher.Significance {
		return Finding{}, false
	}
	fix := "No number of runs would show a fix at these rates. Make the test fail without the change and count again, or "
	if runs, found := fisher.RunsNeeded(t); found {
		fix = fmt.Sprintf("At these rates it takes about %d runs on each side to show a fix. Run that many and give the counts, or ", runs)
	}
	return Finding{
		Message: fmt.Sprintf("The failures `%s` could be luck: Fisher p = %.3f, and a fix needs less than %.2f.", t, p, fisher.Significance),
		Fix:     fix + retitle,
	}, true
}
