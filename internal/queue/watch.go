package queue

import (
	"context"
	"database/sql"
	"errors"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// River rescues a job by its age, which cannot tell a dead server from a slow one. So a running job
// shows signs of life. Each server measures these times on its own clock.
const (
	beatEvery = 3 * time.Second
	// yieldAfter ends the work of a server that cannot show any, well before another takes over.
	yieldAfter    = 12 * time.Second
	takeOverAfter = 20 * time.Second
)

// lease keeps a job alive until release is called. The context ends if that fails.
func (q *Queue) lease(ctx context.Context, id int64) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancel(ctx)
	expiry := time.AfterFunc(yieldAfter, func() {
		q.config.Logger.Warn("the database has not answered; leaving the work in hand to the next server that can reach it")
		cancel()
	})
	go func() {
		defer expiry.Stop()
		for beat := 1; pause(ctx, beatEvery); beat++ {
			sent := time.Now()
			err := q.db.transact(ctx, func(ctx context.Context, tx *sql.Tx) error {
				_, err := q.river.JobUpdateTx(ctx, tx, id, &river.JobUpdateParams{Output: beat})
				return err
			})
			if err == nil {
				expiry.Reset(yieldAfter - time.Since(sent))
			} else if errors.Is(err, rivertype.ErrNotFound) {
				cancel()
			}
		}
	}()
	return ctx, func() { expiry.Stop(); cancel() }
}

// watch takes over the jobs of dead servers, and gives a job to every subject that has come due.
func (q *Queue) watch(ctx context.Context) {
	var seen map[pulse]time.Time
	for failing := false; ctx.Err() == nil; pause(ctx, q.config.Backoff/2) {
		round, cancel := context.WithTimeout(context.WithoutCancel(ctx), databaseTimeout)
		var err error
		if seen, err = q.takeOver(round, seen); err == nil {
			err = q.wake(round)
		}
		cancel()
		if err != nil && !failing {
			q.config.Logger.Error("the queue's database does not answer; trying on", "error", err)
		}
		failing = err != nil
	}
}

// pulse is a running job with its last sign of life.
type pulse struct {
	job  int64
	beat string
}

// takeOver removes the jobs whose pulse has stood still, and returns since when each other has.
func (q *Queue) takeOver(ctx context.Context, before map[pulse]time.Time) (map[pulse]time.Time, error) {
	const beat = `coalesce(CAST(metadata ->> 'output' AS TEXT), '')`
	running, err := query(ctx, q.db, func(p *pulse) []any { return []any{&p.job, &p.beat} },
		`SELECT id, `+beat+` FROM river_job WHERE state = 'running'`)
	if err != nil {
		return nil, err
	}
	seen := map[pulse]time.Time{}
	for _, p := range running {
		since, known := before[p]
		if !known {
			since = time.Now()
		}
		if seen[p] = since; time.Since(since) < takeOverAfter {
			continue
		}
		q.config.Logger.Warn("taking over work from a server that has gone silent", "job", p.job)
		if _, err := q.db.ExecContext(ctx, `DELETE FROM river_job WHERE id = $1 AND state = 'running' AND `+beat+` = $2`, p.job, p.beat); err != nil {
			return nil, err
		}
	}
	return seen, nil
}

func (q *Queue) wake(ctx context.Context) error {
	keys, err := query(ctx, q.db, func(key *string) []any { return []any{key} }, `
		SELECT subject FROM wiggum_targets WHERE due <= $1
		EXCEPT SELECT args ->> 'subject' FROM river_job WHERE state IN ('available', 'running')
		LIMIT 500`, time.Now().UnixMilli())
	if err != nil || len(keys) == 0 {
		return err
	}
	return q.db.transact(ctx, func(ctx context.Context, tx *sql.Tx) error { return q.insertJobs(ctx, tx, keys...) })
}

// pause waits, and reports whether the context is still alive.
func pause(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
