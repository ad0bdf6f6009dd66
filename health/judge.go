// Package health turns findings into a verdict, and outcomes into the state of each component's
// circuit breaker. It does no I/O and reads no clock.
package health

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// judgement is one pass of Judge over a pull request.
type judgement struct {
	facts  rules.Facts
	policy Policy
	state  State
	now    time.Time

	component string
	memory    Memory
	results   []rules.Result
}

// Judge gives the verdict on a pull request, and what must be remembered of it. Judging again with
// those changes applied gives the same verdict and changes nothing more.
func Judge(facts rules.Facts, policy Policy, state State, now time.Time) (Result, Changes) {
	policy = policy.guardingMerge(facts)
	j := &judgement{facts: facts, policy: policy, state: state, now: now, memory: state.Memory}
	component, owned := policy.Component(state.Memory.Component)
	if !owned {
		component, _ = policy.Component(policy.Owner(facts))
	}
	j.component = component.Name
	j.facts.ByMaintainer = facts.ByMaintainer && j.component == ""
	j.recall()
	j.dropWithdrawnApprovals()

	options := policy.Rules
	options.Surface = component.Surface
	for _, result := range rules.Run(j.facts, options, now) {
		j.add(result)
	}
	j.addFailedCommands()
	j.holdBrokenPolicy()
	threat := j.assessThreat()
	loop := j.measureLoop()
	loopResult, rows := loop.result(policy.Verdicts, j.facts)
	j.add(loopResult)
	exempt := hasLabel(facts.Labels, RepairLabel) && len(j.blocking(rulespec.Checks)) == 0
	j.add(gateResult(facts.Gate, policy, exempt))
	j.add(amygdalaResult(state, j.component, threat, facts.TreeSHA))
	j.holdRejected()

	result := assemble(j.results, loop, rows)
	j.describe(&result)
	changes := Changes{Threat: threat}
	changes.Outcome, changes.Counted = j.grade(result)
	j.timeAuthor(result)
	j.handOverDisputes(&result)
	j.escalateRejection(&result)
	j.planWake(&result, component.Wake)
	j.remember(result)
	changes.Memory = j.memory
	return result, changes
}

// guardingMerge keeps a policy that quiets the notes of serial-branches from making wiggum's own merge unsafe.
func (p Policy) guardingMerge(facts rules.Facts) Policy {
	if facts.BaseBranch != nil && facts.BaseBranch.Merging != nil {
		p.Rules.Levels = maps.Clone(p.Rules.Levels)
		delete(p.Rules.Levels, rulespec.SerialBranches)
	}
	return p
}

// recall adds to the facts what only the memory knows.
func (j *judgement) recall() {
	if j.memory.Head != j.facts.HeadSHA {
		j.memory.Head, j.memory.HeadSeen, j.memory.Verdict = j.facts.HeadSHA, j.now, ""
		j.memory.Asked = time.Time{}
	}
	if j.facts.CI.Sight != rules.Seen {
		return
	}
	ci := &j.facts.CI.Value
	if ci.HeadSeen.IsZero() || j.memory.HeadSeen.Before(ci.HeadSeen) {
		ci.HeadSeen = j.memory.HeadSeen
	}
	j.recallFailures(ci)
	j.memory.Iterations = j.facts.Iterations
}

// recallFailures adds the failures whose runs have been deleted. One on another tree is kept
// aside until it is known whether that had the same code.
func (j *judgement) recallFailures(ci *rules.CI) {
	const mostAside = 100
	var vanished, aside []rules.Check
	for _, failure := range j.memory.Failures {
		failure.Reworded = failure.Reworded || j.memory.Tree != j.facts.TreeSHA
		// That of a job is no failure once its run is cancelled.
		shown := slices.ContainsFunc(ci.Checks, func(c rules.Check) bool {
			return c.ID == failure.ID && c.Name == failure.Name && (c.Conclusion.Failed() || c.RunID != 0 && c.Conclusion == rules.Cancelled)
		})
		switch same, compared := ci.SameCode[failure.SHA]; {
		case shown:
		case !failure.Reworded || same:
			vanished = append(vanished, failure)
		case !compared:
			aside = append(aside, failure)
		}
	}
	ci.Checks = slices.Concat(vanished, ci.Checks) // What has vanished came before whatever is left.
	failed := slices.DeleteFunc(slices.Clone(ci.Checks), func(c rules.Check) bool { return !c.Conclusion.Failed() })
	j.memory.Tree, j.memory.Failures = j.facts.TreeSHA, slices.Concat(aside[max(0, len(aside)-mostAside):], failed)
}

// add takes in a rule's result, with the policy's level and the waivers applied.
func (j *judgement) add(result rules.Result) {
	result = levelled(result, j.policy)
	for i, finding := range result.Findings {
		if (j.memory.waives(finding.ID) || j.memory.approves(finding)) && finding.Level == rules.Block {
			result.Findings[i].Level = rules.Waived
		}
	}
	j.results = append(j.results, result)
}

func levelled(result rules.Result, policy Policy) rules.Result {
	switch policy.Rules.Levels[result.Rule] {
	case rules.Off:
		return rules.Result{Rule: result.Rule, Skipped: "it is off in the policy"}
	case rules.Note:
		for i := range result.Findings {
			result.Findings[i].Level = rules.Note
		}
	}
	return result
}

func (j *judgement) result(rule string) *rules.Result {
	return &j.results[slices.IndexFunc(j.results, func(r rules.Result) bool { return r.Rule == rule })]
}

func (j *judgement) blocking(rule string) []rules.Finding { return blocking(j.result(rule).Findings) }

func blocking(findings []rules.Finding) []rules.Finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f rules.Finding) bool { return f.Level != rules.Block })
}

// holdBrokenPolicy keeps everything from PROCEED while the policy cannot be read. Only its repair
// can be waived.
func (j *judgement) holdBrokenPolicy() {
	if j.policy.Broken == "" {
		return
	}
	finding := newFinding(rulespec.Policy, "broken"+j.facts.TreeSHA, rules.Finding{
		Message: "The policy on the default branch cannot be read: " + rules.Code(j.policy.Broken),
		Fix:     "Open a pull request that changes only the policy, to a valid one (`wiggum validate` tells), and have a maintainer waive `policy` there.",
		Next:    rules.Human, Unknown: true, Blameless: true,
	})
	result := j.result(rulespec.Policy)
	if RepairsPolicy(j.facts) {
		if slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.Level != rules.Note }) {
			return // The rule has already sent it to a person.
		}
		if j.memory.waives(finding.ID) || j.memory.approves(finding) {
			finding.Level = rules.Waived
		}
	}
	result.Findings = append(result.Findings, finding)
}

// RepairsPolicy reports whether a change touches nothing but the policy, and leaves it valid.
func RepairsPolicy(facts rules.Facts) bool {
	isPolicy := func(path string) bool { return policyfile.Is(path) || policyfile.IsNear(path) }
	other := func(f rules.File) bool { return !isPolicy(f.Path) || !isPolicy(cmp.Or(f.OldPath, f.Path)) }
	files := facts.Files
	return files.Sight == rules.Seen && len(files.Value) > 0 && !slices.ContainsFunc(files.Value, other) && len(facts.PolicyProblems) == 0
}

// newFinding completes a finding of one of Judge's own rules. It blocks unless it says otherwise.
func newFinding(rule, content string, finding rules.Finding) rules.Finding {
	finding.ID, finding.Rule = rules.FindingID(rule, finding.Path, content), rule
	finding.Level = cmp.Or(finding.Level, rules.Block)
	return finding
}

// assessThreat returns the component's threat level after this pull request.
func (j *judgement) assessThreat() Threat {
	threat := j.state.Amygdala.Breaker(j.component).Threat
	if !j.keepsScore() || j.state.Unreadable != "" {
		return threat
	}
	spikes := map[string]Threat{}
	maps.Copy(spikes, j.memory.Spikes)
	for _, id := range slices.Sorted(maps.Keys(spikes)) {
		if j.memory.waives(id) {
			threat = max(threat-spikes[id], 0)
			delete(spikes, id)
		}
	}
	if j.memory.Spikes = spikes; j.isHistory() {
		return threat
	}
	found := j.blocking(rulespec.Reflex)
	for _, finding := range found {
		if _, spiked := spikes[finding.ID]; !spiked && isVeto(finding) {
			spikes[finding.ID] = threat.Spike() - threat
			threat = threat.Spike()
		}
	}
	if result := j.result(rulespec.Reflex); len(found) == 0 && !result.Partial && result.Skipped == "" && j.memory.Scanned != j.facts.HeadSHA {
		threat = threat.Decay()
	}
	j.memory.Scanned = j.facts.HeadSHA
	return threat
}

// keepsScore reports whether this judgement may touch a component's record.
func (j *judgement) keepsScore() bool { return j.component != "" && j.policy.Broken == "" }

// isHistory reports whether the pull request has ended, and been graded for it.
func (j *judgement) isHistory() bool {
	return j.facts.Closed != nil && !j.memory.Ended.IsZero() && j.memory.Ended.Equal(j.facts.Closed.At)
}

func isVeto(f rules.Finding) bool {
	return f.Rule == rulespec.Reflex && f.Level == rules.Block && !f.Unknown
}

// describe fills in what the result says of the pull request itself.
func (j *judgement) describe(result *Result) {
	result.HeadSHA, result.Component, result.Observing = j.facts.HeadSHA, j.component, j.policy.Observe
	for _, file := range j.facts.Files.Value {
		result.FilesChecked = append(result.FilesChecked, file.Path)
	}
	if j.component != "" && j.state.Unreadable == "" {
		result.ComponentStatus = j.state.Amygdala.Breaker(j.component).Status
		if result.ComponentStatus == Active && j.state.Amygdala.System == SystemPaused {
			result.ComponentStatus = SystemPaused
		}
	}
	result.Escalation = escalate(*result)
}

func (j *judgement) remember(result Result) {
	if j.keepsScore() {
		j.memory.Component = j.component
	}
	// Once it has ended, only a head that was never judged can have anything new to answer for.
	if j.facts.Closed == nil || j.memory.Verdict == "" && j.memory.Ended.IsZero() {
		j.memory.Blocked = withBlockers(j.memory.Blocked, result.Findings)
	}
	if j.facts.Closed == nil {
		j.memory.Verdict, j.memory.Ended = result.Verdict, time.Time{}
	} else if j.policy.Broken == "" {
		j.memory.Ended = j.facts.Closed.At
	}
	j.memory.Waivers = maps.Clone(j.memory.Waivers)
	for id, waiver := range j.memory.Waivers {
		isHold := strings.HasPrefix(id, rulespec.Gate+"-") || strings.HasPrefix(id, rulespec.Amygdala+"-")
		if isHold && !slices.ContainsFunc(result.Findings, func(f rules.Finding) bool { return f.ID == id }) {
			waiver.Lapsed = true
			j.memory.Waivers[id] = waiver
		}
	}
	published := map[string]Sighting{}
	for _, finding := range blocking(result.Findings) {
		since := j.now
		if earlier, ok := j.memory.Published[finding.ID]; ok {
			since = earlier.Time
		}
		published[finding.ID] = Sighting{Rule: finding.Rule, Next: finding.Next, Time: since}
	}
	j.memory.Published = published
}

func withBlockers(blocked []string, findings []rules.Finding) []string {
	blocked = slices.Clone(blocked)
	for _, finding := range blocking(findings) {
		if finding.Next != rules.Wait {
			blocked = appendNew(blocked, finding.Rule)
		}
	}
	slices.Sort(blocked)
	return blocked
}
