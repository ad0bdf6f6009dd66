package graphql

import (
	"context"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql/typed"
)

// Rollup is enough of a pull request's checks and reviews to tell whether they have moved, and no more.
type Rollup struct {
	// Whole is false if the head has more checks than were read.
	Whole bool
	// CheckRuns and Statuses are the latest of each name, with no times, in GitHub's order.
	CheckRuns []github.CheckRun
	Statuses  []github.Status
	Runs      []github.Run // the latest few
	// Opinions counts the approvals and requests for changes that stand, and LastOpinion is the id of the latest.
	Opinions, LastOpinion int64
	// Sidebar is the issues that were linked by hand, of which no event tells.
	Sidebar []LinkedIssue
}

// OpenPull is an open pull request in a sweep.
type OpenPull struct {
	Header github.Pull
	Rollup Rollup
}

// A page is paid for by its size and not by what it holds. These are the most that one and two points buy.
const smallPage, largePage = 24, 41

// Sweep reads every open pull request, newest first, of which there are about so many. It is not Whole if one has over 100 labels.
func (r *Repo) Sweep(ctx context.Context, about int) (List[OpenPull], error) {
	open := List[OpenPull]{Whole: true}
	for after := ""; ; {
		size := int64(largePage)
		if about-len(open.Items) <= smallPage {
			size = smallPage
		}
		answer, err := typed.Sweep(ctx, r.optional(), r.owner, r.name, size, after)
		if err != nil {
			return List[OpenPull]{}, err
		}
		repo := github.Repository{FullName: answer.Repository.NameWithOwner, DefaultBranch: answer.Repository.DefaultBranchRef.Name}
		page := answer.Repository.PullRequests
		for _, node := range page.Nodes {
			open.Items = append(open.Items, OpenPull{headerFrom(node.Header, repo), rollupFrom(node.Rollup)})
			open.Whole = open.Whole && hasAllLabels(node.Header)
		}
		if !page.PageInfo.HasNextPage {
			slices.Reverse(open.Items)
			return open, nil
		}
		after = page.PageInfo.EndCursor
	}
}

func rollupFrom(node typed.Rollup) Rollup {
	contexts := node.StatusCheckRollup.Contexts
	rollup := Rollup{Whole: int64(len(contexts.Nodes)) == contexts.TotalCount, Opinions: node.Opinions.TotalCount}
	for _, review := range node.Opinions.Nodes {
		rollup.LastOpinion = idFrom(review.FullDatabaseId)
	}
	for _, issue := range node.Sidebar.Nodes {
		rollup.Sidebar = append(rollup.Sidebar, issueFrom(issue.LinkedIssue))
	}
	for _, context := range contexts.Nodes {
		switch c := context.(type) {
		case *typed.RolledUpCheckRun:
			check := github.CheckRun{ID: c.DatabaseId, Name: c.Name, Status: word(c.Status), Conclusion: word(c.Conclusion), ExternalID: c.ExternalId}
			check.App.ID = c.CheckSuite.App.DatabaseId
			rollup.CheckRuns = append(rollup.CheckRuns, check)
		case *typed.RolledUpStatusContext:
			rollup.Statuses = append(rollup.Statuses, github.Status{Context: c.Context, State: word(c.State), Description: c.Description, CreatedAt: c.CreatedAt})
		}
	}
	for _, head := range node.HeadSuites.Nodes {
		for _, suite := range head.Commit.CheckSuites.Nodes {
			if run, isRun := runFrom(suite.SuiteRun, "", ""); isRun {
				rollup.Runs = append(rollup.Runs, run)
			}
		}
	}
	return rollup
}
