package status

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

var now = time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)

func pull(number int, component string, next rules.Next, waited time.Duration) OpenPull {
	return OpenPull{Number: number, Component: component, Next: next, Since: now.Add(-waited), Reason: "It changes the policy."}
}

func calm() Overview {
	return Overview{
		Policy:    health.DefaultPolicy(),
		State:     health.State{Amygdala: health.Amygdala{}.With("codex", health.Breaker{})},
		Gate:      []rules.GateCheck{{Name: "smoke", State: rules.GateGreen}},
		Pulls:     []OpenPull{pull(1, "claude", rules.Author, time.Hour), pull(2, "", rules.Author, 100*time.Hour)},
		LastSweep: now.Add(-time.Hour),
		Flakes:    []state.Flake{{Job: "unit"}, {Job: "e2e"}, {Job: "lint"}, {Job: "e2e"}, {Job: "build"}},
		Merges:    []state.Merge{{DocsOnly: true}, {}, {DocsOnly: true}, {DocsOnly: true}},
	}
}

func TestACalmRepositoryTakesTwoLines(t *testing.T) {
	if got, want := OfRepository(calm(), now).String(), "Nothing needs you.\nComponents: claude busy, codex free."; got != want {
		t.Errorf("got %q", got)
	}
}

func TestATroubledRepositorySaysWhatNeedsAPerson(t *testing.T) {
	repo := calm()
	repo.State.Amygdala = repo.State.Amygdala.With("codex", health.Breaker{Status: health.Suspended}).With("jules", health.Breaker{Threat: 0.8})
	repo.Gate[0].State = rules.GateRed
	repo.Pulls = append(repo.Pulls, pull(3, "claude", rules.Author, 3*time.Hour), pull(4, "devin", rules.Human, 0), pull(5, "cursor", rules.Wait, 0))
	repo.LastSweep, repo.Merges[1].DocsOnly = now.Add(-25*time.Hour), true
	want := `Needs you:
  - codex is SUSPENDED. The way back: a maintainer resumes it.
  - jules is ACTIVE. Threat: Panic.
  - The gate check smoke is red, so only a pull request labelled repair can merge.
  - #3 has waited for claude since 2030-03-01 06:00 UTC.
  - #4 waits for a person. It changes the policy.
  - No sweep has run in the last day, so suspensions do not end; run 'wiggum doctor'.
  - The last 4 merges changed only docs: the seam may be stale. Name a new 'seam' in amygdala.yml.

claude  ACTIVE        hung         #1 #3
codex   SUSPENDED     quarantined
devin   ACTIVE        blocked      #4
cursor  ACTIVE        blocked      #5
jules   ACTIVE        free

Last sweep: 2030-02-28 08:00 UTC
Flakiest jobs: e2e (2), build (1), lint (1)`
	if got := OfRepository(repo, now).String(); got != strings.ReplaceAll(want, "'", "`") {
		t.Errorf("got\n%s", got)
	}
}

func TestAStateThatCannotBeReadCallsNothingActive(t *testing.T) {
	repo := calm()
	repo.State.Amygdala, repo.State.Unreadable = health.Amygdala{}, "amygdala_state.json:1: not valid JSON"
	data, err := json.Marshal(OfRepository(repo, now))
	if got := string(data); err != nil || strings.Contains(got, "ACTIVE") || !strings.Contains(got, `"lane":"unknown"`) || !strings.Contains(got, repo.State.Unreadable) {
		t.Errorf("got %s, %v", got, err)
	}
}
