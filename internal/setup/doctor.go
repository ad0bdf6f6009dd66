package setup

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/rules"
)

// Condition is how one examination came out.
type Condition string

// The conditions, from best to worst.
const (
	Sound   Condition = "ok"
	Noted   Condition = "note"
	Unseen  Condition = "unknown"
	Problem Condition = "problem"
)

// Observation is one thing that the doctor found.
type Observation struct {
	Name    string    `json:"name"`
	State   Condition `json:"state"`
	Message string    `json:"message"`
	Fix     string    `json:"fix,omitempty"`
}

// Diagnosis is all that the doctor found. Its state is the worst of theirs, notes aside.
type Diagnosis struct {
	Repo  string        `json:"repo"`
	State Condition     `json:"state"`
	Items []Observation `json:"items"`
}

// patient is a repository under examination. What several examinations need is read once.
type patient struct {
	repo       *github.Repo
	supervisor *supervisor.Supervisor // so that the doctor sees what a judgement would
	now        time.Time
	access     github.Access
	loaded     config.Loaded
	policy     health.Policy

	pulls     func() ([]github.Pull, error)
	checks    func() (seenChecks, error)
	workflows func() (workflows, error)
}

// chart collects the observations of one examination.
type chart struct {
	name  string
	items []Observation
}

func (c *chart) add(state Condition, fix, format string, args ...any) {
	c.items = append(c.items, Observation{c.name, state, fmt.Sprintf(format, args...), fix})
}

// otherwise says that all is well, unless something has been said.
func (c *chart) otherwise(format string, args ...any) {
	if len(c.items) == 0 {
		c.add(Sound, "", format, args...)
	}
}

// Examine asks whether each of wiggum's checks can really go red in a repository. It writes nothing.
func Examine(ctx context.Context, repo *github.Repo, now time.Time) (Diagnosis, error) {
	access, err := repo.Access(ctx)
	if err != nil {
		return Diagnosis{}, err
	}
	judge := supervisor.New(repo, supervisor.Options{})
	loaded, err := judge.Policy(ctx)
	invalid, _ := errors.AsType[*config.Invalid](err)
	if err != nil && invalid == nil {
		return Diagnosis{}, err
	}
	p := &patient{repo: repo, supervisor: judge, now: now, access: access, loaded: loaded, policy: loaded.Policy}
	p.pulls = sync.OnceValues(func() ([]github.Pull, error) { return repo.LatestPulls(ctx) })
	p.checks = sync.OnceValues(func() (seenChecks, error) { return p.readChecks(ctx) })
	p.workflows = sync.OnceValues(func() (workflows, error) { return p.readWorkflows(ctx) })

	examinations := []struct {
		name string
		run  func(context.Context, *chart) error
	}{
		{"policy", func(_ context.Context, c *chart) error { p.examinePolicy(c, invalid); return nil }},
		{"checks", p.examineRequiredChecks},
		{"gate", p.examineGate},
		{"verdicts", p.examineVerdicts},
		{"events", p.examineEvents},
		{"merging", p.examineQueueOrMerging},
		{"required", p.examineProtection},
		{"state", p.examineState},
		{"reports", p.examineReports},
		{"sweep", p.examineSweep},
		{"maintainers", p.examineMaintainers},
	}
	charts := make([]chart, len(examinations))
	var group sync.WaitGroup
	for i, each := range examinations {
		group.Go(func() {
			charts[i].name = each.name
			if err := each.run(ctx, &charts[i]); err != nil {
				charts[i].add(Unseen, "", "Could not see: %v.", err)
			}
		})
	}
	group.Wait()
	return diagnose(repo.FullName(), charts), ctx.Err()
}

func diagnose(repo string, charts []chart) Diagnosis {
	diagnosis := Diagnosis{Repo: repo, State: Sound}
	for _, chart := range charts {
		diagnosis.Items = append(diagnosis.Items, chart.items...)
	}
	for _, state := range []Condition{Unseen, Problem} {
		if slices.ContainsFunc(diagnosis.Items, func(item Observation) bool { return item.State == state }) {
			diagnosis.State = state
		}
	}
	return diagnosis
}

func (p *patient) branch() string { return rules.Code(p.access.DefaultBranch) }

func (p *patient) examinePolicy(c *chart, invalid *config.Invalid) {
	switch {
	case invalid != nil:
		for _, problem := range invalid.Problems {
			c.add(Problem, "Mend it, and check it with `wiggum validate`. Until then nothing gets PROCEED.", "%s", config.Describe(problem))
		}
	case p.loaded.Path == "":
		c.add(Noted, "Run `wiggum init`, and merge what it writes.",
			"%s has no amygdala.yml, so the Action enforces the defaults and the App only observes.", p.branch())
	case p.policy.Observe:
		c.add(Problem, "Set `mode: enforce` once you trust the verdicts.", "The mode is `observe`, so the `wiggum` check never goes red.")
	}
	c.otherwise("%s is valid, and enforced.", p.loaded.Path)
	var lowered []string
	for _, rule := range slices.Concat(rules.All(), health.OwnRules()) {
		if p.policy.Rules.Levels[rule.ID] != "" {
			lowered = append(lowered, rule.ID)
		}
	}
	if len(lowered) > 0 {
		c.add(Noted, "", "The policy keeps these rules from blocking: %s.", codes(lowered))
	}
	for _, component := range p.policy.Components {
		_, builtIn := health.DefaultPolicy().Component(component.Name)
		if m := component.Match; builtIn && len(m.Authors)+len(m.Branches)+len(m.Labels)+len(m.Trailers) == 0 {
			c.add(Noted, "Give it a `match`, unless its outcomes come from `wiggum record`.",
				"The agent %s has no `match`, so it owns no pull request.", rules.Code(component.Name))
		}
	}
}

// examineSweep allows three hours, since a sweep is recorded about hourly and schedules lag.
func (p *patient) examineSweep(ctx context.Context, c *chart) error {
	const fix = "See that the workflow has a `schedule` and is enabled (GitHub disables it after 60 idle days), or that the App is running."
	if p.policy.Broken != "" {
		return errors.New("the policy must be mended first")
	}
	overview, err := status.ReadOverview(ctx, p.repo)
	last := overview.LastSweep
	switch age := p.now.Sub(last); {
	case err != nil:
		return err
	case last.IsZero():
		c.add(Problem, fix, "No sweep has run yet, so a lost event would stay lost.")
	case age > 3*time.Hour:
		c.add(Problem, fix, "The last sweep was %.0f hours ago.", age.Hours())
	default:
		c.add(Sound, "", "The last sweep was at %s.", last.UTC().Format("15:04 MST"))
	}
	return nil
}

func (p *patient) examineMaintainers(ctx context.Context, c *chart) error {
	const separate = "Give the agent an account or an App of its own."
	for _, login := range p.policy.Maintainers {
		for _, component := range p.policy.Components {
			// With only this component and no list, a login is a maintainer unless it is the component's own.
			if !(health.Policy{Components: []health.Component{component}}).IsMaintainer(login, false, true) {
				c.add(Problem, separate, "The maintainer %s is also an author of %s, so that agent can waive its own findings.",
					rules.Code(login), rules.Code(component.Name))
			}
		}
		canWrite, err := p.repo.CanWrite(ctx, login)
		if err != nil {
			return err
		}
		if !canWrite {
			c.add(Problem, "List the logins of people with write access under `maintainers`.",
				"The maintainer %s has no write access here; it may be misspelt, or an organisation.", rules.Code(login))
		}
	}
	pulls, err := p.pulls()
	if err != nil {
		return err
	}
	// A component that takes every author says nothing about who is an agent.
	agents := health.Policy{Components: slices.DeleteFunc(slices.Clone(p.policy.Components), func(c health.Component) bool {
		return slices.Contains(c.Match.Authors, "*")
	})}
	asked := map[string]bool{}
	for _, pull := range pulls {
		login := pull.User.Login
		component := agents.Owner(rules.Facts{Branch: pull.Head.Ref, Labels: pull.LabelNames(), Fork: pull.IsFork()})
		if component == "" || asked[login] || !p.policy.IsMaintainer(login, pull.User.IsBot(), true) {
			continue
		}
		asked[login] = true
		canWrite, err := p.repo.CanWrite(ctx, login)
		if err != nil {
			return err
		}
		if p.policy.IsMaintainer(login, false, canWrite) {
			c.add(Problem, separate, "Pull request #%d of %s was opened as the maintainer %s, so that agent can waive its own findings.",
				pull.Number, rules.Code(component), rules.Code(login))
		}
	}
	c.otherwise("No agent shares a maintainer's login, by the policy and by the authors, branches and labels of the latest pull requests.")
	return nil
}
