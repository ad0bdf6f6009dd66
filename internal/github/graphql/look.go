package graphql

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// List is as much of a list as one query gave.
type List[T any] struct {
	Items []T
	Whole bool
}

// Ask says what Look is to read, besides the two branches and the open pull requests.
type Ask struct {
	Pull    int       // zero for none
	Records [2]string // the two places of the pull request's file on the state branch
	Files   bool      // the policy, the index and the amygdala's state
	Logs    bool      // the calibration log and the supervisor's, and the summary of their archives
}

// View is a repository at one moment.
type View struct {
	Repository github.Repository
	// Mainline is the latest commits of the default branch, newest first.
	Mainline List[github.Commit]
	// State is the head of the state branch, and zero if there is none.
	State github.Commit
	// Oldest and Newest are the two ends of the list of open pull requests, each oldest first.
	Oldest, Newest []Head
	OpenCount      int
	// Paths holds the changed files of the ten newest, with a pull request asked for, and unless there are over a hundred.
	Paths map[Head][]string

	Checks map[string]Checks // of Mainline, and of the pull request's head and the commit that it starts from
	Files  map[Place]File
	Pull   *Pull
}

// Head is an open pull request's head commit.
type Head struct {
	Number int
	SHA    string
}

// Look reads in one query, at one point, what a judgement needs but for patches, artifacts and logs.
func (r *Repo) Look(ctx context.Context, ask Ask) (*View, error) {
	answer, err := typed.Look(ctx, r.optional(), r.owner, r.name, int64(ask.Pull), cmp.Or(ask.Records[0], "-"), cmp.Or(ask.Records[1], "-"), ask.Pull != 0, ask.Files, ask.Logs)
	if err != nil {
		return nil, err
	}
	repo := answer.Repository
	tip, found := repo.DefaultBranchRef.Target.(*typed.TipCommit)
	if !found || len(tip.History.Nodes) == 0 {
		return nil, errors.New("GraphQL Look: the repository has no default branch")
	}
	v := &View{
		Repository: github.Repository{FullName: repo.NameWithOwner, DefaultBranch: repo.DefaultBranchRef.Name},
		OpenCount:  int(repo.Oldest.TotalCount), Checks: map[string]Checks{}, Files: map[Place]File{}, Paths: map[Head][]string{},
	}
	v.Mainline.Whole = !tip.History.PageInfo.HasNextPage
	for i, node := range tip.History.Nodes {
		v.Mainline.Items = append(v.Mainline.Items, commitFrom(node.GitCommit))
		var opened typed.Suites
		if i < len(tip.Checked.Nodes) {
			opened = tip.Checked.Nodes[i].CheckSuites.Suites
		}
		v.Checks[node.Oid] = runsFrom(node.AllRuns, opened)
	}
	for _, node := range repo.Oldest.Nodes {
		v.Oldest = append(v.Oldest, Head{int(node.Number), node.HeadRefOid})
	}
	for _, node := range repo.Newest.Nodes {
		v.Newest = append(v.Newest, Head{int(node.Number), node.HeadRefOid})
	}
	for _, node := range repo.Latest.Nodes {
		paths := []string{}
		for _, file := range node.Files.Nodes {
			paths = append(paths, file.Path)
		}
		if int64(len(paths)) == node.Files.TotalCount {
			v.Paths[Head{int(node.Number), node.HeadRefOid}] = paths
		}
	}
	v.keep(ask.Files, tip.Oid, map[string]typed.FileEntry{"amygdala.yml": tip.PolicyFile.FileEntry, ".github/amygdala.yml": tip.TuckedPolicyFile.FileEntry})
	if state, exists := repo.State.Target.(*typed.StateTipCommit); exists {
		v.State = commitFrom(state.GitCommit)
		v.keep(ask.Files, state.Oid, map[string]typed.FileEntry{"index.json": state.IndexFile.FileEntry, "amygdala_state.json": state.AmygdalaFile.FileEntry})
		v.keep(ask.Pull != 0, state.Oid, map[string]typed.FileEntry{ask.Records[0]: state.RecordFile.FileEntry, ask.Records[1]: state.EndedRecordFile.FileEntry})
		v.keep(ask.Logs, state.Oid, map[string]typed.FileEntry{
			"calibration_log.jsonl": state.OutcomesFile.FileEntry, "supervisor_log.jsonl": state.TransitionsFile.FileEntry,
			"archive/summary.json": state.SummaryFile.FileEntry,
		})
	}
	if ask.Pull == 0 {
		return v, nil
	}
	pull := repo.PullRequest.WholePull
	if pull.Number != int64(ask.Pull) || !hasAllLabels(pull.Header) {
		return v, nil
	}
	v.Pull = pullFrom(pull, v.Repository)
	for _, first := range pull.Start.Nodes {
		for _, node := range first.Commit.Parents.Nodes {
			if _, seen := v.Checks[node.Oid]; !seen {
				v.Checks[node.Oid] = runsFrom(node.AllRuns, typed.Suites{})
			}
		}
	}
	for _, node := range pull.Head.Nodes {
		v.Checks[node.Commit.Oid] = checksFrom(node.Commit.Statuses, node.Commit.CheckSuites.Suites)
		for _, other := range node.Commit.AssociatedPullRequests.Nodes {
			if other.State == typed.PullRequestStateOpen {
				v.Pull.Associated = append(v.Pull.Associated, Head{int(other.Number), other.HeadRefOid})
			}
		}
	}
	return v, nil
}

func (v *View) keep(asked bool, commit string, entries map[string]typed.FileEntry) {
	for path, entry := range entries {
		if asked {
			v.Files[Place{commit, path}] = fileFrom(entry)
		}
	}
}

// Open returns the open pull requests that it has seen, oldest first.
func (v *View) Open() List[Head] {
	heads := slices.Concat(v.Oldest, v.Newest)
	slices.SortFunc(heads, func(a, b Head) int { return a.Number - b.Number })
	heads = slices.Compact(heads)
	return List[Head]{heads, len(heads) == v.OpenCount}
}

func commitFrom(node typed.GitCommit) github.Commit {
	commit := github.Commit{SHA: node.Oid}
	commit.Git.Message, commit.Git.Tree.SHA, commit.Git.Committer.Date = node.Message, node.Tree.Oid, node.CommittedDate
	for _, parent := range node.Parents.Nodes {
		commit.Parents = append(commit.Parents, github.Object{SHA: parent.Oid})
	}
	return commit
}
