package workflow

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// The events that put checks on a pull request or on a branch.
const (
	PullRequest       = "pull_request"
	PullRequestTarget = "pull_request_target"
	Push              = "push"
)

// Occasion is an event that may start a workflow.
type Occasion struct {
	Event  string
	Repo   string // OWNER/REPO, if known
	Branch string // the one pushed to, or a pull request's base
	// Draft and Ready say that the pull request is known to be one or the other.
	Draft, Ready bool
}

// Starts reports whether each new commit starts the workflow on this occasion, if the filter that it returns takes one of its paths.
func (w *Workflow) Starts(o Occasion) (Filter, bool) {
	f, listens := w.On[o.Event]
	onEachCommit := len(f.Types) == 0 || (slices.Contains(f.Types, "opened") && slices.Contains(f.Types, "synchronize"))
	return f, listens && onEachCommit && f.TakesBranch(o.Branch)
}

func (o Occasion) lookup(name string) operand {
	owner, _, _ := strings.Cut(o.Repo, "/")
	switch {
	case name == "github.event_name":
		return text(o.Event)
	case name == "github.repository" && o.Repo != "":
		return text(o.Repo)
	case name == "github.repository_owner" && o.Repo != "":
		return text(owner)
	case o.Event != Push:
		if name == "github.event.pull_request.draft" && (o.Draft || o.Ready) {
			return boolean(o.Draft)
		}
	case name == "github.ref":
		return text("refs/heads/" + o.Branch)
	case name == "github.ref_name":
		return text(o.Branch)
	case name == "github.base_ref" || name == "github.head_ref" || strings.HasPrefix(name, "github.event.pull_request"):
		return text("")
	}
	return operand{}
}

// Chance is how sure a job is to run once its workflow has started, while no other job fails.
type Chance int

// The chances, from least to most.
const (
	Never Chance = iota
	Unknown
	// AsOthersSay is a job that goes by what earlier jobs found, which is mostly what files changed.
	AsOthersSay
	Always
)

var statusFunction = lazy.Pattern(`(?i)\b(always|cancelled|failure)\s*\(`)

// Chances gives the chance of each job, by id.
func (w *Workflow) Chances(o Occasion) map[string]Chance {
	chances := map[string]Chance{}
	// A skipped job skips all that come after it, however far, but for those that ask how the run stands.
	handedOn := map[string]Chance{}
	var visit func(id string) Chance
	visit = func(id string) Chance {
		job, exists := w.Jobs[id]
		if chance, visited := handedOn[id]; visited || !exists {
			return chance
		}
		handedOn[id] = Never // It ends a circle.
		before := Always
		for _, need := range job.Needs {
			before = min(before, visit(need))
		}
		chances[id] = o.chanceOf(job.If.Text)
		if handedOn[id] = min(chances[id], before); !statusFunction().MatchString(job.If.Text) {
			chances[id] = handedOn[id]
		}
		return handedOn[id]
	}
	for _, id := range w.JobIDs() {
		visit(id)
	}
	return chances
}

func (o Occasion) chanceOf(condition string) Chance {
	if strings.TrimSpace(condition) == "" {
		return Always
	}
	var asksOthers, asksMore bool
	result := evaluate(condition, func(name string) operand {
		value := o.lookup(name)
		if strings.HasPrefix(name, "needs.") {
			asksOthers = true
		} else if !value.hasTruth {
			asksMore = true
		}
		return value
	})
	switch {
	case result.hasTruth && result.truthy:
		return Always
	case result.hasTruth:
		return Never
	case asksOthers && !asksMore:
		return AsOthersSay
	}
	return Unknown
}
