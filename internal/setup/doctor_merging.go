package setup

import (
	"context"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules"
)

// examineQueueOrMerging needs GitHub, since a clone does not show a merge queue.
func (p *patient) examineQueueOrMerging(ctx context.Context, c *chart) error {
	own, err := p.ownWorkflow()
	queued := false
	if own != nil && !hasOwnToken(*own) && p.policy.AutoMerge {
		queued, err = p.repo.HasMergeQueue(ctx, p.access.DefaultBranch)
	}
	if queued {
		c.add(Problem, useAppToken, "What `GITHUB_TOKEN` puts in the merge queue starts no `merge_group` workflow, so it stalls the queue until it times out.")
	}
	if queued || err != nil {
		return err
	}
	return p.examineMerging(c)
}

// examineMerging looks for what a merge by GITHUB_TOKEN would leave undone.
func (p *patient) examineMerging(c *chart) error {
	all, err := p.workflows()
	if err != nil {
		return err
	}
	own, found := all.own()
	if !found || hasOwnToken(own) {
		c.otherwise("wiggum does not merge with `GITHUB_TOKEN`, so its merges start workflows.")
		return nil
	}
	after := all.afterMerge(p.policy.Gate.Checks)
	if !p.policy.AutoMerge {
		if len(after.silent) > 0 {
			c.add(Noted, useAppToken, "After `/wiggum merge`, which merges with `GITHUB_TOKEN`, %s will not run.", codes(after.silent))
		}
		c.otherwise("wiggum merges only when it is told to.")
		return nil
	}
	if len(after.silent) > 0 {
		c.add(Problem, useAppToken, "wiggum merges with `GITHUB_TOKEN`, so %s will not run after its merges.", codes(after.silent))
	}
	const blind = "wiggum cannot start the gate's workflows after it merges, so each next merge would need a person."
	if len(after.undispatchable) > 0 {
		c.add(Problem, fmt.Sprintf("Add a `workflow_dispatch` trigger to %s.", codes(after.undispatchable)), blind)
	}
	if granted := permissionsOf(own); len(p.policy.Gate.Checks) > 0 && granted != nil && !grants(granted, "actions: write") {
		c.add(Problem, fmt.Sprintf("Give %s the permission `actions: write`.", own.Path), blind)
	}
	if p.policy.UpdateBranch {
		c.add(Problem, useAppToken, "With `merge.update`, `GITHUB_TOKEN` makes a new head on which CI does not start by itself.")
	}
	c.otherwise("After its own merge wiggum can start each workflow that a push would.")
	return nil
}

// examineEvents says what a workflow or an App should add, as one from an earlier release should.
func (p *patient) examineEvents(ctx context.Context, c *chart) error {
	all, err := p.workflows()
	if err != nil {
		return err
	}
	if own, found := all.own(); found {
		err = p.examineTriggers(ctx, c, own)
	} else {
		err = p.examineApp(ctx, c)
	}
	if err == nil {
		c.otherwise("Nothing that can be seen keeps an event from wiggum.")
	}
	return err
}

func (p *patient) examineTriggers(ctx context.Context, c *chart, own workflow.File) error {
	add := func(state Condition, event, loss string) {
		if !listens(own, event) {
			c.add(state, fmt.Sprintf("Add `%s` under `on` in %s, as `wiggum init` does.", event, own.Path), "%s", loss)
		}
	}
	add(Noted, "pull_request_review", "wiggum does not hear of reviews, so a request for changes leaves its check green until the next sweep.")
	add(Noted, "status", "wiggum does not hear of statuses from outside Actions, so a verdict may wait for the next sweep.")
	wakes := slices.ContainsFunc(p.policy.Components, func(c health.Component) bool { return c.Wake.Workflow != "" })
	if granted := permissionsOf(own); granted != nil && !hasOwnToken(own) && !grants(granted, "actions: write") {
		c.add(map[bool]Condition{true: Problem, false: Noted}[wakes], fmt.Sprintf("Give %s the permission `actions: write`.", own.Path),
			"wiggum cannot start a workflow, as it does for the gate after its own merge, and for `wake.workflow`.")
	}
	pulls, err := p.pulls()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(pulls, func(pull github.Pull) bool {
		return health.DefaultPolicy().Owner(rules.Facts{Author: pull.User.Login}) == "copilot"
	}) {
		c.add(Noted, copilotSetting, "On Copilot's pull requests, wiggum's own run waits for a writer's approval unless that is turned off.")
	}
	if listens(own, mergeGroup) {
		return nil
	}
	queued, err := p.repo.HasMergeQueue(ctx, p.access.DefaultBranch)
	if queued {
		add(Problem, mergeGroup, "The merge queue would wait for the `wiggum` check until it times out.")
	}
	return err
}

// examineApp goes by the App's check on the latest pull request that has one.
func (p *patient) examineApp(ctx context.Context, c *chart) error {
	seen, err := p.checks()
	if err != nil || seen.byApp == 0 {
		return err
	}
	grants, err := p.repo.AppOfCheckRun(ctx, seen.byApp)
	if err != nil {
		return err
	}
	const fix = "Add that in the App's settings, under Permissions & events. Each installation must then accept a new permission."
	events, permissions := app.Lacks(grants)
	if len(events) > 0 {
		c.add(Noted, fix, "The App does not subscribe to %s, so those changes wait for its next sweep.", codes(events))
	}
	for _, lacking := range permissions {
		c.add(Noted, fix, "The App lacks the permission `%s: %s`, for %s.", lacking.Name, lacking.Level, lacking.Why)
	}
	return nil
}
