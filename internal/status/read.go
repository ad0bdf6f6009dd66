package status

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/internal/worth"
	"github.com/wiggum/wiggum/rules"
)

// atOnce bounds the requests under way for one repository's pull requests.
const atOnce = 6

// Reading is one look at a repository, from which more can be read at the same revision of the state.
type Reading struct {
	Overview
	source collect.Source
	book   *ledger.Book
	index  *state.Index
	open   []github.Pull
}

// UsesWiggum reports whether the repository has a policy or any state.
func (r *Reading) UsesWiggum() bool { return r.PolicyPath != "" || r.book.Revision() != "" }

// ReadSnags asks GitHub for what no event tells wiggum of: a conflict, and CI that awaits approval.
func (r *Reading) ReadSnags(ctx context.Context) error {
	var group errgroup.Group
	group.SetLimit(atOnce)
	rollups := r.source.Rollups(ctx, false)
	for i := range r.Pulls {
		pull := &r.Pulls[i]
		if seen, listed := rollups[pull.Number]; listed {
			pull.noteSnags(seen.Header, seen.Rollup.Checks)
			continue
		}
		group.Go(func() error {
			header, err := r.source.Header(ctx, pull.Number)
			var checks collect.Checks
			if unsaved := pull.Next == ""; err == nil && pull.Next != rules.Merge {
				checks, err = r.source.Checks(ctx, header.Head.SHA, collect.Wanted{Runs: true, Statuses: unsaved, CheckRuns: unsaved, Name: state.CheckName})
			}
			pull.noteSnags(header, checks)
			return err
		})
	}
	return group.Wait()
}

func (p *OpenPull) noteSnags(header github.Pull, head collect.Checks) {
	if p.Next == "" && head.SaysWait() { // A head that only waits for CI is not worth a commit, so its check alone says so.
		p.Verdict, p.Next, p.Reason = health.Pause, rules.Wait, "It waits for CI."
	}
	p.Conflicts, p.Unapproved = header.HasConflicts(), p.Next != rules.Merge && awaitsApproval(head.Runs)
}

func awaitsApproval(runs []github.Run) bool {
	return slices.ContainsFunc(runs, func(run github.Run) bool {
		replaced := func(other github.Run) bool {
			return other.Path == run.Path && other.Event == run.Event && other.ID > run.ID
		}
		return rules.Conclusion(run.Conclusion) == rules.AwaitingApproval && !slices.ContainsFunc(runs, replaced)
	})
}

// ReadHistory reads the outcomes. A log that makes no sense holds the components as a broken state file does.
func (r *Reading) ReadHistory(ctx context.Context) (err error) {
	r.History, err = History(ctx, r.book)
	if corrupt, ok := errors.AsType[*ledger.Corrupt](err); ok {
		r.BadLog, err = corrupt.Error(), nil
	}
	return err
}

// History reads the outcomes in a book.
func History(ctx context.Context, book *ledger.Book) (health.History, error) {
	outcomes, err := book.Outcomes(ctx)
	return health.History{Outcomes: outcomes}, err
}

// ReadAccounts returns what has come of the pull requests that are open, or ended since a moment.
func (r *Reading) ReadAccounts(ctx context.Context, since time.Time) ([]worth.Pull, error) {
	files := state.Open(ctx, r.book)
	ended, err := files.Accounts(r.index, since)
	if err != nil {
		return nil, err
	}
	open := make([]worth.Pull, len(r.open))
	var group errgroup.Group
	group.SetLimit(atOnce)
	for i, pull := range r.open {
		group.Go(func() error {
			record, err := files.Record(r.index, pull.Number)
			open[i] = record.Account(pull)
			return err
		})
	}
	err = group.Wait()
	return worth.Latest(slices.Concat(ended, open), since), err
}
