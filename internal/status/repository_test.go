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
	return OpenPull{Number: number, Component: component, Next: next, Since: now.Add(-waited), Reason: "It changes the policy.", Action: "Read the change."}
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
	if got, want := OfRepository(calm(), now).String(), "Nothing needs you.\nAgents: claude busy, codex free."; got != want {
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
  - The gate check 'smoke' is red, so nothing merges but its repair.
    Mend it in a pull request labelled 'repair', or comment '/wiggum revert REASON' on the merge that broke it.
  - codex is SUSPENDED. The way back: a maintainer resumes it.
    When the cause is mended, run 'wiggum resume codex'.
  - jules is ACTIVE. Threat: Panic.
    Read its vetoed pull requests. Each clean commit lowers the threat.
  - #4 waits for a person. It changes the policy.
    Read the change.
  - #3 has waited for claude since 2030-03-01 06:00 UTC. It changes the policy.
    Ask claude to go on, or close it with '/wiggum reject REASON'.
  - No sweep has run in the last day, so suspensions do not end.
    Run 'wiggum doctor'.
  - The last 4 merges changed only docs: the seam may be stale.
    Name a new 'seam' in amygdala.yml.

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

func TestAFinishedDraftIsListedAfterADay(t *testing.T) {
	for waited, listed := range map[time.Duration]bool{23 * time.Hour: false, 24 * time.Hour: true} {
		repo := calm()
		repo.Pulls = []OpenPull{pull(1, "claude", rules.Merge, waited), pull(2, "claude", rules.Merge, waited)}
		repo.Pulls[0].Draft = true
		if needs := OfRepository(repo, now).Needs; (len(needs) == 1 && needs[0].Kind == Draft && needs[0].Pull == 1) != listed {
			t.Errorf("after %v: %+v", waited, needs)
		}
	}
}

func TestATrialCountsOnlyWhatItsConditionDoes(t *testing.T) {
	inARow, share := health.Condition{Window: 3, Rate: 1}, health.Condition{Window: 5, Rate: 0.8}
	for _, c := range []struct {
		condition      health.Condition
		outcomes, want string
	}{
		{inARow, "", "0 of 3 in a row"},
		{inARow, "SFS", "1 of 3 in a row"},
		{inARow, "FSSSS", "3 of 3 in a row"},
		{share, "SFS", "2 of 4 successes, in 3 of 5 outcomes"},
		{share, "SSSFFSS", "3 of 4 successes, in 5 of 5 outcomes"},
	} {
		var history health.History
		for _, letter := range "SS" + c.outcomes { // The first two came before the suspension.
			history.Outcomes = append(history.Outcomes, health.Outcome{Component: "codex", Grade: map[rune]health.Grade{'S': health.Success, 'F': health.Failure}[letter]})
		}
		breaker := health.Breaker{Status: health.Suspended, Resume: c.condition, Entered: health.Place{Status: health.Suspended, Lines: 2}}
		if got := trialOf("codex", breaker, history).String(); got != c.want {
			t.Errorf("%s under %s: got %q, want %q", c.outcomes, c.condition, got, c.want)
		}
	}
}
