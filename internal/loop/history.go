package loop

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/safefile"
	"github.com/wiggum/wiggum/rules"
)

// Mode is what kind of work the agent is asked for.
type Mode string

// The modes. Each SWITCH_MODE changes to the other.
const (
	Build Mode = "build"
	Debug Mode = "debug"
)

const (
	recentRounds = 3 // how far back the matrix looks for a trend
	keptFailing  = 500
)

// history is what the steps on one branch remember. Its size does not grow with their number.
type history struct {
	Branch   string            `json:"branch"`
	Counts   health.Metrics    `json:"counts"`
	Failures int               `json:"failures"` // in the last round
	Ticked   int               `json:"ticked"`   // the plan's boxes, in the last round
	MostRun  int               `json:"most_run"` // the most tests that any round ran
	Recent   []rules.Iteration `json:"recent"`   // oldest first; their trees are HEAD's
	// SeenFailing holds the tests that have failed in any round, which shows that a new one can.
	SeenFailing []string `json:"seen_failing,omitempty"`
}

func (h history) mode() Mode {
	if h.Counts.ModeSwitches%2 == 1 {
		return Debug
	}
	return Build
}

// with counts one more round.
func (h history) with(round rules.Iteration, failures, ticked int) history {
	var last rules.Iteration
	if len(h.Recent) > 0 {
		last = h.Recent[len(h.Recent)-1]
	}
	run := func(count *int, goesOn bool) {
		if *count++; !goesOn {
			*count = 0
		}
	}
	h.Counts.Iterations++
	run(&h.Counts.IterationsSinceCommit, round.Tree == last.Tree)
	run(&h.Counts.StagnationCount, len(h.Recent) > 0 && failures >= h.Failures && ticked <= h.Ticked)
	if round.Error != last.Error {
		h.Counts.SameErrorCount = 0
	}
	run(&h.Counts.SameErrorCount, round.Red)
	h.Failures, h.Ticked, h.MostRun = failures, ticked, max(h.MostRun, round.Passed+round.Failed)
	earlier := slices.DeleteFunc(slices.Clone(h.SeenFailing), func(test string) bool { return slices.Contains(round.Failing, test) })
	h.SeenFailing = slices.Concat(round.Failing, earlier)
	h.SeenFailing, round.Failing = h.SeenFailing[:min(len(h.SeenFailing), keptFailing)], nil
	h.Recent = slices.Concat(h.Recent[max(0, len(h.Recent)+1-recentRounds):], []rules.Iteration{round})
	return h
}

// iterations gives the recent rounds as the rules read them. The first stands for all before it too.
func (h history) iterations() []rules.Iteration {
	rounds := slices.Clone(h.Recent)
	rounds[0].Failing = h.SeenFailing
	return rounds
}

// after takes in a round's verdict. One that tells the agent to change its ways gives it time to.
func (h history) after(result health.Result) history {
	h.Counts.StagnationCount = result.Metrics.StagnationCount
	switch result.Verdict {
	case health.Reset:
		h.Counts.SameErrorCount = 0
	case health.SwitchMode:
		h.Counts.ModeSwitches++
		h.Counts.IterationsSinceCommit, h.Counts.StagnationCount = 0, 0
	}
	return h
}

// historyPath names the file by a digest, since branch names may be too long for one, or differ only in case.
func historyPath(ownDir, branch string) string {
	digest := sha256.Sum256([]byte(branch))
	return filepath.Join(ownDir, "steps", fmt.Sprintf("%x.json", digest[:8]))
}

func readHistory(ownDir, branch string) (h history, err error) {
	path := historyPath(ownDir, branch)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return h, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &h)
	}
	if err != nil {
		return h, fmt.Errorf("the history in %s cannot be read: %w; `wiggum step --reset` starts a new one", path, err)
	}
	return h, nil
}

func (h history) write(ownDir string) error {
	return writeJSON(historyPath(ownDir, h.Branch), h)
}

func writeJSON[T any](path string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return safefile.Replace(path, append(data, '\n'))
}
