package workflow

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/script"
)

var wiggumAction = lazy.Pattern(`(?i)/(action-)?wiggum(-action)?(\.ya?ml)?([/@:]|$)`)

// RunsWiggum reports whether the workflow uses an action named wiggum or calls the program.
// One that cannot be read does if it holds the name at all.
func (w *Workflow) RunsWiggum() bool {
	if w.Err != nil {
		return MentionsWiggum(w.text)
	}
	for _, job := range w.Jobs {
		if wiggumAction().MatchString(job.Uses) || slices.ContainsFunc(job.Steps, func(step Step) bool {
			return wiggumAction().MatchString(step.Uses) ||
				MentionsWiggum(step.Run.Text+step.With["command"].Text) && slices.ContainsFunc(step.Commands(), script.Command.CallsWiggum)
		}) {
			return true
		}
	}
	return false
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
	const name = "wiggum"
	for i := 0; i+len(name) <= len(text); i++ {
		if (text[i] == 'w' || text[i] == 'W') && strings.EqualFold(text[i:i+len(name)], name) {
			return true
		}
	}
	return false
}
