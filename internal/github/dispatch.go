package github

import (
	"context"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Dispatch starts a workflow on a branch, once. GitHub answers 422 if it has no workflow_dispatch trigger.
func (r *Repo) Dispatch(ctx context.Context, workflow int64, branch string) error {
	return r.DispatchFile(ctx, strconv.FormatInt(workflow, 10), branch, nil)
}

// DispatchFile is Dispatch for a workflow known by its file, with inputs. After a fault it sends the
// request again only if no run has begun since. A run does not show its inputs, so another's dispatch
// of the same workflow in those seconds passes for this one.
func (r *Repo) DispatchFile(ctx context.Context, file, branch string, inputs map[string]string) error {
	workflow, start := url.PathEscape(path.Base(file)), time.Now()
	event := gh.CreateWorkflowDispatchEventRequest{Ref: branch, Inputs: map[string]any{}}
	for name, value := range inputs {
		event.Inputs[name] = value
	}
	post := func(ctx context.Context) (struct{}, error) {
		return struct{}{}, done(r.api().Actions.CreateWorkflowDispatchEventByFileName(ctx, r.owner, r.name, workflow, event))
	}
	_, err := create(ctx, r.Client, post, func() (none struct{}, began bool, err error) {
		const backoffsUntilListed = 6
		if err := sleep(ctx, backoffsUntilListed*r.transport.config.Backoff); err != nil {
			return none, false, err
		}
		filter := &gh.ListWorkflowRunsOptions{Branch: branch, Event: "workflow_dispatch", ListOptions: firstPage}
		runs, response, err := r.api().Actions.ListWorkflowRunsByFileName(ctx, r.owner, r.name, workflow, filter)
		if runs, err = answer(runs, response, err); err != nil {
			return none, false, err
		}
		// Runs are dated by GitHub's clock, in whole seconds.
		sent := start
		if now, err := http.ParseTime(response.Header.Get("Date")); err == nil {
			sent = now.Add(-time.Since(start))
		}
		return none, slices.ContainsFunc(each(runs.GetWorkflowRuns(), runFrom), func(run Run) bool {
			age := sent.Sub(run.CreatedAt)
			return age <= -time.Second || age < 2*time.Second && run.Status != "completed"
		}), nil
	})
	return err
}
