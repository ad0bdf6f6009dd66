package queue

import (
	"context"
	"database/sql"
	"errors"
	"runtime/debug"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"

	"github.com/wiggum/wiggum/internal/supervisor/event"
)

const (
	// batchSize is how many targets share one commit to the state branch.
	batchSize = 20
	// suspectAfter is the number of failures after which a target goes alone: it may be what fails its batch.
	suspectAfter = 2
	// longestBackoff, a multiple of the first, and maxFailures come to about a day.
	longestBackoff = 300
	maxFailures    = 300
)

// row is a target as it was when work on it began.
type row struct {
	event.Target
	subject    Subject
	generation int64
	failures   int
}

// goesAlone is true for a sweep too, which yields when the quota is low and would take its batch along.
func (r row) goesAlone() bool { return r.failures >= suspectAfter || r.Target == event.Sweep() }

func (q *Queue) work(ctx context.Context, j *river.Job[job]) error {
	ctx, release := q.lease(ctx, j.ID)
	defer release()
	batch, err := q.nextBatch(ctx, j.Args.Subject)
	if err != nil {
		return err // What is due gets a new job from the watch.
	}
	var outcome Outcome
	if len(batch) > 0 {
		outcome = q.handle(ctx, batch)
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil // The server stops, or has lost its lease: the rows stay due, with no failure held against them.
	}
	return q.db.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
		// This fails if the job has been taken away.
		if _, err := river.JobCompleteTx[riverdriver.Driver[*sql.Tx]](ctx, tx, j); err != nil {
			return err
		}
		return q.settle(ctx, tx, j.Args.Subject, batch, outcome)
	})
}

func (q *Queue) nextBatch(ctx context.Context, key string) ([]row, error) {
	due, err := query(ctx, q.db, func(r *row) []any {
		return []any{&r.Kind, &r.Number, &r.SHA, &r.generation, &r.failures, &r.subject.Installation, &r.subject.RepoID, &r.subject.Repo}
	}, `
		SELECT kind, number, sha, generation, failures, installation, repo_id, repo
		FROM wiggum_targets JOIN wiggum_subjects USING (subject)
		WHERE subject = $1 AND due <= $2 ORDER BY due, number LIMIT $3`, key, time.Now().UnixMilli(), batchSize)
	if len(due) > 0 && due[0].goesAlone() {
		return due[:1], err
	}
	return slices.DeleteFunc(due, row.goesAlone), err
}

func (q *Queue) handle(ctx context.Context, batch []row) (outcome Outcome) {
	work := Work{Subject: batch[0].subject}
	for _, r := range batch {
		work.Targets = append(work.Targets, r.Target)
	}
	defer func() {
		if fault := recover(); fault != nil {
			q.config.Logger.Error("a bug in wiggum; please report it", "repo", work.Repo, "panic", fault, "stack", string(debug.Stack()))
			outcome = Outcome{Failed: work.Targets}
		}
	}()
	return q.config.Handle(ctx, work)
}

// settle removes what is done, puts back what is not, and asks for another job if anything is due.
func (q *Queue) settle(ctx context.Context, tx *sql.Tx, key string, batch []row, outcome Outcome) error {
	const isTarget = `subject = $1 AND kind = $2 AND number = $3 AND sha = $4`
	var err error // the first, after which nothing more is run
	exec := func(statement string, target event.Target, args ...any) {
		if err == nil {
			_, err = tx.ExecContext(ctx, statement, append([]any{key, target.Kind, target.Number, target.SHA}, args...)...)
		}
	}
	now := time.Now()
	schedule := func(target event.Target, wait time.Duration, failures int) {
		exec(`INSERT INTO wiggum_targets AS t VALUES ($1, $2, $3, $4, 1, $5, $6)
			ON CONFLICT (subject, kind, number, sha) DO UPDATE SET due = $5 WHERE t.due > $5`,
			target, now.Add(wait).UnixMilli(), failures)
	}

	failures := map[event.Target]int{}
	for _, r := range batch {
		failures[r.Target] = r.failures
		exec(`DELETE FROM wiggum_targets WHERE `+isTarget+` AND generation = $5`, r.Target, r.generation)
		// One that had an event meanwhile goes to the back, or a busy few would starve the rest.
		exec(`UPDATE wiggum_targets SET due = $5 WHERE `+isTarget, r.Target, now.UnixMilli())
	}
	for _, target := range outcome.Failed {
		if count := failures[target] + 1; count < maxFailures {
			schedule(target, max(q.backoff(count), outcome.Wait), count)
		} else {
			q.config.Logger.Error("giving up until the next event or sweep", "repo", batch[0].subject.Repo, "target", target, "failures", count)
		}
	}
	for target, wait := range outcome.Later {
		schedule(target, wait, 0)
	}
	if err != nil {
		return err
	}
	var more bool
	err = tx.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM wiggum_targets WHERE subject = $1 AND due <= $2)`,
		key, time.Now().UnixMilli()).Scan(&more)
	if err != nil || !more {
		return err
	}
	return q.insertJobs(ctx, tx, key)
}

func (q *Queue) backoff(failures int) time.Duration {
	return time.Duration(min(1<<min(failures-1, 16), longestBackoff)) * q.config.Backoff
}
