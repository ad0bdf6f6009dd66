package publish

import (
	"context"
	"fmt"
	"net/http"

	"github.com/wiggum/wiggum/internal/github"
)

// DispatchGate starts a workflow of the gate after a merge by GITHUB_TOKEN, which starts none.
type DispatchGate struct {
	Workflow int64
	Path     string
	Branch   string
}

func (g DispatchGate) String() string { return fmt.Sprint("dispatch the workflow ", g.Workflow) }

// Arrived knows only of this pass's own: one run of the workflow serves all its merges.
func (g DispatchGate) Arrived(_ context.Context, d Delivery) (bool, error) { return d.hasMade(g), nil }

// Apply asks GitHub for the run.
func (g DispatchGate) Apply(ctx context.Context, d Delivery) (string, error) {
	err := d.Repo.Dispatch(ctx, g.Workflow, g.Branch)
	if github.HasStatus(err, http.StatusUnprocessableEntity, http.StatusForbidden) {
		return "", Undispatched{g.Path, err}
	}
	return "", err
}

// Undispatched is a refusal that trying again will not mend.
type Undispatched struct {
	Path   string
	answer error
}

func (u Undispatched) Error() string {
	return fmt.Sprintf("the gate will not see this merge: give %s a workflow_dispatch trigger, "+
		"and wiggum's workflow the permission `actions: write`: %v", u.Path, u.answer)
}

func (u Undispatched) Unwrap() error { return u.answer }
