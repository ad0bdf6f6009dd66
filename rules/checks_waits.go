package rules

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/glob"
)

const (
	// patience is how long a check may stay absent before a person is asked.
	patience = 30 * time.Minute
	// longestRun is how long one may stay unfinished. It is GitHub's own limit on a job.
	longestRun = 6 * time.Hour
	// dynamicEvent starts the workflows that have no file, such as CodeQL's default setup.
	dynamicEvent = "dynamic"
)

func waitFor(message, fix string) Finding {
	return Finding{Message: message, Fix: fix, Next: Wait, Blameless: true}
}

// unfinished is a check that is under way, or a run that is between jobs.
type unfinished struct {
	name string
	// group is the workflow of a job, and otherwise the name again.
	group   string
	started time.Time
	// heard is set for the repository's own workflows, whose end can start wiggum's.
	heard bool
}

func unfinishedWork(p *pull, ci CI, latest []Check) []unfinished {
	var work []unfinished
	for _, check := range latest {
		if check.Conclusion == Unfinished {
			work = append(work, unfinished{check.Name, cmp.Or(ci.runOf(check).Name, check.Name), check.Started, check.Event != "" && check.Event != dynamicEvent})
		}
	}
	for _, run := range ci.Runs {
		hasUnfinishedJob := slices.ContainsFunc(ci.Checks, func(c Check) bool { return c.RunID == run.ID && c.Conclusion == Unfinished })
		if run.Conclusion == Unfinished && !hasUnfinishedJob && !p.options.Ignores(run.Name) {
			work = append(work, unfinished{run.Name, run.Name, run.Started, run.Event != dynamicEvent})
		}
	}
	return work
}

// reportUnfinished waits for what is under way, and reports whether any of it may still finish by itself.
func reportUnfinished(p *pull, r *report, ci CI, latest []Check) bool {
	var names, groups []string
	var until time.Time
	heard := false
	for _, work := range unfinishedWork(p, ci, latest) {
		deadline := cmp.Or(work.started, ci.HeadSeen).Add(longestRun)
		if !p.now.Before(deadline) {
			r.block("stuck "+work.name+p.HeadSHA, Finding{
				Message: fmt.Sprintf("The check %s has not finished in six hours.", Code(work.name)),
				Fix:     "Find what it waits for, or cancel it and start it again. If it waits for wiggum, or is no part of CI, add it to `rules.checks.ignore`.",
				Next:    Human, Blameless: true,
			})
			continue
		}
		if until.IsZero() || deadline.Before(until) {
			until = deadline
		}
		heard = heard || work.heard
		names, groups = appendNew(names, work.name), appendNew(groups, work.group)
	}
	if len(names) > 0 {
		// The message becomes the commit's status, which would be written again for each job that it named.
		finding := waitFor("Still running: "+codeList(groups)+".", "Wait for "+codeList(names)+" to finish.")
		finding.Until, finding.Unheard = until, !heard
		r.block("running"+p.HeadSHA, finding)
	}
	return len(names) > 0
}

func appendNew(names []string, name string) []string {
	if slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

func reportUnapproved(p *pull, r *report, ci CI) {
	var names []string
	for _, run := range ci.Runs {
		if run.Conclusion == AwaitingApproval && !ci.superseded(run) && !p.options.Ignores(run.Name) {
			names = appendNew(names, run.Name)
		}
	}
	if len(names) > 0 {
		const cure = "Someone with write access must approve the workflow run."
		finding := waitFor(codeList(names)+" cannot start without approval.", cure)
		finding.OnPerson = true
		r.block("approval"+p.HeadSHA, untilPatienceEnds(p, ci, finding, cure))
	}
}

// untilPatienceEnds has a wait for something to start go to a person in the end.
func untilPatienceEnds(p *pull, ci CI, wait Finding, cure string) Finding {
	if deadline := ci.HeadSeen.Add(patience); p.now.Before(deadline) {
		wait.Until = deadline
		return wait
	}
	wait.Message += " It has had 30 minutes."
	wait.Fix, wait.Next = cure, Human
	return wait
}

func reportAbsent(p *pull, r *report, ci CI, latest []Check, running bool) {
	absent := func(content, message, cure string) {
		wait := waitFor(message, "Wait for it to start.")
		// A job that needs others appears only once they finish.
		if timed := untilPatienceEnds(p, ci, wait, cure); !running || timed.Next == Wait {
			wait = timed
		}
		r.block(content+p.HeadSHA, wait)
	}
	required, missing := requiredHere(p), false
	for _, name := range required {
		if !slices.ContainsFunc(latest, func(c Check) bool { return glob.MatchName(name, c.Name) }) {
			missing = true
			absent("absent "+name, fmt.Sprintf("The required check %s has not reported.", Code(name)),
				"Start its workflow, resolve any merge conflict that keeps it from starting, or correct its name under `required_checks`.")
		}
	}
	switch {
	case running:
		return
	case len(required) > 0:
	case len(latest) > 0:
		reportUnsettled(p, r, ci, latest[0].Started)
	case needsCI(p):
		absent("none", "No check has reported on this commit.",
			"Start CI, or set `rules.checks.allow_none` if this repository has none.")
	}
	if len(latest) == 0 || missing {
		return
	}
	if names := testsThatNeverRan(p, r, ci, latest); len(names) > 0 {
		absent("untested", fmt.Sprintf("No test has run on this commit, though the base's workflows would run %s.", codeList(names)),
			"Start that workflow: push again, or close and reopen the pull request. If it is not meant to run here, add it to `rules.checks.ignore`.")
	}
}

func needsCI(p *pull) bool {
	return !p.options.Checks.AllowNone && (p.Files.Sight != Seen || !p.options.Paths.DocsOnly(p.Files.Value))
}

func reportUnsettled(p *pull, r *report, ci CI, first time.Time) {
	for _, check := range ci.Checks {
		if check.SHA == p.HeadSHA && check.Started.Before(first) {
			first = check.Started
		}
	}
	if settled := first.Add(p.options.Checks.Settle); p.options.Checks.Settle > 0 && p.now.Before(settled) {
		finding := waitFor("The first check began only just now, and more may follow.", "Wait a moment, or name the checks under `required_checks`.")
		finding.Until = settled
		r.block("settle"+p.HeadSHA, finding)
	}
}

// requiredHere returns the names of the required checks that this change calls for.
func requiredHere(p *pull) []string {
	var names []string
	for _, required := range p.options.RequiredChecks {
		touched := slices.ContainsFunc(p.Files.Value, func(f File) bool {
			return matchesAny(required.Paths, f.Path) || matchesAny(required.Paths, f.basePath())
		})
		if len(required.Paths) == 0 || touched || p.Files.Sight != Seen {
			names = append(names, required.Name)
		}
	}
	return names
}
