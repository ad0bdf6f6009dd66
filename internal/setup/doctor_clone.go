package setup

import (
	"cmp"
	"errors"
	"slices"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/rules"
)

// Clone is a working tree to examine where GitHub cannot be asked.
type Clone struct {
	Root, Branch string
	Repo         string // OWNER/REPO; empty with no remote
	// Unreachable says why GitHub cannot be asked.
	Unreachable error
}

// ExamineClone asks what the files alone can tell, and says that the rest is unknown.
func ExamineClone(clone Clone) (Diagnosis, error) {
	loaded, err := config.LoadDir(clone.Root, nil)
	invalid, _ := errors.AsType[*config.Invalid](err)
	if err != nil && invalid == nil {
		return Diagnosis{}, err
	}
	all, err := localWorkflows(clone.Root, clone.Repo, clone.Branch)
	if err != nil {
		return Diagnosis{}, err
	}
	p := &patient{loaded: loaded, policy: loaded.Policy, workflows: func() (workflows, error) { return all, nil }}
	p.access.DefaultBranch = clone.Branch
	examinations := []struct {
		name string
		run  func(*chart) error
	}{
		{"policy", func(c *chart) error { p.examinePolicy(c, invalid); return nil }},
		{"checks", func(c *chart) error { p.examineJobNames(c, all); return nil }},
		{"gate", p.examineGateTests},
		{"verdicts", func(c *chart) error { examineOwnWorkflow(c, all); return nil }},
		{"merging", p.examineMerging},
		{"reports", func(c *chart) error { p.examineUploads(c, all); return nil }},
	}
	if invalid != nil { // The rest would be about the defaults.
		examinations = examinations[:1]
	}
	var charts []chart
	for _, each := range examinations {
		c := chart{name: each.name}
		if err := each.run(&c); err != nil {
			return Diagnosis{}, err
		}
		charts = append(charts, c)
	}
	rest := chart{name: "github"}
	rest.add(Unseen, "", "Only this clone's files were read, and not which checks have run, which are required, or the state: %v.", clone.Unreachable)
	return diagnose(cmp.Or(clone.Repo, "this clone"), append(charts, rest)), nil
}

// examineJobNames only notes a name that no job has, since another service may report it.
func (p *patient) examineJobNames(c *chart, all workflows) {
	names := slices.Clone(p.policy.Gate.Checks)
	for _, check := range p.policy.Rules.RequiredChecks {
		names = appendNew(names, check.Name)
	}
	jobs := all.jobs()
	for _, name := range names {
		if !slices.ContainsFunc(jobs, func(j job) bool { return j.isNamedBy(name) }) {
			c.add(Noted, "Correct the name, unless a service outside Actions reports it.",
				"No job of this clone is named %s, so each pull request would wait for it.", rules.Code(name))
		}
	}
	if len(p.policy.Rules.RequiredChecks) == 0 {
		noteNothingRequired(c)
	}
	c.otherwise("Each check that the policy names is a job of a workflow.")
}

func examineOwnWorkflow(c *chart, all workflows) {
	for _, why := range all.unread {
		c.add(Problem, "Mend it.", "%s.", why)
	}
	own, found := all.own()
	if !found {
		c.add(Noted, "Run `wiggum init --action`, unless you use the App.", "No workflow of this clone runs wiggum.")
		return
	}
	examinePermissions(c, own)
	noteUnheard(c, all, own)
	c.otherwise("%s runs wiggum, with the permissions that it needs.", own.Path)
}

func (p *patient) examineUploads(c *chart, all workflows) {
	if len(p.policy.Artifacts) > 0 && !all.uploads(p.policy) {
		c.add(Noted, "`wiggum init` prints the lines to add.", "No workflow uploads an artifact whose name matches `evidence.artifacts`.")
	}
}
