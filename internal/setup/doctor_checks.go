package setup

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/agnivade/levenshtein"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

const (
	ownCheck     = "wiggum"
	pullsSampled = 10
)

// seenChecks is what was reported on the heads of the latest pull requests or, with none, on the default branch.
type seenChecks struct {
	pulls int
	ran   map[string]bool // by name; false for one that was skipped each time
	// byApp is the id of the latest check run of wiggum's App, or zero.
	byApp int64
}

func (p *patient) readChecks(ctx context.Context) (seenChecks, error) {
	pulls, err := p.pulls()
	if err != nil {
		return seenChecks{}, err
	}
	seen := seenChecks{pulls: min(len(pulls), pullsSampled), ran: map[string]bool{}}
	var refs []string
	for _, pull := range pulls[:seen.pulls] {
		refs = append(refs, pull.Head.SHA)
	}
	if len(refs) == 0 {
		refs = []string{p.access.DefaultBranch}
	}
	for _, ref := range refs {
		runs, runsErr := p.repo.CheckRuns(ctx, ref, "")
		statuses, statusesErr := p.repo.Statuses(ctx, ref)
		if err := cmp.Or(runsErr, statusesErr); err != nil {
			return seen, err
		}
		for _, run := range runs {
			seen.ran[run.Name] = seen.ran[run.Name] || rules.Conclusion(run.Conclusion) != rules.NotRun
			if run.Name == ownCheck && run.App.Slug != "github-actions" {
				seen.byApp = max(seen.byApp, run.ID)
			}
		}
		for _, status := range statuses {
			seen.ran[status.Context] = true
		}
	}
	return seen, nil
}

func (s seenChecks) sample() string {
	if s.pulls == 1 {
		return "the only pull request"
	}
	return fmt.Sprintf("the last %d pull requests", s.pulls)
}

// hint names the check that comes nearest to one that was not found.
func (s seenChecks) hint(missing string) string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(s.ran)), func(name string) bool { return name == ownCheck || name == missing })
	if len(names) == 0 {
		return ""
	}
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(missing, a) - levenshtein.ComputeDistance(missing, b)
	})
	return fmt.Sprintf(" The nearest name seen is %s.", rules.Code(nearest))
}

// matchesName matches a name as the rules do.
func matchesName(name string, globs ...string) bool {
	return rules.Options{Checks: rules.ChecksOptions{Ignore: globs}}.Ignores(name)
}

func noteNothingRequired(c *chart) {
	c.add(Noted, "Name your test jobs under `required_checks`.", "No check is required, so a job that never starts is not missed.")
}

func (p *patient) examineRequiredChecks(_ context.Context, c *chart) error {
	required := p.policy.Rules.RequiredChecks
	if len(required) == 0 {
		noteNothingRequired(c)
		return nil
	}
	seen, err := p.checks()
	if err != nil {
		return err
	}
	for _, check := range required {
		var found, ran bool
		for name, didRun := range seen.ran {
			if matchesName(name, check.Name) {
				found, ran = true, ran || didRun
			}
		}
		switch name := rules.Code(check.Name); {
		case ran:
		case seen.pulls == 0:
			c.add(Unseen, "Open one, and run this again.", "The required check %s did not run on %s, and there is no pull request yet.%s",
				name, p.branch(), seen.hint(check.Name))
		case len(check.Paths) > 0:
			c.add(Unseen, "", "%s did not run on %s, which may not have touched its paths.%s", name, seen.sample(), seen.hint(check.Name))
		case found:
			c.add(Problem, "Look at the job's `if:` and `needs:`, or take it out of `required_checks`.",
				"The required check %s was only ever skipped on %s.", name, seen.sample())
		default:
			c.add(Problem, "Correct the name under `required_checks`, or run the job on pull requests."+seen.hint(check.Name),
				"The required check %s does not exist on %s, so each would wait for it.", name, seen.sample())
		}
	}
	c.otherwise("Each required check has run recently.")
	return nil
}

func (p *patient) examineGate(ctx context.Context, c *chart) error {
	if len(p.policy.Gate.Checks) == 0 {
		return p.examineGateTests(c)
	}
	items, err := p.supervisor.Gate(ctx, p.policy.Gate.Checks)
	if err != nil {
		return err
	}
	for _, item := range items {
		switch item.State {
		case rules.GateUnknown:
			c.add(Problem, "Correct the name under `gate.checks`, or run the job on a push to that branch.",
				"The gate's check %s has no result on %s, so every pull request waits.", rules.Code(item.Name), p.branch())
		case rules.GateRed:
			c.add(Noted, "Mend it in a pull request labelled `repair`.", "The gate's check %s exists, and is red now.", rules.Code(item.Name))
		}
	}
	if err := p.examineGateTests(c); err != nil {
		return err
	}
	c.otherwise("Each of the gate's checks has a result on %s.", p.branch())
	return nil
}

func (p *patient) examineGateTests(c *chart) error {
	if len(p.policy.Gate.Checks) == 0 {
		c.add(Noted, "Name your test jobs under `gate.checks`.", "The gate names no check, so it holds no test, and pull requests merge onto a broken %s too.", p.branch())
		return nil
	}
	all, err := p.workflows()
	if err != nil || slices.ContainsFunc(p.policy.Gate.Checks, all.mayTest) {
		return err
	}
	if tests := testsOnBranch(all.jobs()); len(tests) > 0 {
		c.add(Problem, fmt.Sprintf("Add %s under `gate.checks`.", codes(tests)), "The gate holds no test, so it stays green while the tests fail on %s.", p.branch())
	} else {
		c.add(Noted, "Run your tests on a push to that branch, and name them under `gate.checks`.", "The gate holds no job that can be seen to test %s.", p.branch())
	}
	return nil
}

func (p *patient) examineProtection(ctx context.Context, c *chart) error {
	protection, err := p.repo.Protection(ctx, p.access.DefaultBranch)
	switch {
	case slices.Contains(protection.RequiredChecks, ownCheck):
		c.add(Sound, "", "The `wiggum` check is required on %s.", p.branch())
	case github.NeedsPaidPlan(err):
		c.add(Noted, "Merge only through wiggum, which merges on PROCEED alone; or make the repository public, or change plan.",
			"A private repository on the free plan has no required checks, so a red verdict stops no merge by hand.")
	case err != nil:
		return err
	default:
		c.add(Problem, "Under Settings, Rules, Rulesets, require the status check `wiggum` on that branch.",
			"The `wiggum` check is not required on %s, so a red verdict stops no merge.", p.branch())
	}
	return nil
}

// examineReports opens the newest few artifacts that the policy names, until one holds a report.
func (p *patient) examineReports(ctx context.Context, c *chart) error {
	const (
		opened  = 5
		largest = 256 << 20
		fix     = "Upload the test report from CI as an artifact whose name matches `evidence.artifacts`, such as `test-results`. " +
			"To do without reports, set that key to `[]`."
	)
	if len(p.policy.Artifacts) == 0 {
		c.add(Noted, "", "The policy reads no reports, so there is no pass rate, and a failed test behind a green job goes unseen.")
		return nil
	}
	recent, err := p.repo.LatestArtifacts(ctx)
	artifacts := recent.Artifacts
	if err != nil {
		return err
	}
	var others, empty []string
	for _, artifact := range artifacts {
		if !evidence.ReadsArtifact(p.policy.Artifacts, artifact.Name) {
			others = appendNew(others, artifact.Name)
			continue
		}
		if artifact.Expired || len(empty) == opened || slices.Contains(empty, artifact.Name) {
			continue
		}
		download, err := p.repo.DownloadArtifact(ctx, artifact.ID, largest)
		if err != nil {
			return err
		}
		switch reports, err := countReports(download); {
		case err != nil:
			c.add(Problem, "Make the job write a whole report.", "The artifact %s cannot be read: %v.", rules.Code(artifact.Name), err)
			return nil
		case reports > 0:
			c.add(Sound, "", "Reports arrive in the artifact %s, last on %s.", rules.Code(artifact.Name), artifact.CreatedAt.UTC().Format("2006-01-02"))
			return nil
		}
		empty = append(empty, artifact.Name)
	}
	switch {
	case len(empty) > 0:
		c.add(Problem, fix, "No report that wiggum can read is in %s.", codes(empty))
	case len(others) > 0:
		c.add(Problem, fix, "No reports arrive: the latest artifacts have other names, such as %s.", codes(others[:min(len(others), opened)]))
	default:
		c.add(Problem, fix, "No reports arrive, so there is no pass rate, and a failed test behind a green job goes unseen.")
	}
	return nil
}

func countReports(artifact github.Download) (reports int, err error) {
	defer artifact.Close()
	tally := evidence.NewTally("", nil)
	err = evidence.Unpack(artifact, func(name string, r io.Reader) error {
		err := tally.AddHead(name, r)
		if err == nil {
			reports++
		}
		return err
	})
	return reports, err
}
