package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	gh "github.com/google/go-github/v88/github"
)

// Access is what a token may do in a repository.
type Access struct {
	Repository
	// Permissions is nil for a token that is no person's, whose rights GitHub does not tell.
	Permissions *Permissions
}

// Permissions are a person's rights in a repository.
type Permissions struct{ Push bool }

// Access returns the repository with the token's rights in it.
func (r *Repo) Access(ctx context.Context) (Access, error) {
	found, err := answer(r.api().Repositories.Get(ctx, r.owner, r.name))
	access := Access{Repository: repositoryFrom(found)}
	// An installation's token, which starts with ghs_, is told that it may do nothing, often not even read.
	if rights := found.GetPermissions(); rights.GetPull() && !strings.HasPrefix(r.transport.config.Token, "ghs_") {
		access.Permissions = &Permissions{rights.GetPush()}
	}
	return access, err
}

// Viewer returns the person whose token this is. GitHub answers 403 to any other token.
func (c *Client) Viewer(ctx context.Context) (User, error) {
	found, err := answer(c.api().Users.Get(ctx, ""))
	return userFrom(found), err
}

// Protection is what guards a branch.
type Protection struct {
	RequiredChecks []string
	Rules          []string // which of "update", "pull_request" and "merge_queue" rulesets put on it
}

// Protection reads both classic protection and rulesets, by the routes that need no administrator.
// The branch need not exist.
func (r *Repo) Protection(ctx context.Context, branch string) (Protection, error) {
	var classic struct { // go-github's type lacks the level.
		Protection struct {
			Checks struct {
				Level    string `json:"enforcement_level"`
				Contexts []string
			} `json:"required_status_checks"`
		}
	}
	if err := r.read(ctx, "branches/"+escape(branch), &classic); err != nil && !IsNotFound(err) {
		return Protection{}, err
	}
	protection, err := r.rulesets(ctx, branch)
	if checks := classic.Protection.Checks; checks.Level != "off" {
		protection.RequiredChecks = append(checks.Contexts, protection.RequiredChecks...)
	}
	return protection, err
}

func (r *Repo) rulesets(ctx context.Context, branch string) (protection Protection, err error) {
	for number := 1; number != 0; {
		rules, response, err := r.api().Repositories.ListRulesForBranch(ctx, r.owner, r.name, escape(branch), new(pageNumber(number)))
		if rules, err = answer(rules, response, err); err != nil {
			return protection, err
		}
		protection.Rules = slices.Concat(protection.Rules, slices.Repeat([]string{"update"}, len(rules.GetUpdate())),
			slices.Repeat([]string{"pull_request"}, len(rules.GetPullRequest())), slices.Repeat([]string{"merge_queue"}, len(rules.GetMergeQueue())))
		for _, rule := range rules.GetRequiredStatusChecks() {
			protection.RequiredChecks = append(protection.RequiredChecks, each(rule.Parameters.RequiredStatusChecks, (*gh.RuleStatusCheck).GetContext)...)
		}
		number = response.NextPage
	}
	return protection, nil
}

// Folder returns the paths of what a folder of the default branch holds, and none if it is absent.
func (r *Repo) Folder(ctx context.Context, folder string) ([]string, error) {
	return r.FolderAt(ctx, "", folder)
}

// FolderAt is Folder as of a commit or branch.
func (r *Repo) FolderAt(ctx context.Context, ref, folder string) ([]string, error) {
	_, entries, response, err := r.api().Repositories.GetContents(ctx, r.owner, r.name, folder, &gh.RepositoryContentGetOptions{Ref: ref})
	if err = explain(response, err); IsNotFound(err) {
		return nil, nil
	}
	return each(entries, (*gh.RepositoryContent).GetPath), err
}

// LatestPulls returns up to a hundred pull requests, open or closed, newest first.
func (r *Repo) LatestPulls(ctx context.Context) ([]Pull, error) {
	return r.pullPage(ctx, gh.PullRequestListOptions{State: "all", ListOptions: firstPage})
}

// Grants is what an App has asked for: the events that it hears, and a level for each permission.
type Grants struct {
	Events      []string          `json:"events"`
	Permissions map[string]string `json:"permissions"`
}

// AppOfCheckRun returns the grants of the App that made a check run.
func (r *Repo) AppOfCheckRun(ctx context.Context, id int64) (Grants, error) {
	var check struct { // go-github has a field for each permission, and no way to ask by name.
		App Grants `json:"app"`
	}
	err := r.read(ctx, fmt.Sprint("check-runs/", id), &check)
	return check.App, err
}
