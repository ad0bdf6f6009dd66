package publish

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/revert"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

// Revert opens the pull request that takes back the merged one which its message is on.
type Revert struct {
	By     string `json:"by,omitempty"` // empty for `gate.on_red`
	Reason string `json:"reason"`
}

// Arrived goes by the reply, so a revert that a person has closed stays closed.
func (Revert) Arrived(ctx context.Context, d Delivery) (bool, error) { return d.Replied(ctx) }

// Apply has the next pass judge the revert: what GITHUB_TOKEN does brings no event.
func (r Revert) Apply(ctx context.Context, d Delivery) (string, error) {
	number, err := r.open(ctx, d.Repo, d.Message.Issue)
	why, impossible := errors.AsType[revert.Impossible](err)
	switch {
	case impossible && r.By != "":
		return "", Refused{Command: "revert", Reason: string(why)}
	case impossible:
		return render.Sentence("The gate turned red with this merge, but I could not open its revert. " + string(why)), nil
	case err != nil:
		return "", err
	}
	d.Again = lists.AppendNew(d.Again, number)
	if r.By == "" {
		return fmt.Sprintf("The gate turned red with this merge, so I opened its revert, #%d.", number), nil
	}
	return fmt.Sprintf("Opened the revert, #%d.", number), nil
}

// open can be repeated: a pull request has one revert branch, and GitHub allows that one open pull request.
func (r Revert) open(ctx context.Context, repo *github.Repo, number int) (int, error) {
	merged, err := repo.Pull(ctx, number)
	if err != nil {
		return 0, err
	}
	change, err := revert.Plan(ctx, repo, merged)
	if err != nil {
		return 0, err
	}
	branch, title := fmt.Sprint("wiggum/revert-", number), fmt.Sprint("Revert #", number)
	commit, err := change.Commit(ctx, repo, fmt.Sprintf("%s\n\nThis reverts commit %s.", title, merged.MergeCommitSHA))
	if err == nil {
		err = repo.CreateBranch(ctx, branch, commit)
	}
	isWorkflow := func(path string) bool { return strings.HasPrefix(path, ".github/workflows/") }
	if github.HasStatus(err, http.StatusForbidden) && slices.ContainsFunc(change.Paths(), isWorkflow) {
		return 0, revert.Impossible("It changes a workflow, which this token may not. Use the Revert button. " + rules.Code(err.Error()))
	}
	if err != nil && !github.IsRefConflict(err) {
		return 0, err
	}
	pull, err := repo.CreatePull(ctx, branch, merged.Base.Ref, title, render.Revert(render.Reverted{
		Repo: repo.FullName(), Number: number, Title: merged.Title, By: r.By, Reason: r.Reason, Paths: change.Paths(),
	}))
	if github.IsPullForbidden(err) {
		return 0, revert.Impossible("GitHub lets no workflow open a pull request here; Settings, Actions, General has the switch. " +
			"The revert is on the branch " + rules.Code(branch) + ": open it, and label it `repair`.")
	}
	if err != nil {
		return 0, err
	}
	return pull.Number, repo.AddLabel(ctx, pull.Number, health.RepairLabel)
}
