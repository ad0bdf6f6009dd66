package supervisor

import (
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

var keepState = flag.String("keep-state", "", "write the state branch of TestReleasedStateOpensWhole to this new folder")

// releaseWorld holds the same pull requests every time, and no state.
func releaseWorld(t *testing.T) (w *world, waived, rerun, trial *sandbox.Pull, failure *sandbox.Run) {
	w = newWorldAt(t, gated, time.Date(2026, 12, 1, 9, 0, 0, 0, time.UTC))
	w.smoke(sandbox.Pass("smoke"))
	waived = w.open(sandbox.PullSpec{Author: "contributor", Files: sandbox.Files{"notes/plan.md": rider}})
	waived.Run(sandbox.Pass("test"))
	rerun, trial = w.open(sandbox.PullSpec{}), w.clean("")
	failure = rerun.Run(sandbox.Fail("test"))
	failure.Upload("test-results", junit(9, "test_yen"))
	return w, waived, rerun, trial, failure
}

// TestReleasedStateOpensWhole goes on from state branches that releases wrote. They are never
// edited: a new format gets a new folder beside them, from -keep-state.
func TestReleasedStateOpensWhole(t *testing.T) {
	if *keepState != "" {
		w, waived, _, trial, _ := releaseWorld(t)
		w.sweep()
		w.say(waived.Issue, "/wiggum waive file-list the plan was asked for")
		w.say(trial.Issue, "/wiggum record claude failure\n/wiggum record claude failure\n/wiggum record claude failure")
		w.must(os.Mkdir(*keepState, 0o755))
		for path, text := range w.repo.Files(ledger.BranchName) {
			w.must(os.MkdirAll(filepath.Dir(filepath.Join(*keepState, path)), 0o755))
			w.must(os.WriteFile(filepath.Join(*keepState, path), []byte(text), 0o644))
		}
	}
	folders, err := filepath.Glob("../../testdata/state-branch/*")
	if err != nil || len(folders) == 0 {
		t.Fatal("there is no released state to open", err)
	}
	for _, folder := range folders {
		w, waived, rerun, trial, failure := releaseWorld(t)
		files := sandbox.Files{}
		w.must(fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			text, err := os.ReadFile(filepath.Join(folder, path))
			files[path] = string(text)
			return err
		}))
		w.repo.Commit(ledger.BranchName, "As released", files)
		failure.Delete()
		rerun.Run(sandbox.Pass("test"))

		breakers, index, err := state.View(t.Context(), ledger.Branch(w.supervisor().repo))
		w.must(err)
		judged := !slices.ContainsFunc(w.pulls, func(p *sandbox.Pull) bool { return p.IsOpen() && index.Pulls[p.Number].Verdict == "" })
		if breakers.Amygdala.Breaker("claude").Status != health.Suspended || index.LastSweep.IsZero() || !judged {
			t.Errorf("%s: %+v, %+v", folder, breakers, index)
		}
		w.blockedBy(w.judge(waived))
		w.blockedBy(w.judge(rerun), "no-reruns", "amygdala")
		w.blockedBy(w.judge(trial), "amygdala")
		w.logged("failure", "failure", "failure", "pr-3 success")
	}
}
