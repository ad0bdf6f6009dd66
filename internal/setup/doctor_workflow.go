package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/rules"
)

// readWorkflows reads the default branch's workflows. One that cannot be read matters only if wiggum's own is not found.
func (p *patient) readWorkflows(ctx context.Context) ([]workflow, error) {
	const limit = 1 << 20
	paths, err := p.repo.Folder(ctx, workflowsDir)
	workflows, unread := readWorkflows(paths, func(path string) ([]byte, error) { return p.repo.File(ctx, "", path, limit) })
	if len(unread) > 0 && !slices.ContainsFunc(workflows, workflow.judges) {
		return nil, errors.New(strings.TrimSuffix(unread[0], "."))
	}
	return workflows, err
}

// ownWorkflow returns the workflow that runs wiggum, or nil.
func (p *patient) ownWorkflow() (*workflow, error) {
	workflows, err := p.workflows()
	if i := slices.IndexFunc(workflows, workflow.judges); i >= 0 {
		return &workflows[i], nil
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
		c.add(Unseen, "Open one, and run this again.", "%s runs wiggum, but there is no pull request yet to judge.", own.path)
	default:
		c.add(Problem, fmt.Sprintf("Start %s by hand, and read its log.", own.path), "There is no `wiggum` check on %s.", seen.sample())
	}
	if own == nil {
		return err
	}
	workflows, err := p.workflows()
	if unheard := unheard(*own, ciAmong(workflows)); len(unheard) > 0 {
		c.add(Noted, fmt.Sprintf("Name it under `workflow_run` in %s.", own.path),
			"wiggum does not hear when %s ends, so a verdict may wait for the next sweep.", codes(unheard))
	}
	return err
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
func (p *patient) examineStateRules(ctx context.Context, c *chart, own *workflow) error {
	if own == nil {
		return nil
	}
	if _, ownToken, _ := own.judge(); ownToken {
		return nil
	}
	protection, err := p.repo.Protection(ctx, ledger.BranchName)
	if len(protection.RequiredChecks) > 0 || slices.Contains(protection.Rules, "update") || slices.Contains(protection.Rules, "pull_request") {
		c.add(Problem, "Leave that branch out of the rule, or use the App, which a ruleset can exempt.",
			"A branch rule keeps the workflow's token from writing to `%s`.", ledger.BranchName)
	}
	// A plan without rulesets answers 403.
	if github.HasStatus(err, http.StatusForbidden) {
		c.add(Noted, "", "The rulesets on `%s` could not be seen: %v.", ledger.BranchName, err)
		return nil
	}
	return err
}

func examinePermissions(c *chart, own workflow) {
	job, ownToken, _ := own.judge()
	granted := job.Permissions
	if granted == nil {
		granted = own.Permissions
	}
	if ownToken {
		c.add(Noted, "", "%s gives wiggum a token of its own, whose rights cannot be seen from here.", own.path)
		return
	}
	if granted == nil {
		c.add(Noted, "Give it the `permissions` that `wiggum init` writes.", "%s sets no permissions, so its token has the default ones, which cannot be seen from here.", own.path)
		return
	}
	var lacking []string
	for _, need := range []string{"actions: read", "checks: read", "contents: write", "issues: write", "pull-requests: write", "statuses: write"} {
		scope, level, _ := strings.Cut(need, ": ")
		if has := cmp.Or(granted[scope], granted[""]); has != level && has != "write" {
			lacking = append(lacking, need)
		}
	}
	if len(lacking) > 0 {
		c.add(Problem, fmt.Sprintf("Add %s under its `permissions`.", codes(lacking)), "The token of %s cannot do all that wiggum must.", rules.Code(own.path))
	}
}
