package supervisor

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

const (
	// formatVersion is that of index.json and pulls/N.json.
	formatVersion = 1
	indexFile     = "index.json"

	day = 24 * time.Hour
	// commandLife is how long a command waits for its answer.
	commandLife = day
	// landingLife is how long a merge into another branch waits to reach the default one.
	landingLife = 30 * day
	flakeLife   = 30 * day
	keptMerges  = 20
	keptDigests = 1000
	keptPaths   = 100
)

// index is what is remembered of the whole repository, in one file, so that a sweep need not read
// a file for each pull request.
type index struct {
	Version   int       `json:"version"`
	LastSweep time.Time `json:"last_sweep,omitzero"`
	// Tip is the last commit of the default branch that was searched for reverts.
	Tip string `json:"tip,omitempty"`
	// Highest is the highest number that has a file under pulls/, which spares asking for a new one's.
	Highest int `json:"highest,omitempty"`
	// Pulls holds the open pull requests, and the closed ones that a sweep may still list.
	Pulls map[int]entry         `json:"pulls,omitempty"`
	Gate  map[string]gateMemory `json:"gate,omitempty"`
	// OwnJobs holds the jobs that wiggum has found itself running in.
	OwnJobs []Job `json:"own_jobs,omitempty"`
	// Answered holds, by id, when each comment with a command was written.
	Answered map[int64]time.Time `json:"answered,omitempty"`
	Outbox   []letter            `json:"outbox,omitempty"`
	Counted  map[string]int      `json:"counted,omitempty"`
	Flakes   []Flake             `json:"flakes,omitempty"`
	Merges   []Merge             `json:"merges,omitempty"`
}

// entry is the gist of a pull request's last judgement. The digests tell whether it still holds.
type entry struct {
	Head      string         `json:"head,omitempty"`
	Group     string         `json:"group,omitempty"` // its commit in the merge queue
	Component string         `json:"component,omitempty"`
	Repair    bool           `json:"repair,omitempty"`
	Verdict   health.Verdict `json:"verdict,omitempty"`
	Next      rules.Next     `json:"next,omitempty"`
	Reason    string         `json:"reason,omitempty"`
	// Since is when its head, or who must act, last changed.
	Since time.Time `json:"since,omitzero"`
	// Owed marks a green whose withdrawal failed, which every run tries again.
	Owed bool `json:"owed,omitempty"`
	// Merging marks one that merge.auto is to merge.
	Merging bool `json:"merging,omitempty"`
	// Restless marks one that every sweep judges again, such as one that waits for CI.
	Restless bool     `json:"restless,omitempty"`
	Paths    []string `json:"paths,omitempty"`

	Claim     string `json:"claim,omitempty"`
	Policy    string `json:"policy,omitempty"`
	Hold      string `json:"hold,omitempty"` // empty when neither gate nor amygdala held it
	CheckRuns string `json:"check_runs,omitempty"`
	Statuses  string `json:"statuses,omitempty"`

	// Signal and Comment are what was to be published after this entry was committed. Confirmed
	// is set once a sweep has found them on GitHub.
	Signal    signal `json:"signal,omitzero"`
	Comment   string `json:"comment,omitempty"`
	Observing bool   `json:"observing,omitempty"` // its green says nothing, and is never withdrawn
	Confirmed bool   `json:"confirmed,omitempty"`

	Closed time.Time `json:"closed,omitzero"`
	// Landing marks a merge whose issues wait for it to reach the default branch.
	Landing bool `json:"landing,omitempty"`
}

func (e entry) isOpen() bool { return e.Closed.IsZero() }

// Flake is one time that a job failed and then passed on the same code.
type Flake struct {
	Job     string    `json:"job"`
	Pull    int       `json:"pull"`
	Finding string    `json:"finding"`
	Time    time.Time `json:"time"`
}

// Merge is one merged pull request.
type Merge struct {
	Pull     int       `json:"pull"`
	DocsOnly bool      `json:"docs_only,omitempty"`
	Time     time.Time `json:"time"`
}

// record is pulls/N.json.
type record struct {
	Version int `json:"version"`
	health.Memory
	Reports *reportMemory `json:"reports,omitempty"`
	// Settled is the digest of the pull request's claim when its end was dealt with.
	Settled string `json:"settled,omitempty"`
	// Promised is what it said it would close when it was last seen open.
	Promised *promise `json:"promised,omitempty"`
	// Merge is set once the merge has been seen.
	Merge *mergeMemory `json:"merge,omitempty"`

	source string // a digest of the file that it was read from
}

type promise struct {
	Issues []string `json:"issues,omitempty"`
}

// mergeMemory is how far the work that follows a merge has come.
type mergeMemory struct {
	// Issues holds those that it closed as of the merge, so that a later edit adds none.
	Issues   []string `json:"issues,omitempty"`
	Closed   bool     `json:"closed,omitempty"`
	Reopened bool     `json:"reopened,omitempty"`
}

func recordFile(number int) string { return fmt.Sprintf("pulls/%d.json", number) }

func readIndex(ctx context.Context, book *ledger.Book) (*index, error) {
	ix := &index{Pulls: map[int]entry{}, Gate: map[string]gateMemory{}, Answered: map[int64]time.Time{}, Counted: map[string]int{}}
	if err := readJSON(ctx, book, indexFile, ix, &ix.Version); err != nil {
		return nil, err
	}
	if ix.Pulls == nil || ix.Gate == nil || ix.Answered == nil || ix.Counted == nil {
		return nil, unreadable(indexFile, fmt.Errorf("a key is null"))
	}
	return ix, nil
}

func (d *draft) readRecord(ctx context.Context, number int) (record, error) {
	r := record{Version: formatVersion, source: digest("")}
	if d.index.Highest > 0 && number > d.index.Highest {
		return r, nil
	}
	data, err := d.book.Read(ctx, recordFile(number))
	if r.source = digest(string(data)); err == nil {
		err = readJSON(ctx, d.book, recordFile(number), &r, &r.Version)
	}
	return r, err
}

func (d *draft) writeRecord(number int, r *record) error {
	if d.index.Highest == 0 { // If the index was lost, any open pull request may have a file.
		open, err := d.open()
		if err != nil {
			return err
		}
		for _, pull := range open {
			d.index.Highest = max(d.index.Highest, pull.Number)
		}
	}
	data, err := encode(r)
	if err == nil {
		d.book.Write(recordFile(number), data)
		d.index.Highest = max(d.index.Highest, number)
	}
	return err
}

// readJSON leaves the value as it is if the file is absent, but for its version.
func readJSON[T any](ctx context.Context, book *ledger.Book, path string, value *T, version *int) error {
	data, err := book.Read(ctx, path)
	if err != nil {
		return err
	}
	if data != nil {
		if err := json.Unmarshal(textfile.Decode(data), value); err != nil {
			return unreadable(path, err)
		}
	}
	if *version > formatVersion {
		return fmt.Errorf("%s on the branch %s has format version %d; upgrade wiggum", path, ledger.BranchName, *version)
	}
	*version = formatVersion
	return nil
}

func unreadable(path string, err error) error {
	return fmt.Errorf("%s on the branch %s cannot be read (%w); restore it from that branch's history", path, ledger.BranchName, err)
}

func encode[T any](value T) ([]byte, error) {
	data, err := json.MarshalIndent(value, "", "  ")
	return append(data, '\n'), err
}

// prune drops what can no longer matter, so that the file stays small.
func (ix *index) prune(now time.Time) {
	maps.DeleteFunc(ix.Pulls, func(_ int, e entry) bool {
		if e.Landing {
			return now.Sub(e.Closed) > landingLife
		}
		return !e.isOpen() && e.Closed.Before(ix.closedSince(now))
	})
	maps.DeleteFunc(ix.Answered, func(_ int64, written time.Time) bool { return now.Sub(written) > 2*commandLife })
	ix.Outbox = keep(ix.Outbox, func(l letter) bool { return now.Sub(l.Time) <= commandLife })
	ix.Flakes = keep(ix.Flakes, func(f Flake) bool { return now.Sub(f.Time) <= flakeLife })
	ix.Merges = last(ix.Merges, keptMerges)
	if len(ix.Counted) > keptDigests {
		oldest := last(slices.Sorted(maps.Values(ix.Counted)), keptDigests)[0]
		maps.DeleteFunc(ix.Counted, func(_ string, pull int) bool { return pull < oldest })
	}
}

// closedSince is how far back a sweep looks for closed pull requests. The first one leaves the
// repository's past alone.
func (ix *index) closedSince(now time.Time) time.Time {
	if ix.LastSweep.IsZero() {
		return now.Add(-time.Hour)
	}
	return ix.LastSweep.Add(-time.Hour)
}
