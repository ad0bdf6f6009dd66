package workflow

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
)

const ownName = "wiggum"

var (
	wiggumWord = lazy.Pattern(`(?i)/([^/@]*[-_.])?wiggum([-_./@:]|$)`)
	// Ralph Wiggum lends his name to tools that run an agent in a loop.
	namesake = lazy.Pattern(`(?i)ralph[-_.]wiggum`)
)

func isWiggumAction(uses string) bool {
	action, _, _ := strings.Cut(uses, "@")
	return wiggumWord().MatchString(action) && !namesake().MatchString(action)
}

// IsOwnPath reports whether a workflow's file has the name that `wiggum init` gives it. That is all of
// RunsWiggum that can be told from a run, which shows no steps.
func IsOwnPath(file string) bool {
	return strings.EqualFold(strings.TrimSuffix(path.Base(file), path.Ext(file)), ownName)
}

// isOwn holds for what `wiggum init` writes, whatever the copy of the action is called.
func (f File) isOwn() bool { return IsOwnPath(f.Path) || strings.EqualFold(f.Name, ownName) }

// RunsWiggum reports whether the workflow is named wiggum, uses an action of that name or calls the program.
// One that cannot be read does if it holds the name at all.
func (f File) RunsWiggum() bool {
	if f.isOwn() {
		return true
	}
	if f.Err != nil {
		return MentionsWiggum(f.text)
	}
	for _, job := range f.Jobs {
		if isWiggumAction(job.Uses) || slices.ContainsFunc(job.Steps, func(step Step) bool {
			return isWiggumAction(step.Uses) ||
				MentionsWiggum(step.Run.Text+step.With["command"].Text) && slices.ContainsFunc(step.Commands(), script.Command.CallsWiggum)
		}) {
			return true
		}
	}
	return false
}

// Judge finds the step that judges pull requests, as opposed to one that only calls a command of wiggum, and its job's id.
func (f File) Judge() (id string, step Step, found bool) {
	for _, id := range f.JobIDs() {
		steps := f.Jobs[id].Steps
		i := slices.IndexFunc(steps, func(s Step) bool { return isWiggumAction(s.Uses) && s.With["command"].Text == "" })
		// Under another name it is the last step, after any that fetches a token or the action itself.
		if last := len(steps) - 1; i < 0 && f.isOwn() && last >= 0 && steps[last].Uses != "" && steps[last].With["command"].Text == "" {
			i = last
		}
		if i >= 0 {
			return id, steps[i], true
		}
	}
	return "", Step{}, false
}

// Judges reports whether the workflow has such a step.
func (f File) Judges() bool {
	_, _, found := f.Judge()
	return found
}

// UsesOwnAction reports whether a step uses the action at the root of the repository.
func (w *Workflow) UsesOwnAction() bool {
	for _, job := range w.Jobs {
		if slices.ContainsFunc(job.Steps, func(step Step) bool { return step.Uses == "./" || step.Uses == "." }) {
			return true
		}
	}
	return false
}

// MentionsWiggum looks for the name in any letter case, without copying a text that may be long.
func MentionsWiggum(text string) bool {
	for i := 0; i+len(ownName) <= len(text); i++ {
		if (text[i] == 'w' || text[i] == 'W') && strings.EqualFold(text[i:i+len(ownName)], ownName) {
			return true
		}
	}
	return false
}
