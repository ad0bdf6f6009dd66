package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
)

var (
	errNoToken  = errors.New("there is no token for GitHub; set GITHUB_TOKEN or GH_TOKEN, or run `gh auth login`")
	errNoRemote = errors.New("this folder has no remote on GitHub; name the repository with --repo OWNER/REPO")
)

// connect opens the repository that a flag names, or else the workflow's, or that of the clone's remote.
func connect(ctx context.Context, name string) (*github.Repo, error) {
	if name = cmp.Or(name, os.Getenv("GITHUB_REPOSITORY")); name == "" {
		if name = remoteRepository(ctx); name == "" {
			return nil, errNoRemote
		}
	}
	client, err := newClient(ctx)
	if err != nil {
		return nil, err
	}
	return client.Repo(name)
}

func newClient(ctx context.Context) (*github.Client, error) {
	token := strings.TrimSpace(cmp.Or(os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN")))
	if token == "" {
		// Asking by host keeps one server's token from going to another.
		token = output(ctx, "gh", "auth", "token", "--hostname", webHost())
	}
	if token == "" {
		return nil, errNoToken
	}
	return github.New(github.Config{BaseURL: os.Getenv("GITHUB_API_URL"), GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL"), Token: token})
}

// remotePolicies reads what `extends` names. It looks for a token only when that is needed.
func remotePolicies(ctx context.Context) config.Remote {
	connected := sync.OnceValues(func() (*github.Client, error) { return newClient(ctx) })
	return func(repo string) config.Reader {
		client, err := connected()
		if errors.Is(err, errNoToken) {
			return nil
		}
		if err != nil {
			return func(string) ([]byte, error) { return nil, err }
		}
		return collect.RemotePolicies(ctx, client)(repo)
	}
}

// webHost is the host of the GitHub whose API is in use.
func webHost() string {
	api, err := url.Parse(cmp.Or(os.Getenv("GITHUB_API_URL"), github.DefaultURL))
	if err != nil {
		return "" // The client refuses the address, and says why.
	}
	return strings.TrimPrefix(api.Hostname(), "api.")
}

// remoteRepository returns OWNER/REPO from the clone's remote, or "" if it has none on GitHub.
func remoteRepository(ctx context.Context) string {
	remotes := strings.Fields(output(ctx, "git", "remote"))
	if len(remotes) == 0 {
		return ""
	}
	remote := remotes[0]
	for _, name := range remotes {
		if name == "origin" {
			remote = name
		}
	}
	address := output(ctx, "git", "remote", "get-url", "--", remote)
	if !strings.Contains(address, "://") { // git@host:owner/repo
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	// The same name on another server is another repository.
	host := strings.TrimPrefix(strings.ToLower(parsed.Hostname()), "ssh.")
	name := strings.TrimSuffix(strings.Trim(parsed.Path, "/"), ".git")
	if (host != webHost() && host != "github.com") || strings.Count(name, "/") != 1 {
		return ""
	}
	return name
}

// output returns what a helper program prints, or "" if it is absent or has no answer.
func output(ctx context.Context, name string, args ...string) string {
	printed, err := exec.CommandContext(ctx, name, args...).Output()
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(printed))
}

// openPull reads OWNER/REPO#N, a pull request's URL, or a number in the clone's own repository.
func openPull(ctx context.Context, text string) (*supervisor.Supervisor, int, error) {
	name, digits, _ := strings.Cut(text, "#")
	if parsed, err := url.Parse(text); err == nil && parsed.Host != "" {
		name, digits, _ = strings.Cut(strings.TrimPrefix(parsed.Path, "/"), "/pull/")
		digits, _, _ = strings.Cut(digits, "/")
	} else if !strings.Contains(text, "#") {
		name, digits = "", text
	}
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 {
		return nil, 0, fmt.Errorf("--pr: %q is no pull request; write OWNER/REPO#N or its URL", text)
	}
	repo, err := connect(ctx, name)
	if err != nil {
		return nil, 0, err
	}
	// A job that asks for the verdict must not wait for itself.
	job, err := supervisor.ThisJob(repo.FullName())
	return supervisor.New(repo, supervisor.Options{Job: job, Secrets: supervisor.EnvironmentSecrets()}), number, err
}
