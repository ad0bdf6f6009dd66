package rules

import (
	"slices"
	"strings"
)

// latestResults returns the result that counts for each check on the head.
func latestResults(p *pull, ci CI) []Check {
	var latest []Check
	position := map[string]int{}
	for _, check := range ci.Checks {
		if check.SHA != p.HeadSHA || ignored(p, ci, check) || (ci.cutOff(check) && ci.madeUpFor(check)) {
			continue
		}
		i, seen := position[check.key()]
		switch {
		case !seen:
			position[check.key()] = len(latest)
			latest = append(latest, check)
		case check.isSiblingOf(latest[i]):
			if latest[i].Conclusion.passes() && check.Conclusion != NotRun {
				latest[i] = check
			}
		case check.Workflow == "" && check.Conclusion == Unfinished && latest[i].Conclusion == Unfinished:
			// A status that says "pending" again has been so since the first time.
		case check.Conclusion != NotRun || check.RunID == latest[i].RunID:
			// A later run that leaves a job out, as one started by a label may, says nothing about it.
			latest[i] = check
		}
	}
	return latest
}

func ignored(p *pull, ci CI, check Check) bool {
	run := ci.runOf(check)
	return p.options.Ignores(check.Name) || (run.ID != 0 && !p.options.isRequired(check.Name) && p.options.Ignores(run.Name))
}

func (c Conclusion) passes() bool { return c == Success || c == Neutral || c == NotRun }

// isResult reports whether the work came to its own end.
func (c Conclusion) isResult() bool { return c == Success || c == Neutral || c.Failed() }

// runOf returns a job's run on the head, and for any other check the zero value.
func (ci CI) runOf(check Check) WorkflowRun {
	if i := slices.IndexFunc(ci.Runs, func(run WorkflowRun) bool { return run.ID == check.RunID }); i >= 0 {
		return ci.Runs[i]
	}
	return WorkflowRun{}
}

// superseded reports whether the same workflow ran again for the same event.
func (ci CI) superseded(run WorkflowRun) bool {
	i := slices.Index(ci.Runs, run)
	return i >= 0 && slices.ContainsFunc(ci.Runs[i+1:], func(later WorkflowRun) bool {
		return later.Workflow == run.Workflow && later.Event == run.Event && later.Conclusion != NotRun
	})
}

// hasTwin reports whether the workflow has another run on the head, for any event, that ended in this way.
func (ci CI) hasTwin(run WorkflowRun, ended func(Conclusion) bool) bool {
	return slices.ContainsFunc(ci.Runs, func(other WorkflowRun) bool {
		return other.ID != run.ID && other.Workflow == run.Workflow && ended(other.Conclusion)
	})
}

// cutOff reports whether a check was cancelled, or skipped in a run that was.
func (ci CI) cutOff(check Check) bool {
	return check.Conclusion == Cancelled || (check.Conclusion == NotRun && ci.runOf(check).Conclusion == Cancelled)
}

// madeUpFor reports whether another run on the commit has done the work of a check that was cut off, or may yet.
func (ci CI) madeUpFor(check Check) bool {
	others := slices.DeleteFunc(slices.Clone(ci.Checks), func(other Check) bool {
		return other.SHA != check.SHA || other.Workflow != check.Workflow || other.isSiblingOf(check) || !check.standsFor(other.Name)
	})
	if slices.ContainsFunc(others, func(other Check) bool { return other.Conclusion.isResult() }) {
		return true
	}
	run := ci.runOf(check)
	leftOut := slices.ContainsFunc(others, func(other Check) bool { return other.Conclusion == NotRun && !ci.cutOff(other) })
	return run.ID != 0 && (ci.hasTwin(run, func(c Conclusion) bool { return c == Unfinished }) || (ci.superseded(run) && !leftOut))
}

// standsFor reports whether a name is this check's. A job that never began has the name in its workflow's
// file, which stands for each leg of its matrix and each job of the workflow that it calls.
func (c Check) standsFor(name string) bool {
	if start, _, isTemplate := strings.Cut(c.Name, "${{"); isTemplate {
		return strings.HasPrefix(name, start)
	}
	return name == c.Name || strings.HasPrefix(name, c.Name+" (") || strings.HasPrefix(name, c.Name+" / ")
}
