package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/read/workflow"
	"github.com/wiggum/wiggum/rules"
)

// readWorkflows reads the default branch's workflows. One that cannot be read matters only if wiggum's own is not found.
func (p *patient) readWorkflows(ctx context.Context) (workflows, error) {
	const limit = 1 << 20
	paths, err := p.repo.Folder(ctx, workflowsDir)
	all := readWorkflows(p.repo.FullName(), p.access.DefaultBranch, paths, func(path string) ([]byte, error) { return p.repo.File(ctx, "", path, limit) })
	if _, found := all.own(); len(all.unread) > 0 && !found {
		return all, errors.New(all.unread[0])
	}
	return all, err
}

// ownWorkflow returns the workflow that runs wiggum, or nil.
func (p *patient) ownWorkflow() (*workflow.File, error) {
	all, err := p.workflows()
	if own, found := all.own(); found {
		return &own, nil
	}
	return nil, err
}

func (p *patient) examineVerdicts(_ context.Context, c *chart) error {
	seen, err := p.checks()
	if err != nil {
		return err
	}
	own, err := p.ownWorkflow()
	switch {
	case seen.pulls > 0 && seen.ran[ownCheck]:
		c.add(Sound, "", "The `wiggum` check has been published on a recent pull request.")
	case err != nil:
	case own == nil:
		c.add(Problem, "Run `wiggum init` and merge the workflow, or install the App.",
			"No workflow on %s runs wiggum, and no recent pull request has its check.", p.branch())
	case seen.pulls == 0:
		c.add(Unseen, "Open one, and run this again.", "%s runs wiggum, but there is no pull request yet to judge.", own.Path)
	default:
		c.add(Problem, fmt.Sprintf("Start %s by hand, and read its log.", own.Path), "There is no `wiggum` check on %s.", seen.sample())
	}
	if own == nil {
		return err
	}
	all, err := p.workflows()
	noteUnheard(c, all, *own)
	return err
}

func noteUnheard(c *chart, all workflows, own workflow.File) {
	if unheard := all.unheard(own); len(unheard) > 0 {
		c.add(Noted, fmt.Sprintf("Name it under `workflow_run` in %s.", own.Path),
			"wiggum does not hear when %s ends, so a verdict may wait for the next sweep.", codes(unheard))
	}
}

func (p *patient) examineState(ctx context.Context, c *chart) error {
	own, err := p.ownWorkflow()
	if err != nil {
		return err
	}
	if own != nil {
		examinePermissions(c, *own)
	}
	if rights := p.access.Permissions; rights != nil && !rights.Push {
		c.add(Problem, "Use a token with write access to contents.",
			"This token cannot write to the repository, so `tick` and `record` cannot keep state with it.")
	}
	book, err := ledger.Branch(p.repo).View(ctx)
	if err != nil {
		return err
	}
	_, err = book.Amygdala(ctx)
	if corrupt, ok := errors.AsType[*ledger.Corrupt](err); ok {
		c.add(Problem, "Mend the file on that branch, or revert its last edit.", "The state on `%s` cannot be read: %v.", ledger.BranchName, corrupt)
	} else if err != nil {
		return err
	}
	if err := p.examineStateRules(ctx, c, own); err != nil {
		return err
	}
	if book.Revision() == "" {
		c.add(Unseen, "Start wiggum's workflow by hand, or wait for a sweep.",
			"There is no `%s` branch yet, so nothing shows that wiggum's token can write state.", ledger.BranchName)
	}
	c.otherwise("wiggum has written state to `%s`, and nothing that can be seen stops it now.", ledger.BranchName)
	return nil
}

// examineStateRules looks for a ruleset that shuts the Action out. An App or another token may be allowed to bypass it.
func (p *patient) examineStateRules(ctx context.Context, c *chart, own *workflow.File) error {
	if own == nil || hasOwnToken(*own) {
		return nil
	}
	protection, err := p.repo.Protection(ctx, ledger.BranchName)
	if len(protection.RequiredChecks) > 0 || slices.Contains(protection.Rules, "update") || slices.Contains(protection.Rules, "pull_request") {
		c.add(Problem, "Leave that branch out of the rule, or use the App, which a ruleset can exempt.",
			"A branch rule keeps the workflow's token from writing to `%s`.", ledger.BranchName)
	}
	if github.NeedsPaidPlan(err) { // It has no rules, then.
		return nil
	}
	return err
}

func examinePermissions(c *chart, own workflow.File) {
	granted := permissionsOf(own)
	if hasOwnToken(own) {
		c.add(Noted, "", "%s gives wiggum a token of its own, whose rights cannot be seen from here.", own.Path)
		return
	}
	if granted == nil {
		c.add(Noted, "Give it the `permissions` that `wiggum init` writes.", "%s sets no permissions, so its token has the default ones, which cannot be seen from here.", own.Path)
		return
	}
	var lacking []string
	for _, need := range []string{"actions: read", "checks: read", "contents: write", "issues: write", "pull-requests: write", "statuses: write"} {
		if !grants(granted, need) {
			lacking = append(lacking, need)
		}
	}
	if len(lacking) > 0 {
		c.add(Problem, fmt.Sprintf("Add %s under its `permissions`.", codes(lacking)), "The token of %s cannot do all that wiggum must.", rules.Code(own.Path))
	}
}

// grants takes a need as a workflow spells it, such as "actions: read".
func grants(granted workflow.Permissions, need string) bool {
	scope, level, _ := strings.Cut(need, ": ")
	has := cmp.Or(granted[scope], granted[""])
	return has == level || has == "write"
}
