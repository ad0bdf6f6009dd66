package ledger

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/sandbox"
)

// A folder reads every archive, so it shows what a branch must make of the summary.
func TestTheSummaryChangesNoDecision(t *testing.T) {
	for seed := range uint64(2) {
		random, h, whole := rand.New(rand.NewPCG(seed, 0)), host(t), folderOf(t, nil)
		policy, last := testPolicy(), 0
		policy.Components[1].Resume = health.Condition{Window: []int{5, keptOutcomes + 20}[seed], Rate: 0.4}
		outcome := func() health.Outcome {
			last++
			id := []int{last, last, last, random.IntN(last)}[random.IntN(4)]
			return health.Outcome{
				Component: []string{"writer", "Writer", "writer", "reviewer"}[random.IntN(4)], ID: fmt.Sprint("pr-", id), Reason: strings.Repeat("x", 1500),
				Grade: []health.Grade{health.Success, health.Success, health.Failure, health.Failure, health.Void}[random.IntN(5)],
			}
		}
		for hour := 0; hour < 240; hour += 20 {
			var others []health.Outcome // which another program has logged
			for range []int{300, 0, 2}[hour%3] {
				others = append(others, outcome())
			}
			lines, err := jsonLines(others...)
			check(t, err)
			change := recordingUnder(t.Context(), policy, hour, outcome(), outcome())
			for _, store := range []Store{h.store(), whole} {
				check(t, store.Update(t.Context(), func(book *Book) error {
					return errors.Join(book.appendLog(t.Context(), outcomeLog, lines), change(book))
				}))
			}
			files := h.repo.Files(BranchName)
			for _, name := range []string{StateFile, outcomeLog, supervisorLog, "README.md"} {
				if got, want := files[name], text(t, whole, name); got != want {
					t.Fatalf("seed %d, hour %d: %s is\n%.3000s\nwant\n%.3000s", seed, hour, name, got, want)
				}
			}
		}
		if !strings.Contains(h.repo.Files(BranchName)[summaryFile], `"omitted":{"reviewer":`) {
			t.Errorf("seed %d: the summary omits nothing of the quieter component", seed)
		}
	}
}

func TestTheCostOfAHistoryDoesNotGrow(t *testing.T) {
	h := host(t)
	var log strings.Builder
	for n := range 1500 {
		fmt.Fprintf(&log, `{"component": "writer", "outcome": "success", "id": "pr-%d", "reason": "%s"}`+"\n", n, strings.Repeat("x", 1000))
	}
	h.repo.Commit(BranchName, "Theirs", sandbox.Files{outcomeLog: log.String()})
	record(t, h.store(), 0)
	const open, files, commit = 1, 4, 3
	for _, step := range []struct {
		name     string
		outcomes []health.Outcome
		want     int
	}{
		{"an idle tick", nil, open + files},
		{"a new outcome", []health.Outcome{failure("pr-1500")}, open + files + commit},
		{"an old one again", []health.Outcome{{Component: "writer", Grade: health.Success, ID: "PR-7"}}, open + files + 1},
	} {
		if got := h.requests(func() { record(t, h.store(), 0, step.outcomes...) }); got != step.want {
			t.Errorf("%s took %d requests, want %d: %v", step.name, got, step.want, h.hub.Requests())
		}
	}
	summary := h.repo.Files(BranchName)[summaryFile]
	h.repo.Commit(BranchName, "Spoil it", sandbox.Files{summaryFile: "{"})
	if record(t, h.store(), 0); h.repo.Files(BranchName)[summaryFile] != summary {
		t.Error("a spoiled summary was not made again")
	}
}
