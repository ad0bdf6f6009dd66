package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/worth"
)

const ownersPolicy = "required_checks: [test]\ncomponents:\n  claude: {match: {authors: ['claude[bot]']}}\n  codex: {}\n  jules: {}\n"

// owner is a maintainer at a terminal, whose repositories are in the sandbox.
type owner struct {
	*testing.T
	hub *sandbox.GitHub
}

func newOwner(t *testing.T) owner {
	hub, err := sandbox.Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hub.Close)
	t.Setenv("GITHUB_API_URL", hub.URL)
	t.Setenv("GITHUB_TOKEN", hub.Token(sandbox.Maintainer))
	return owner{t, hub}
}

// run returns what a command prints, and its error.
func (o owner) run(want exit.Status, args ...string) string {
	o.Helper()
	var out strings.Builder
	root := rootCommand()
	root.SetArgs(args)
	root.SetOut(&out)
	err := root.ExecuteContext(o.Context())
	got, isStatus := errors.AsType[exit.Status](err)
	if err != nil && !isStatus {
		got = exit.CouldNotRun
		out.WriteString(err.Error())
	}
	if got != want {
		o.Fatalf("%v exits %d, want %d: %s", args, got, want, &out)
	}
	return out.String()
}

func (o owner) says(text string, parts ...string) {
	o.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func decoded[T any](o owner, text string) (value T) {
	o.Helper()
	if err := json.NewDecoder(strings.NewReader(text)).Decode(&value); err != nil {
		o.Fatal(err)
	}
	return value
}

// sweep has the Action bring a repository up to date.
func (o owner) sweep(repo *sandbox.Repo) {
	o.Helper()
	client, err := github.New(github.Config{BaseURL: o.hub.URL, Token: repo.ActionsToken(), Unpaced: true})
	if err != nil {
		o.Fatal(err)
	}
	remote, err := client.Repo(repo.Name)
	if err == nil {
		_, err = supervisor.New(remote, supervisor.Options{}).Handle(o.Context(), event.Target{Kind: event.KindSweep})
	}
	if err != nil {
		o.Fatal(err)
	}
}

func agentsPull(repo *sandbox.Repo, files sandbox.Files) *sandbox.Pull {
	return repo.OpenPull(sandbox.PullSpec{Title: "Add a rate", Author: "claude[bot]", Files: files})
}

func TestStatusListsAConflictAndCIThatAwaitsApproval(t *testing.T) {
	o := newOwner(t)
	repo := o.hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": ownersPolicy, "cart.py": "total = 0\n"})
	agentsPull(repo, sandbox.Files{"cart.py": "total = 1\n"}).Run(sandbox.Pass("test"))
	o.sweep(repo)
	o.says(o.run(exit.Proceed, "status", "--repo", "acme/shop"), "Nothing needs you.")

	repo.Commit(sandbox.DefaultBranch, "Start at two", sandbox.Files{"cart.py": "total = 2\n"})
	agentsPull(repo, sandbox.Files{"tax.py": "RATE = 1\n"}).RunWorkflow(sandbox.RunSpec{Conclusion: "action_required"})
	o.says(o.run(exit.Proceed, "status", "--repo", "acme/shop"), "#1 has a conflict", "Have claude merge", "#2 has CI that awaits approval")
}

func TestStatusCostsNoRequestForAnOpenPullRequest(t *testing.T) {
	o := newOwner(t)
	repo := o.hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": ownersPolicy})
	for range 8 {
		agentsPull(repo, sandbox.Files{"tax.py": "RATE = 1\n"}).Run(sandbox.Running("test"))
	}
	o.sweep(repo)
	o.hub.ResetRequests()
	if o.says(o.run(exit.Proceed, "status", "--repo", "acme/shop"), "claude busy"); len(o.hub.Requests()) > 3 {
		t.Errorf("it took %d requests and queries", len(o.hub.Requests()))
	}
}

func TestSeveralRepositoriesComeWorstFirst(t *testing.T) {
	o := newOwner(t)
	for _, name := range []string{"acme/api", "acme/shop", "acme/web"} {
		o.sweep(o.hub.NewRepo(name, sandbox.Files{"amygdala.yml": ownersPolicy}))
	}
	o.hub.NewRepo("acme/handbook", sandbox.Files{"README.md": "No agents here.\n"})
	o.run(exit.Proceed, "suspend", "claude", "it", "loops", "--repo", "acme/shop")
	o.run(exit.Proceed, "pause", "a release", "--repo", "acme/web")
	order := func(want exit.Status, args ...string) string {
		var names []string
		for _, report := range decoded[status.Several](o, o.run(want, append(args, "--json")...)).Repos {
			names = append(names, report.Repo+" "+string(report.System))
		}
		return strings.Join(names, ", ")
	}
	page := filepath.Join(t.TempDir(), "morning.html")
	if got := order(exit.Proceed, "status", "--org", "acme", "--html", page); got != "acme/web SYSTEM_PAUSED, acme/shop ACTIVE, acme/api ACTIVE" {
		t.Errorf("the organisation has %s", got)
	}
	if got := order(exit.CouldNotRun, "status", "--repo", "acme/api", "--repo", "acme/typo"); got != "acme/typo UNKNOWN, acme/api ACTIVE" {
		t.Errorf("with a misspelt name there are %s", got)
	}
	written, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	o.says(string(written), "2 things need you", "Trial: 0 of 2 in a row")
	o.says(o.run(exit.CouldNotRun, "report", "--repo", "acme/api", "--repo", "acme/typo"), "acme/typo")
}

func TestOnlyAMaintainersTokenGivesOrders(t *testing.T) {
	o := newOwner(t)
	repo := o.hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": ownersPolicy + "maintainers: [" + sandbox.Maintainer + "]\n"})
	repo.SetRole("writer", "write")
	o.says(o.run(exit.CouldNotRun, "suspend", "claude", "--repo", "acme/shop"), "give a reason")
	o.says(o.run(exit.Proceed, "suspend", "Claude", "it loops", "--repo", "acme/shop"), "ACTIVE -> SUSPENDED")
	o.says(repo.Files(ledger.BranchName)["supervisor_log.jsonl"], `"reason":"it loops"`, `"by":"`+sandbox.Maintainer+`"`)
	for token, refusal := range map[string]string{o.hub.Token("writer"): "writer is no maintainer", repo.ActionsToken(): "no person's"} {
		t.Setenv("GITHUB_TOKEN", token)
		o.says(o.run(exit.CouldNotRun, "resume", "claude", "--repo", "acme/shop"), refusal)
	}
	o.run(exit.Human, "status", "claude", "--repo", "acme/shop")
}

func TestTheReportFollowsEachPullRequestToItsEnd(t *testing.T) {
	o := newOwner(t)
	repo := o.hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": ownersPolicy})
	open := func(name string, rider bool) *sandbox.Pull {
		files := sandbox.Files{name + ".py": "RATE = 1\n"}
		if rider {
			files["notes/"+name+"-thoughts.md"] = strings.Repeat("One more thought.\n", 60)
		}
		pull := agentsPull(repo, files)
		pull.Run(sandbox.Pass("test"))
		return pull
	}
	clean, cured, waived := open("tax", false), open("fee", true), open("tip", true)
	open("duty", true)
	o.sweep(repo)
	cured.SetBody("With notes/fee-thoughts.md.")
	waived.Comment(sandbox.Maintainer, "/wiggum waive file-list the notes are wanted")
	o.sweep(repo)
	for _, pull := range []*sandbox.Pull{clean, cured, waived} {
		pull.Merge(sandbox.Maintainer)
	}
	o.sweep(repo)
	repo.Commit(sandbox.DefaultBranch, "Revert it\n\nThis reverts commit "+clean.MergeCommit()+".", sandbox.Files{"tax.py": "RATE = 0\n"})
	o.sweep(repo)

	report := decoded[worth.Report](o, o.run(exit.Proceed, "report", "--repo", "acme/shop", "--json"))
	report.MedianMinutes = nil
	if want := (worth.Totals{Merged: 3, MergedUnread: 2, Reverted: 1, Held: 3}); report.Totals != want {
		t.Errorf("totals %+v, want %+v", report.Totals, want)
	}
	if want := map[string]worth.RuleCount{"file-list": {Blocked: 3, Cured: 1, Waived: 1}}; !reflect.DeepEqual(report.Rules, want) {
		t.Errorf("rules %+v, want %+v", report.Rules, want)
	}
	o.says(o.run(exit.Proceed, "report", "--repo", "acme/shop"), "3 merged, 2 of them unread", "Keep enforcing")
}
