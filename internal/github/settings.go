package github

import (
	"context"
	"net/url"
)

// Access is what a token may do in a repository.
type Access struct {
	Repository
	// Permissions is nil for a token that is no person's, whose rights GitHub does not tell.
	Permissions *struct {
		Push bool `json:"push"`
	} `json:"permissions"`
}

// Access returns the repository with the token's rights in it.
func (r *Repo) Access(ctx context.Context) (Access, error) {
	return get[Access](ctx, r.Client, r.path(), nil)
}

// Protection is what guards a branch.
type Protection struct {
	RequiredChecks []string
	Rules          []string // the types of the rules that rulesets put on it, such as "update"
}

// Protection reads both classic protection and rulesets, by the routes that need no administrator.
// The branch need not exist.
func (r *Repo) Protection(ctx context.Context, branch string) (Protection, error) {
	type classic struct {
		Protection struct {
			Checks struct {
				Level    string   `json:"enforcement_level"`
				Contexts []string `json:"contexts"`
			} `json:"required_status_checks"`
		} `json:"protection"`
	}
	type rule struct {
		Type       string `json:"type"`
		Parameters struct {
			Checks []struct {
				Context string `json:"context"`
			} `json:"required_status_checks"`
		} `json:"parameters"`
	}
	var protection Protection
	found, err := get[classic](ctx, r.Client, r.path("branches", branch), nil)
	if err != nil && !IsNotFound(err) {
		return protection, err
	}
	if checks := found.Protection.Checks; checks.Level != "off" {
		protection.RequiredChecks = checks.Contexts
	}
	rules, err := list[rule](ctx, r.Client, r.path("rules", "branches", branch), nil)
	for _, rule := range rules {
		protection.Rules = append(protection.Rules, rule.Type)
		for _, check := range rule.Parameters.Checks {
			protection.RequiredChecks = append(protection.RequiredChecks, check.Context)
		}
	}
	return protection, err
}

// Folder returns the paths of what a folder of the default branch holds, and none if it is absent.
func (r *Repo) Folder(ctx context.Context, folder string) ([]string, error) {
	type entry struct {
		Path string `json:"path"`
	}
	entries, err := get[[]entry](ctx, r.Client, r.path("contents", folder), nil)
	if IsNotFound(err) {
		return nil, nil
	}
	var paths []string
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	return paths, err
}

// LatestPulls returns up to a hundred pull requests, open or closed, newest first.
func (r *Repo) LatestPulls(ctx context.Context) ([]Pull, error) {
	return get[[]Pull](ctx, r.Client, r.path("pulls"), paged(url.Values{"state": {"all"}}, 1))
}
