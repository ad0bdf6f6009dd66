package decide

import (
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// findReverts searches the default branch's new commits, which may have been pushed with no pull request.
func (d *Decision) findReverts(commits []github.Commit, since time.Time) (err error) {
	tip := commits[0].SHA
	known := slices.IndexFunc(commits, func(c github.Commit) bool { return c.SHA == d.index.Tip })
	if known >= 0 {
		commits = commits[:known]
	} else if commits, err = collect.CommitsSince(since).In(d.seen); err != nil {
		return err
	}
	for _, commit := range slices.Backward(commits) {
		d.then(func() error { return d.chargeReverts(collect.RevertedByCommit(commit), commit.SHA) })
	}
	// Once the mark is out of sight, moving it costs less than a request at each push.
	if d.has(event.KindSweep) || (known < 0 && d.index.Tip != "") {
		d.index.Tip = tip
	} else {
		d.ifCommitting(func() { d.index.Tip = tip })
	}
	return nil
}

// chargeReverts marks the pull requests that a commit reverts, and queues them to be settled anew.
func (d *Decision) chargeReverts(reverted collect.Need[[]int], commit string) error {
	numbers, err := reverted.In(d.seen)
	if err != nil {
		return err
	}
	for _, number := range numbers {
		record, err := d.record(number)
		if err != nil {
			return err
		}
		if record.RevertedBy != "" {
			continue
		}
		if err := d.countRecords(); err != nil {
			return err
		}
		// The mark is saved now, so that it outlives a failure to judge the pull request.
		record.RevertedBy, record.Settled = commit, ""
		if err := d.files.WriteRecord(d.index, number, record); err != nil {
			return err
		}
		d.index.Pulls[number] = state.Entry{Closed: d.Now, Todo: state.Judge}
		d.turns.add(number)
	}
	return nil
}
