package app

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/github"
)

// Permission is one that the App asks for, with the reason that its page gives.
type Permission struct{ Name, Level, Why string }

var permissions = []Permission{
	{"actions", "write", "runs, logs and test reports, and starting the workflow that wakes an agent"},
	{"checks", "write", "the wiggum check, and reading the others"},
	{"contents", "write", "the policy, diffs, the wiggum-state branch, and merging"},
	{"issues", "write", "commands, labels, notices, and closing linked issues"},
	{"merge_queues", "read", "hearing of merge groups"},
	{"metadata", "read", "who may give a command"},
	{"pull_requests", "write", "its comment, and reverts"},
	{"statuses", "read", "CI that reports by commit status"},
	{"workflows", "write", "merging, updating or reverting a pull request that changes a workflow"},
}

var events = []string{
	"check_run", "check_suite", "issue_comment", "merge_group", "pull_request", "pull_request_review", "pull_request_review_thread",
	"push", "status", "workflow_run",
}

// Lacks returns what a new App would ask for, and one with these grants has not.
func Lacks(has github.Grants) (unheard []string, denied []Permission) {
	return slices.DeleteFunc(slices.Clone(events), func(event string) bool { return slices.Contains(has.Events, event) }),
		slices.DeleteFunc(slices.Clone(permissions), func(p Permission) bool {
			return has.Permissions[p.Name] == p.Level || has.Permissions[p.Name] == "write"
		})
}

// manifest is GitHub's form for registering an App.
type manifest struct {
	Name        string `json:"name"`
	URL         string `json:"url"`
	Description string `json:"description"`
	Public      bool   `json:"public"`
	RedirectURL string `json:"redirect_url"`
	Hook        struct {
		URL    string `json:"url"`
		Active bool   `json:"active"`
	} `json:"hook_attributes"`
	Events      []string          `json:"default_events"`
	Permissions map[string]string `json:"default_permissions"`
}

func newManifest(r Registration, redirect string) (manifest, error) {
	const longestName = 34
	server, err := url.Parse(strings.TrimSpace(r.URL))
	if err != nil || server.Host == "" || (server.Scheme != "https" && server.Scheme != "http") || server.User != nil || server.RawQuery != "" {
		return manifest{}, errors.New("--url: say where GitHub will reach `wiggum serve`, such as https://wiggum.example.com")
	}
	if length := utf8.RuneCountInString(r.Name); length == 0 || length > longestName {
		return manifest{}, fmt.Errorf("--name: GitHub takes 1 to %d characters", longestName)
	}
	server.Fragment = ""
	root := strings.TrimSuffix(strings.TrimRight(server.String(), "/"), "/webhook")
	m := manifest{
		Name: r.Name, URL: root, Public: r.Public, RedirectURL: redirect, Events: events, Permissions: map[string]string{},
		Description: "Holds each pull request to the merge standards, and gives one verdict.",
	}
	m.Hook.URL, m.Hook.Active = root+"/webhook", true
	for _, p := range permissions {
		m.Permissions[p.Name] = p.Level
	}
	return m, nil
}

// formURL is where the GitHub that has some API takes a manifest.
func formURL(api, org string) string {
	web, isEnterprise := strings.CutSuffix(strings.TrimRight(api, "/"), "/api/v3")
	if !isEnterprise {
		web = strings.Replace(web, "://api.", "://", 1)
	}
	if org != "" {
		web += "/organizations/" + url.PathEscape(org)
	}
	return web + "/settings/apps/new"
}
