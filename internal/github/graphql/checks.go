package graphql

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// Checks is CI on one commit. Its lists are newest first, as REST's are.
type Checks struct {
	// Whole is false if the commit has more suites or check runs than were read.
	Whole bool
	// HasAllRuns may be true even so. Unopened then has the run of each suite whose check runs are missing, or a zero one.
	HasAllRuns bool
	Unopened   []github.Run
	Runs       []github.Run // with no HeadRepo, and no HeadBranch if that is a fork's or is gone
	CheckRuns  []github.CheckRun
	// Latest holds the latest status of each context, with no id. GraphQL has no history of them.
	Latest []github.Status

	suites, read int64
}

// maxSuites is how many suites the query Checks reads.
const maxSuites = 100

// FitsOneQuery reports whether Repo.Checks would read all the suites that these leave out.
func (c Checks) FitsOneQuery() bool { return c.read < c.suites && c.suites <= maxSuites }

// IsCrowded reports whether the commit has more suites than any query reads. Runs then has the oldest.
func (c Checks) IsCrowded() bool { return c.suites > maxSuites }

// Checks reads CI on any commit, for one point. Those of a commit that GitHub does not know yet are not Whole.
func (r *Repo) Checks(ctx context.Context, sha string) (Checks, error) {
	answer, err := typed.Checks(ctx, r.optional(), r.owner, r.name, sha)
	if err != nil {
		return Checks{}, err
	}
	commit, found := answer.Repository.Object.(*typed.CheckedObjectCommit)
	if !found {
		return Checks{}, nil
	}
	return checksFrom(commit.Statuses, commit.CheckSuites.Suites), nil
}

func checksFrom(commit typed.Statuses, suites typed.Suites) Checks {
	checks := Checks{suites: suites.TotalCount, read: int64(len(suites.Nodes))}
	checks.Whole = checks.read == checks.suites
	for _, suite := range suites.Nodes {
		if run, isRun := runFrom(suite.SuiteRun, commit.Oid, commit.Tree.Oid); isRun {
			checks.Runs = append(checks.Runs, run)
			checks.Whole = checks.Whole && run.Path != ""
		}
		checks.Whole = checks.Whole && int64(len(suite.CheckRuns.Nodes)) == suite.CheckRuns.TotalCount
		for _, node := range suite.CheckRuns.Nodes {
			check := github.CheckRun{
				ID: node.DatabaseId, Name: node.Name, Status: word(node.Status), Conclusion: word(node.Conclusion), ExternalID: node.ExternalId,
				StartedAt: node.StartedAt, CompletedAt: node.CompletedAt, HTMLURL: node.Url,
			}
			check.Suite.ID, check.App.ID, check.App.Slug = suite.DatabaseId, suite.App.DatabaseId, suite.App.Slug
			checks.CheckRuns = append(checks.CheckRuns, check)
		}
	}
	for _, node := range commit.Status.Contexts {
		checks.Latest = append(checks.Latest, github.Status{
			Context: node.Context, State: word(node.State), Description: node.Description, Creator: userFrom(node.Creator), CreatedAt: node.CreatedAt,
			TargetURL: node.TargetUrl,
		})
	}
	checks.HasAllRuns = checks.Whole
	sortRuns(checks.Runs)
	slices.SortFunc(checks.CheckRuns, func(a, b github.CheckRun) int { return cmp.Compare(b.ID, a.ID) })
	return checks
}

// runsFrom is checksFrom for a commit of whose suites only the first few were opened.
func runsFrom(commit typed.AllRuns, opened typed.Suites) Checks {
	opened.TotalCount = int64(len(opened.Nodes))
	checks := checksFrom(commit.Statuses, opened)
	checks.suites = commit.CheckSuites.TotalCount
	checks.HasAllRuns = checks.Whole && int64(len(commit.CheckSuites.Nodes)) == checks.suites
	for _, suite := range commit.CheckSuites.Nodes {
		if slices.ContainsFunc(opened.Nodes, func(s typed.SuitesNodesCheckSuite) bool { return s.DatabaseId == suite.DatabaseId }) {
			continue
		}
		run, isRun := runFrom(suite.SuiteRun, commit.Oid, commit.Tree.Oid)
		if checks.Unopened = append(checks.Unopened, run); isRun {
			checks.Runs, checks.HasAllRuns = append(checks.Runs, run), checks.HasAllRuns && run.Path != ""
		}
	}
	checks.Whole = checks.HasAllRuns && len(checks.Unopened) == 0
	sortRuns(checks.Runs)
	return checks
}

func sortRuns(runs []github.Run) {
	slices.SortFunc(runs, func(a, b github.Run) int { return cmp.Compare(b.ID, a.ID) })
}

// runFrom gives a run with no Path if GitHub names no file for it, as for the workflows that it runs by itself.
func runFrom(suite typed.SuiteRun, sha, tree string) (run github.Run, isRun bool) {
	node := suite.WorkflowRun
	run = github.Run{
		ID: node.DatabaseId, Name: node.Workflow.Name, Path: node.File.Path, WorkflowID: node.Workflow.DatabaseId, SuiteID: suite.DatabaseId,
		Event: node.Event, Status: word(suite.Status), Conclusion: word(suite.Conclusion), Attempt: int(node.RunAttempt),
		HeadBranch: suite.Branch.Name, HeadSHA: sha, CreatedAt: node.CreatedAt, UpdatedAt: node.UpdatedAt, HTMLURL: node.Url,
	}
	run.HeadCommit.Tree = tree
	return run, run.ID != 0
}

// word spells one of GraphQL's enums as REST does.
func word[Enum ~string](value Enum) string { return strings.ToLower(string(value)) }
