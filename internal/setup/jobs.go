package setup

import (
	"slices"
	"strings"
	"unicode"

	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules"
)

// job is a job of CI, as a policy sees it.
type job struct {
	file workflow.File
	id   string
	// names match its checks. There are none if those cannot be told from other jobs'.
	names []string
	// tests is set if it goes red when tests fail.
	tests bool
	// onEachPull is set if it must pass on each pull request that touches paths, or with none on each.
	onEachPull bool
	paths      []string
	// skips is set if it can show on a pull request as skipped.
	skips bool
	// onBranch is how sure it is to run on a push to the default branch, path filters aside.
	onBranch workflow.Chance
}

func (j job) definition() workflow.Job { return j.file.Jobs[j.id] }

func (j job) label() string { return j.definition().SkippedName(j.id) }

// isNamedBy reports whether a name or a glob of a policy stands for some of the job's checks.
func (j job) isNamedBy(name string) bool {
	own := append(j.definition().LegGlobs(j.id), j.definition().CheckGlob(j.id))
	return slices.ContainsFunc(own, func(own string) bool {
		return glob.MatchName(name, own) || (isTelling(own) && glob.MatchName(own, name))
	})
}

// isTelling reports whether a glob has a word of its own.
func isTelling(name string) bool { return strings.ContainsFunc(name, unicode.IsLetter) }

// someBranch stands for the branch of any pull request: only a filter that takes every branch takes it.
const someBranch = "any/pull-request"

// jobs lists the jobs of CI.
func (w workflows) jobs() []job {
	var jobs []job
	for _, f := range w.ci() {
		paths, starts := w.startsOnEachPull(f)
		onPull, onBranch := w.chancesOnPull(f), map[string]workflow.Chance{}
		if _, ok := f.Starts(w.on(workflow.Push)); ok {
			onBranch = f.Chances(w.on(workflow.Push))
		}
		for _, id := range f.JobIDs() {
			chance, shows := onPull[id]
			j := job{file: f, id: id, tests: w.all.FailsWithTests(f, id), paths: paths, onBranch: onBranch[id], skips: shows && chance != workflow.Always}
			j.onEachPull = starts && !j.skips && w.calledWorkflowRuns(j, workflow.PullRequest) == workflow.Always
			j.onBranch = min(j.onBranch, w.calledWorkflowRuns(j, workflow.Push))
			if mayFail, _ := j.definition().ContinueOnError.Truth(); mayFail {
				j.onEachPull, j.onBranch = false, workflow.Never
			}
			jobs = append(jobs, j)
		}
	}
	for i := range jobs {
		jobs[i].names = namesAmong(jobs, i)
	}
	return jobs
}

// startsOnEachPull reports whether each commit of a pull request that touches one of some paths starts the workflow.
func (w workflows) startsOnEachPull(f workflow.File) (paths []string, starts bool) {
	for _, event := range []string{workflow.PullRequest, workflow.PullRequestTarget} {
		if filter, ok := f.Starts(w.on(event)); ok {
			return policyPaths(filter)
		}
	}
	// A push is filtered by its own files, not by the pull request's.
	filter, ok := f.Starts(workflow.Occasion{Event: workflow.Push, Branch: someBranch})
	return nil, ok && len(filter.Paths)+len(filter.PathsIgnore) == 0
}

// policyPaths spells a path filter as a policy's globs, and reports whether they mean the same there.
func policyPaths(filter workflow.Filter) (paths []string, same bool) {
	paths = slices.Clone(filter.Paths)
	if len(filter.PathsIgnore) > 0 {
		paths = []string{"**"}
	}
	for _, path := range filter.PathsIgnore {
		if taken, negated := strings.CutPrefix(path, "!"); negated {
			paths = append(paths, taken)
		} else {
			paths = append(paths, "!"+path)
		}
	}
	return paths, !slices.ContainsFunc(paths, func(path string) bool {
		path = strings.TrimPrefix(path, "!")
		// A policy takes these for a folder or for the top, and to GitHub they match nothing.
		forgiven := strings.HasSuffix(path, "/") || strings.HasPrefix(path, "/") || strings.HasPrefix(path, "./")
		return path == "" || forgiven || strings.ContainsAny(path, "?+{") || glob.Check(path) != nil
	})
}

// chancesOnPull gives each job's least chance over the events that put it on a pull request's head.
func (w workflows) chancesOnPull(f workflow.File) map[string]workflow.Chance {
	least := map[string]workflow.Chance{}
	for _, o := range []workflow.Occasion{w.on(workflow.PullRequest), w.on(workflow.PullRequestTarget), {Event: workflow.Push, Repo: w.repo, Branch: someBranch}} {
		if !listens(f, o.Event) || !f.On[o.Event].TakesBranch(o.Branch) {
			continue
		}
		for id, chance := range f.Chances(o) {
			if known, ok := least[id]; !ok || chance < known {
				least[id] = chance
			}
		}
	}
	return least
}

// calledWorkflowRuns is the best chance among the jobs of the workflow that a job calls. One in another repository is trusted.
func (w workflows) calledWorkflowRuns(j job, event string) workflow.Chance {
	called, ok := w.all.Called(j.definition())
	if !ok {
		return workflow.Always
	}
	best := workflow.Never
	for _, chance := range called.Chances(w.on(event)) {
		best = max(best, chance)
	}
	return best
}

// namesAmong prefers one glob, which outlives changes to a matrix, unless that would take in a job that may be skipped.
func namesAmong(jobs []job, i int) []string {
	j := jobs[i]
	if name := j.definition().CheckGlob(j.id); isTelling(name) && (!strings.Contains(name, "*") || !j.onEachPull || !takesSkipped(jobs, name)) {
		return []string{name}
	}
	return j.definition().LegGlobs(j.id)
}

func takesSkipped(jobs []job, name string) bool {
	return slices.ContainsFunc(jobs, func(other job) bool { return other.skips && glob.MatchName(name, other.label()) })
}

// checkNames sorts a repository's jobs by what a policy can safely ask of them.
type checkNames struct {
	Required []rules.RequiredCheck
	Gate     []string
	// Sometimes holds the tests that a pull request may have, and that cannot be required.
	Sometimes []string
	// GateTested is set if a test is in the gate.
	GateTested bool
}

func namesOf(jobs []job) checkNames {
	var names checkNames
	for _, j := range jobs {
		// A required check that is skipped blocks, so a name is only as sure as the least sure job that has it.
		required := j.onEachPull && len(j.names) > 0 && !slices.ContainsFunc(j.names, func(name string) bool { return takesSkipped(jobs, name) })
		if required {
			for _, name := range j.names {
				names.require(rules.RequiredCheck{Name: name, Paths: j.paths})
			}
		} else if j.tests && (j.skips || j.onEachPull) {
			names.Sometimes = appendNew(names.Sometimes, j.label())
		}
		if j.belongsInGate(required) {
			names.GateTested = names.GateTested || j.tests
			for _, name := range j.names {
				names.Gate = appendNew(names.Gate, name)
			}
		}
	}
	return names
}

func (n *checkNames) require(check rules.RequiredCheck) {
	if !slices.ContainsFunc(n.Required, func(known rules.RequiredCheck) bool {
		return known.Name == check.Name && (len(known.Paths) == 0 || slices.Equal(known.Paths, check.Paths))
	}) {
		n.Required = append(n.Required, check)
	}
}

// belongsInGate takes a test even behind a filter, since the gate goes by a check's latest result.
// A job that tests on its way to a deployment is no test of the branch.
func (j job) belongsInGate(required bool) bool {
	if len(j.names) == 0 || j.onBranch < workflow.AsOthersSay {
		return false
	}
	if j.tests {
		namedForTests := workflow.Job{Unit: j.definition().Unit}.RunsTests(j.id)
		return namedForTests || required || listens(j.file, workflow.PullRequest)
	}
	onPush := j.file.On[workflow.Push]
	return required && j.onBranch == workflow.Always && len(onPush.Paths)+len(onPush.PathsIgnore) == 0
}

// testsOnBranch names the tests that belong in the gate.
func testsOnBranch(jobs []job) []string {
	var names []string
	for _, j := range jobs {
		if j.tests && j.belongsInGate(j.onEachPull) {
			for _, name := range j.names {
				names = appendNew(names, name)
			}
		}
	}
	return names
}

// mayTest is false only of a name or a glob that stands for jobs of which none tests. Nothing tells what another service's check does.
func (w workflows) mayTest(name string) bool {
	isJob := false
	for _, f := range w.all {
		for _, id := range f.JobIDs() {
			if (job{file: f, id: id}).isNamedBy(name) {
				if isJob = true; w.all.FailsWithTests(f, id) {
					return true
				}
			}
		}
	}
	return !isJob
}
