package main

import (
	"errors"
	"os/exec"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestTheAmygdalaOfAClonesRemote(t *testing.T) {
	hub, err := sandbox.Start()
	if err != nil {
		t.Fatal(err)
	}
	defer hub.Close()
	repo := hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": "components:\n  writer: {consecutive_failures_trigger: 1}\n  reviewer: {}\n"})
	t.Setenv("GITHUB_API_URL", hub.URL)
	t.Setenv("GITHUB_TOKEN", repo.ActionsToken())
	t.Setenv("GITHUB_REPOSITORY", "")
	t.Chdir(t.TempDir())
	for _, args := range [][]string{{"init"}, {"remote", "add", "origin", hub.URL + "/acme/shop.git"}} {
		if out, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("%s: %v", out, err)
		}
	}
	expect := func(line string, want exit.Status, says string) {
		t.Helper()
		var out strings.Builder
		root := rootCommand()
		root.SetArgs(strings.Fields(line))
		root.SetOut(&out)
		err := root.ExecuteContext(t.Context())
		got, isStatus := errors.AsType[exit.Status](err)
		if err != nil && !isStatus {
			got = exit.CouldNotRun
			out.WriteString(err.Error())
		}
		if got != want || !strings.Contains(out.String(), says) {
			t.Errorf("%s: got %d and %q, want %d and %q", line, got, &out, want, says)
		}
	}
	expect("record nobody failure", exit.CouldNotRun, "known: writer, reviewer")
	expect("record writer failure", exit.Proceed, "ACTIVE -> SUSPENDED")
	expect("tick --repo acme/shop", exit.Proceed, "No status changed.")
	if issues := repo.Issues(); len(issues) != 1 {
		t.Errorf("got %d tracking issues", len(issues))
	}

	hub.ResetRequests()
	expect("status writer", exit.Human, "writer is SUSPENDED")
	expect("status reviewer", exit.Proceed, "reviewer is ACTIVE")
	expect("status", exit.Proceed, "quarantined")
	expect("status writer --repo acme/typo", exit.CouldNotRun, "404")
	repo.Commit(ledger.BranchName, "Break it", sandbox.Files{ledger.StateFile: "{"})
	expect("status", exit.CouldNotRun, "unknown")
	expect("record writer success", exit.CouldNotRun, ledger.StateFile)
	if writes, err := hub.Writes(), hub.Check(); len(writes) > 0 || err != nil {
		t.Errorf("got the writes %v, and %v", writes, err)
	}
}
