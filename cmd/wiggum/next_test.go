package main

import (
	"errors"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestNextAndTheBriefFollowAnAgentsWork(t *testing.T) {
	hub := must(sandbox.Start())
	defer hub.Close()
	repo := hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": `required_checks: [test]
gate: {checks: [test]}
components:
  bot: {match: {authors: ["bot[bot]"]}, consecutive_failures_trigger: 1}
  other: {consecutive_failures_trigger: 1}
`})
	for name, value := range map[string]string{"GITHUB_API_URL": hub.URL, "GITHUB_TOKEN": repo.ActionsToken(), "GITHUB_REPOSITORY": repo.Name, "GITHUB_RUN_ID": ""} {
		t.Setenv(name, value)
	}
	t.Chdir(t.TempDir())
	expect := func(line string, want exit.Status, says ...string) {
		t.Helper()
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(strings.Fields(line))
		root.SetOut(&out)
		hub.ResetRequests()
		err := root.ExecuteContext(t.Context())
		got, isStatus := errors.AsType[exit.Status](err)
		if err != nil && !isStatus {
			got = exit.CouldNotRun
		}
		for _, words := range says {
			if got != want || !strings.Contains(out.String(), words) {
				t.Errorf("%s: got %d (%v) and %q, want %d and %q", line, got, err, &out, want, words)
			}
		}
		if !strings.HasPrefix(line, "record") && len(hub.Writes()) > 0 {
			t.Errorf("%s wrote %v", line, hub.Writes())
		}
	}
	open := func(author, name string) *sandbox.Pull {
		return repo.OpenPull(sandbox.PullSpec{Author: author, Title: "Add " + name, Files: sandbox.Files{name + ".py": "A = 1\n"}})
	}
	expect("next bot", exit.Wait, "wait: The gate has no result at `test`")
	repo.Run(sandbox.DefaultBranch, sandbox.Pass("test"))
	open("dana", "notes").Run(sandbox.Fail("test"))
	expect("next --json", exit.Proceed, `"action": "start"`, `"pull": null`, `"findings": []`)

	first, second, third := open("bot[bot]", "tax"), open("bot[bot]", "bill"), open("bot[bot]", "ship")
	expect("next bot", exit.Wait, "wait: #2")
	second.Run(sandbox.Fail("test"))
	third.Run(sandbox.Fail("test"))
	expect("next BOT", exit.Author, "fix: #3", "`test` of the workflow `CI` failed", "Fix: ")
	expect("next other", exit.Proceed, "start: Nothing waits")
	expect("brief bot", exit.Proceed, "#2, `Add tax`, waits on CI", "#4, `Add ship`, waits on you.\n  - `checks-")

	for _, pull := range []*sandbox.Pull{first, second, third} {
		pull.Close("bot[bot]")
	}
	expect("record bot failure", exit.Proceed, "SUSPENDED")
	expect("next bot", exit.Proceed, "start: ", "as a trial")
	repo.Commit(sandbox.DefaultBranch, "Break it", sandbox.Files{"cart.py": "("})
	repo.Run(sandbox.DefaultBranch, sandbox.Fail("test"))
	expect("next bot", exit.Author, "repair: ", "labelled `repair`")
	expect("record other failure", exit.Proceed, "SYSTEM_PAUSED")
	expect("next bot", exit.Human, "stop: ")
	repo.Commit(ledger.BranchName, "Break it", sandbox.Files{ledger.StateFile: "{"})
	expect("next bot", exit.CouldNotRun, "")
}
