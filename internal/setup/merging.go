package setup

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/workflow"
)

const (
	workflowDispatch = "workflow_dispatch"
	useAppToken      = "Give wiggum's step a `token` of an App of yours, or install wiggum's App: their merges start workflows."
	copilotSetting   = "Turn that approval off under Settings, Copilot, Cloud agent, or verdicts there come only with the sweep."
)

// afterMerge is what becomes of the workflows on the default branch when GITHUB_TOKEN merges, which starts none.
type afterMerge struct {
	// undispatchable holds the paths of those of the gate that wiggum cannot start either.
	undispatchable []string
	// silent names the others that a push would have started.
	silent []string
}

func (w workflows) afterMerge(gate []string) (after afterMerge) {
	inGate := map[string]bool{}
	for _, j := range w.jobs() {
		inGate[j.file.Path] = inGate[j.file.Path] || slices.ContainsFunc(gate, j.isNamedBy)
	}
	for _, f := range w.ci() {
		switch _, starts := f.Starts(w.on(workflow.Push)); {
		case !starts:
		case !inGate[f.Path]:
			after.silent = appendNew(after.silent, f.Title())
		case !listens(f, workflowDispatch):
			after.undispatchable = append(after.undispatchable, f.Path)
		}
	}
	return after
}

// hasOwnToken reports whether wiggum's step is given a token other than the workflow's.
func hasOwnToken(own workflow.File) bool {
	_, step, _ := own.Judge()
	return !slices.Contains([]string{"", "github.token", "secrets.github_token"}, strings.ToLower(strings.Trim(step.With["token"].Text, "${} ")))
}

// permissionsOf returns those of the job in which wiggum judges, or nil if the workflow states none.
func permissionsOf(own workflow.File) workflow.Permissions {
	if id, _, _ := own.Judge(); own.Jobs[id].Permissions != nil {
		return own.Jobs[id].Permissions
	}
	return own.Permissions
}
