package graphql

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// Pull is a pull request. Its lists are oldest first.
type Pull struct {
	Header   github.Pull
	Rollup   Rollup
	Commits  List[github.Commit]
	Comments List[github.Comment] // with no reactions
	Reviews  List[github.Review]
	// Runs are those on its commits, newest first. They are not Whole once a commit has been pushed over.
	Runs List[github.Run]
	// LabelEvents says who added or removed each label.
	LabelEvents List[github.IssueEvent]
	// Writers says of each reviewer whether that account has write access.
	Writers map[string]bool
	// Closes is the issues that GitHub will close with it.
	Closes  []LinkedIssue
	Threads List[Thread]
	// Associated is some open pull requests that hold its head commit.
	Associated []Head

	HasQueue bool // its base has a merge queue
	Queued   bool
}

// LinkedIssue is an issue that a pull request closes.
type LinkedIssue struct {
	Repo   string
	Number int
	Closed bool
}

// Thread is a conversation on a line of the change. REST does not tell whether one is resolved.
type Thread struct {
	Path     string
	Line     int // zero if it is outdated, or on a whole file
	Resolved bool
}

func pullFrom(node typed.WholePull, repo github.Repository) *Pull {
	header := headerFrom(node.Header, repo)
	header.MergedBy, header.MergeCommitSHA, header.MergeableState = userFrom(node.MergedBy), node.MergeCommit.Oid, cmp.Or(header.MergeableState, word(node.MergeStateStatus))
	header.Commits, header.Comments, header.ChangedFiles = int(node.Commits.TotalCount), int(node.Comments.TotalCount), int(node.ChangedFiles)
	p := &Pull{Header: header, Rollup: rollupFrom(node.Rollup), Writers: map[string]bool{}, HasQueue: node.IsMergeQueueEnabled, Queued: node.IsInMergeQueue}

	p.addCommits(node)
	p.addEvents(node)
	p.Comments = commentsFrom(node.Comments.CommentList, header.Number)
	for _, review := range node.Reviews.Nodes {
		p.Reviews.Items = append(p.Reviews.Items, reviewFrom(review.Review))
		p.Writers[authorFrom(review.Author).Login] = review.AuthorCanPushToRepository
	}
	p.Reviews.Whole = int64(len(p.Reviews.Items)) == node.Reviews.TotalCount
	for _, thread := range node.ReviewThreads.Nodes {
		p.Threads.Items = append(p.Threads.Items, Thread{thread.Path, int(thread.Line), thread.IsResolved})
	}
	p.Threads.Whole = int64(len(p.Threads.Items)) == node.ReviewThreads.TotalCount
	for _, issue := range node.ClosingIssuesReferences.Nodes {
		p.Closes = append(p.Closes, issueFrom(issue.LinkedIssue))
	}
	return p
}

func (p *Pull) addCommits(node typed.WholePull) {
	p.Commits.Whole = len(node.Commits.Nodes) == p.Header.Commits
	p.Runs.Whole = p.Commits.Whole
	for _, listed := range node.Commits.Nodes {
		commit := listed.Commit
		p.Commits.Items = append(p.Commits.Items, commitFrom(commit.GitCommit))
		p.Commits.Whole = p.Commits.Whole && int64(len(commit.Parents.Nodes)) == commit.Parents.TotalCount
		p.Runs.Whole = p.Runs.Whole && int64(len(commit.CheckSuites.Nodes)) == commit.CheckSuites.TotalCount
		for _, suite := range commit.CheckSuites.Nodes {
			if run, isRun := runFrom(suite.SuiteRun, commit.Oid, commit.Tree.Oid); isRun {
				p.Runs.Items, p.Runs.Whole = append(p.Runs.Items, run), p.Runs.Whole && run.Path != ""
			}
		}
	}
	sortRuns(p.Runs.Items)
}

func (p *Pull) addEvents(node typed.WholePull) {
	p.LabelEvents.Whole = !node.TimelineItems.PageInfo.HasNextPage
	p.Runs.Whole = p.Runs.Whole && p.LabelEvents.Whole
	for _, item := range node.TimelineItems.Nodes {
		switch e := item.(type) {
		case *typed.EventLabeledEvent:
			p.LabelEvents.Items = append(p.LabelEvents.Items, github.IssueEvent{Event: "labeled", Actor: authorFrom(e.Actor), Label: e.Label.Name, CreatedAt: e.CreatedAt})
		case *typed.EventUnlabeledEvent:
			p.LabelEvents.Items = append(p.LabelEvents.Items, github.IssueEvent{Event: "unlabeled", Actor: authorFrom(e.Actor), Label: e.Label.Name, CreatedAt: e.CreatedAt})
		case *typed.EventHeadRefForcePushedEvent:
			p.Runs.Whole = false
		}
	}
}

func hasAllLabels(node typed.Header) bool {
	return int64(len(node.Labels.Nodes)) == node.Labels.TotalCount
}

// headerFrom gives a pull request as REST's lists do, and tells of a conflict too.
func headerFrom(node typed.Header, repo github.Repository) github.Pull {
	pull := github.Pull{
		Number: int(node.Number), NodeID: node.Id, Title: node.Title, Body: node.Body, State: "closed", Draft: node.IsDraft, User: authorFrom(node.Author),
		Head:      github.Side{Ref: node.HeadRefName, SHA: node.HeadRefOid, Repo: github.Repository{FullName: node.HeadRepository.NameWithOwner}},
		Base:      github.Side{Ref: node.BaseRefName, SHA: node.BaseRefOid, Repo: repo},
		CreatedAt: node.CreatedAt, UpdatedAt: node.UpdatedAt, ClosedAt: node.ClosedAt, MergedAt: node.MergedAt,
	}
	if node.State == typed.PullRequestStateOpen {
		pull.State = "open"
	}
	if !pull.IsFork() {
		pull.Head.Repo = repo
	}
	if node.Mergeable == typed.MergeableStateConflicting {
		pull.MergeableState = "dirty"
	}
	for _, label := range node.Labels.Nodes {
		pull.Labels = append(pull.Labels, github.Label{Name: label.Name})
	}
	return pull
}

// userFrom spells a login as REST does. GraphQL leaves [bot] out, and calls Copilot by its App's name.
func userFrom(account typed.Account) github.User {
	user := github.User{Login: account.Login, Type: account.Typename}
	switch {
	case user.Type != "Bot":
	case user.Login == "copilot-swe-agent":
		user.Login = "Copilot"
	default:
		user.Login = strings.TrimSuffix(user.Login, "[bot]") + "[bot]"
	}
	return user
}

// authorFrom is userFrom where there was always somebody. REST calls an account that has been deleted ghost.
func authorFrom(account typed.Account) github.User {
	return cmp.Or(userFrom(account), github.User{Login: "ghost", Type: "User"})
}

func reviewFrom(node typed.Review) github.Review {
	return github.Review{
		ID: idFrom(node.FullDatabaseId), State: string(node.State), Body: node.Body, User: authorFrom(node.Author),
		Commit: node.Commit.Oid, SubmittedAt: node.SubmittedAt,
	}
}

func issueFrom(node typed.LinkedIssue) LinkedIssue {
	return LinkedIssue{node.Repository.NameWithOwner, int(node.Number), node.State == typed.IssueStateClosed}
}

func idFrom(number json.Number) int64 {
	id, _ := number.Int64() // Decoding has refused what is no number, and null is zero.
	return id
}
