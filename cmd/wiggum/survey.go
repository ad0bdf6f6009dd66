package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/page"
	"github.com/wiggum/wiggum/internal/status"
)

// surveyFlags are the flags of the commands that can look at several repositories.
type surveyFlags struct {
	stateFlags
	repos     []string
	org, html string
}

func (f *surveyFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.repos, "repo", nil, "a repository, as `OWNER/REPO`; may be repeated (default: the clone's remote)")
	cmd.Flags().StringVar(&f.org, "org", "", "every repository of this `organisation` that has a policy or state")
	cmd.Flags().StringVar(&f.html, "html", "", "also write a self-contained page to this `file`")
	f.addOutput(cmd)
}

func (f *surveyFlags) several() bool { return len(f.repos) > 1 || f.org != "" }

// open finds the state's one home.
func (f *surveyFlags) open(cmd *cobra.Command) (stateHome, error) {
	if len(f.repos) > 0 {
		f.repo = f.repos[0]
	}
	return f.stateFlags.open(cmd)
}

// survey reads the repositories that the flags name, worst first.
func (f *surveyFlags) survey(cmd *cobra.Command, survey *status.Survey) (all []status.Surveyed, err error) {
	if survey.Now, err = f.clock(); err != nil {
		return nil, err
	}
	repos, err := f.repositories(cmd)
	if err != nil {
		return nil, err
	}
	survey.OnlyUsers = f.org != ""
	switch all = survey.Of(cmd.Context(), repos); {
	case len(all) == 0:
		return nil, fmt.Errorf("no repository of %s that this token can see has a policy or state; run `wiggum init` in one", f.org)
	case !f.several():
		return all, all[0].Err
	}
	return all, nil
}

func (f *surveyFlags) repositories(cmd *cobra.Command) ([]*github.Repo, error) {
	if !f.several() {
		repo, err := connect(cmd.Context(), strings.Join(f.repos, ""))
		return []*github.Repo{repo}, err
	}
	if f.org != "" && len(f.repos) > 0 {
		return nil, errors.New("give --repo or --org, not both")
	}
	client, err := newClient(cmd.Context())
	if err != nil {
		return nil, err
	}
	names := f.repos
	if f.org != "" {
		listed, err := client.OrgRepos(cmd.Context(), f.org)
		if err != nil {
			return nil, fmt.Errorf("--org: %w", err)
		}
		for _, repo := range listed {
			if !repo.Archived && !repo.Disabled {
				names = append(names, repo.FullName)
			}
		}
	}
	var repos []*github.Repo
	for _, name := range names {
		repo, err := client.Repo(name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(repos, func(other *github.Repo) bool { return strings.EqualFold(other.FullName(), name) }) {
			repos = append(repos, repo)
		}
	}
	return repos, nil
}

func (f *surveyFlags) savePage(survey status.Survey, all []status.Surveyed) error {
	if f.html == "" {
		return nil
	}
	data, err := page.Write(survey, all, "https://"+webHost())
	if err == nil {
		err = os.WriteFile(f.html, data, 0o644)
	}
	if err != nil {
		return fmt.Errorf("--html: %w", err)
	}
	return nil
}
