package decide

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// heartbeat is how often a sweep that changes nothing says that it ran.
const heartbeat = time.Hour

// commit is what settles whether the index is written, and what goes with it.
type commit struct {
	before  []byte   // the index as it was read
	extras  []func() // changes that are not worth a commit of their own
	cleared []string // the keys of earlier messages that have arrived
	// waiting holds the earlier entries of the pull requests that only wait, which is not worth a commit either.
	waiting map[int]state.Entry
}

// ifCommitting makes a change to the index only if something else calls for a commit.
func (d *Decision) ifCommitting(change func()) { d.commit.extras = append(d.commit.extras, change) }

func (d *Decision) noteIndex() (err error) {
	d.commit.before, err = json.Marshal(d.index)
	return err
}

func (d *Decision) saveIndex() error {
	after, err := d.indexLessWaiting()
	if err != nil {
		return err
	}
	sweepIsNews := d.has(event.KindSweep) && (d.Now.Sub(d.index.LastSweep) >= heartbeat || len(d.commit.cleared) > 0)
	if bytes.Equal(d.commit.before, after) && !d.files.Changed() && !sweepIsNews {
		return nil
	}
	if err := d.saveWaiting(); err != nil {
		return err
	}
	for _, change := range d.commit.extras {
		change()
	}
	d.index.Outbox = lists.Keep(d.index.Outbox, func(m state.Message) bool { return !slices.Contains(d.commit.cleared, m.Key) })
	// A sweep that left work undone must not move the mark that the next one looks back from.
	if d.has(event.KindSweep) && (len(d.plan.Unjudged) == 0 || d.index.LastSweep.IsZero()) {
		d.index.LastSweep = d.Now
	}
	d.index.Prune(d.Now)
	d.describeCommit()
	return d.files.WriteIndex(d.index)
}

func (d *Decision) describeCommit() {
	const named = 8
	var verdicts []string
	for _, number := range d.turns.order[:min(named, len(d.turns.order))] {
		// With no # before it, the number leaves no trace on the pull request's page.
		verdicts = append(verdicts, fmt.Sprintf("pr-%d %s", number, d.turns.judged[number].Result.Verdict))
	}
	switch {
	case d.Amend != nil: // It has described itself.
	case len(d.turns.order) > named:
		d.files.Describe(fmt.Sprintf("Judge %d pull requests", len(d.turns.order)))
	case len(verdicts) > 0:
		d.files.Describe("Judge " + strings.Join(verdicts, ", "))
	case d.has(event.KindSweep):
		d.files.Describe("Sweep")
	}
}

// record returns what is remembered of a pull request, with this decision's changes.
func (d *Decision) record(number int) (*state.Record, error) {
	if d.records[number] == nil {
		record, err := d.files.Record(d.index, number)
		if err != nil {
			return nil, err
		}
		d.records[number] = record
	}
	return d.records[number], nil
}

// countRecords comes before a record is written. If the index was lost, any open pull request may have one.
func (d *Decision) countRecords() error {
	if d.index.Highest > 0 {
		return nil
	}
	open, err := collect.OpenHeads().In(d.seen)
	for _, pull := range open {
		d.index.Highest = max(d.index.Highest, pull.Number)
	}
	if d.files.Revision() != "" {
		d.index.HighestEnded = d.index.Highest
	}
	return err
}
