package worth

import (
	"fmt"
	"maps"
	"slices"

	"github.com/wiggum/wiggum/health"
)

const (
	// fewWaivers is how many it takes before they say more of the rule than of the pull requests.
	fewWaivers = 3
	// enoughMerges is how many merges a step rests on. Of so many, one may have overruled a verdict.
	enoughMerges = 20
)

// NoisyRule is a rule that is mostly waived, with the line of the policy that would quiet it.
type NoisyRule struct {
	Rule    string `json:"rule"`
	Blocked int    `json:"blocked"`
	Waived  int    `json:"waived"`
	Policy  string `json:"policy"`
}

func (n NoisyRule) String() string {
	return fmt.Sprintf("`%s` was waived on %d of the %d pull requests that it blocked. To make it a note: `%s`", n.Rule, n.Waived, n.Blocked, n.Policy)
}

func noisyRules(counts map[string]RuleCount) []NoisyRule {
	noisy := []NoisyRule{}
	for _, rule := range slices.Sorted(maps.Keys(counts)) {
		if count := counts[rule]; count.Waived >= fewWaivers && count.Waived*2 > count.Blocked {
			noisy = append(noisy, NoisyRule{rule, count.Blocked, count.Waived, fmt.Sprintf("rules: {%s: {level: note}}", rule)})
		}
	}
	return noisy
}

// Step is where a repository stands on the path from observing, through enforcing, to merging unread.
type Step struct {
	Stage string `json:"stage"` // observe, enforce or merge
	// Earned is whether the record supports going on to the next stage.
	Earned bool   `json:"earned"`
	Advice string `json:"advice"`
}

// NextStep says whether a repository's record has earned the next stage.
func NextStep(policy health.Policy, pulls []Pull) Step {
	switch {
	case policy.Observe:
		return towardsEnforcing(pulls)
	case !policy.AutoMerge:
		return towardsMerging(policy, pulls)
	}
	return Step{Stage: "merge", Advice: "wiggum merges your agents' work on PROCEED. There is no further step."}
}

func towardsEnforcing(pulls []Pull) Step {
	merged, overruled := 0, 0
	for _, pull := range pulls {
		merged, overruled = merged+one(pull.Merged), overruled+one(pull.overruled())
	}
	step := Step{Stage: "observe"}
	switch {
	case merged < enoughMerges:
		step.Advice = fmt.Sprintf("Keep observing: enforcing is earned after %d merges, and there have been %d.", enoughMerges, merged)
	case overruled*enoughMerges > merged:
		step.Advice = fmt.Sprintf("Keep observing: %d of %d merges went against a finding, and enforcing is earned at one in %d. Tune the rules that were not cured.", overruled, merged, enoughMerges)
	default:
		step.Earned = true
		step.Advice = fmt.Sprintf("Enforcing is earned: %d of %d merges went against a finding. Set `mode: enforce`, make the `wiggum` check required, and run `wiggum doctor`.", overruled, merged)
	}
	return step
}

func towardsMerging(policy health.Policy, pulls []Pull) Step {
	proceeded, reverted := 0, 0
	for _, pull := range pulls {
		if pull.Component != "" && pull.Merged && pull.Proceeded {
			proceeded, reverted = proceeded+1, reverted+one(pull.Reverted)
		}
	}
	step := Step{Stage: "enforce"}
	switch {
	case proceeded < enoughMerges:
		step.Advice = fmt.Sprintf("Keep enforcing: merging unread is earned after %d of your agents' pull requests have merged on PROCEED, and %d have.", enoughMerges, proceeded)
	case reverted*enoughMerges > proceeded:
		step.Advice = fmt.Sprintf("Keep enforcing: %d of %d merges on PROCEED were reverted, and merging unread is earned at one in %d. Add the tests that would have caught them.", reverted, proceeded, enoughMerges)
	case len(policy.Gate.Checks) == 0:
		step.Advice = "The record is good enough to merge unread, but nothing would stop merges onto a broken default branch. Name your tests in `gate.checks` first."
	default:
		step.Earned = true
		step.Advice = fmt.Sprintf("Merging unread is earned: of %d merges on PROCEED, %d had to be reverted. Set `merge: {auto: true}`, and run `wiggum doctor`.", proceeded, reverted)
	}
	return step
}
