package collect

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// actionsApp is the app that workflow jobs are check runs of.
const actionsApp = "github-actions"

// Checks is what GitHub shows of CI on one commit, newest first, wiggum's own part included.
type Checks struct {
	Runs      []github.Run
	CheckRuns []github.CheckRun
	Statuses  []github.Status
}

// isAgentRun reports whether GitHub ran something of its own that is no CI: an agent's session, a review, Dependabot.
func isAgentRun(run github.Run) bool {
	return run.Event == "dynamic" && !strings.Contains(strings.ToLower(run.Path+" "+run.Name), "codeql")
}

func (h Checks) withoutAgents() Checks {
	for _, run := range lists.Keep(h.Runs, isAgentRun) {
		h.CheckRuns = lists.Keep(h.CheckRuns, func(c github.CheckRun) bool { return c.Suite.ID != run.SuiteID })
	}
	h.Runs = lists.Keep(h.Runs, func(run github.Run) bool { return !isAgentRun(run) })
	return h
}

// CheckRunsDigest changes when a check run does, other than one of wiggum's.
func (h Checks) CheckRunsDigest(own []state.Job) string {
	var parts []string
	for _, run := range h.CheckRuns {
		if run.Name != state.CheckName && !slices.ContainsFunc(own, func(job state.Job) bool { return job.Name == run.Name }) {
			parts = append(parts, fmt.Sprint(run.ID, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	slices.Sort(parts)
	return state.Digest(parts...)
}

// StatusesDigest changes when a status is posted, other than wiggum's.
func (h Checks) StatusesDigest() string {
	var parts []string
	for _, status := range h.Statuses {
		if status.Context != state.CheckName {
			parts = append(parts, fmt.Sprint(status.ID))
		}
	}
	return state.Digest(parts...)
}

// latestStatusesDigest goes by what both APIs tell: the latest status of each name, with no id.
func (h Checks) latestStatusesDigest() string {
	latest := map[string]string{}
	for _, status := range slices.Backward(h.Statuses) {
		latest[strings.ToLower(status.Context)] = fmt.Sprint(status.Context, " ", status.State, " ", status.CreatedAt.Unix())
	}
	delete(latest, state.CheckName)
	return state.Digest(slices.Sorted(maps.Values(latest))...)
}

// hasResult reports whether any check but wiggum's has ended.
func (h Checks) hasResult() bool {
	ours := func(c github.CheckRun) bool {
		return c.Name == state.CheckName || slices.ContainsFunc(h.Runs, func(run github.Run) bool { return run.SuiteID == c.Suite.ID && namedForWiggum(run.Path) })
	}
	return slices.ContainsFunc(h.CheckRuns, func(c github.CheckRun) bool { return c.Status == "completed" && !ours(c) }) ||
		slices.ContainsFunc(h.Statuses, func(s github.Status) bool { return s.State != state.Pending && s.Context != state.CheckName })
}

// digest changes when anything does that a verdict rests on.
func (h Checks) digest(own ownJobs) string {
	h = h.withoutAgents()
	parts := []string{h.CheckRunsDigest(own), h.latestStatusesDigest()}
	for _, run := range h.Runs {
		if !own.inWorkflow(run.Path) {
			parts = append(parts, fmt.Sprint(run.ID, " ", run.Attempt, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	return state.Digest(parts...)
}

func conclusionOf(status, conclusion string) rules.Conclusion {
	if status != "completed" {
		return rules.Unfinished
	}
	return rules.Conclusion(conclusion)
}

func statusConclusion(state string) rules.Conclusion {
	switch state {
	case "pending":
		return rules.Unfinished
	case "success":
		return rules.Success
	}
	return rules.Failure
}

// SameCI reports whether two readings of a head agree on all that a verdict rests on.
func SameCI(then, now Checks, own []state.Job) bool {
	own = slices.Concat(own, now.jobsNamedWiggum())
	return then.digest(own) == now.digest(own)
}

// latestStatuses keeps the newest of each name.
func (h Checks) latestStatuses() []github.Status {
	var latest []github.Status
	seen := map[string]bool{}
	for _, status := range h.Statuses {
		if !seen[status.Context] {
			latest, seen[status.Context] = append(latest, status), true
		}
	}
	return latest
}

// IsBusy reports whether a check that counts is unfinished.
func (h Checks) IsBusy(own []state.Job, options rules.Options) bool {
	counts := func(name string) bool {
		return name != state.CheckName && !options.Ignores(name) && !slices.ContainsFunc(own, func(job state.Job) bool { return job.Name == name })
	}
	return slices.ContainsFunc(h.CheckRuns, func(c github.CheckRun) bool { return c.Status != "completed" && counts(c.Name) }) ||
		slices.ContainsFunc(h.latestStatuses(), func(s github.Status) bool { return s.State == state.Pending && counts(s.Context) })
}
