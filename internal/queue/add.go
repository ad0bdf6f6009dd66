package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// Add makes some work due now. Once it returns nil, the work is on disk.
func (q *Queue) Add(ctx context.Context, work ...Work) error {
	err := q.adds.join(work, func(all []Work) error {
		return q.db.transact(ctx, func(ctx context.Context, tx *sql.Tx) error { return q.store(ctx, tx, all) })
	})
	if err != nil {
		return fmt.Errorf("storing work in the queue: %w", err)
	}
	return nil
}

func (q *Queue) store(ctx context.Context, tx *sql.Tx, all []Work) error {
	var keys []string
	subjects := map[string]Subject{}
	for _, work := range all {
		keys = append(keys, work.key())
		subjects[work.key()] = work.Subject
	}
	if err := q.insertJobs(ctx, tx, keys...); err != nil {
		return err
	}
	for key, subject := range subjects {
		_, err := tx.ExecContext(ctx, `
			INSERT INTO wiggum_subjects AS s VALUES ($1, $2, $3, $4)
			ON CONFLICT (subject) DO UPDATE SET installation = $2, repo = $4 WHERE s.installation <> $2 OR s.repo <> $4`,
			key, subject.Installation, subject.RepoID, subject.Repo)
		if err != nil {
			return err
		}
	}
	now := time.Now().UnixMilli()
	for _, work := range all {
		for _, target := range work.Targets {
			// A target that is due already keeps its place in the line.
			_, err := tx.ExecContext(ctx, `
				INSERT INTO wiggum_targets AS t VALUES ($1, $2, $3, $4, 1, $5, 0)
				ON CONFLICT (subject, kind, number, sha) DO UPDATE
				SET generation = t.generation + 1, due = CASE WHEN t.due < $5 THEN t.due ELSE $5 END, failures = 0`,
				work.key(), target.Kind, target.Number, target.SHA, now)
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// job asks for a subject's due targets to be worked on.
type job struct {
	Subject string `json:"subject"`
}

func (job) Kind() string { return "wiggum_subject" }

func (job) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByArgs: true, ByState: []rivertype.JobState{
		rivertype.JobStateAvailable, rivertype.JobStatePending, rivertype.JobStateRunning, rivertype.JobStateScheduled,
	}}}
}

// insertJobs gives each subject a job, unless it has one. Either way the job's row is locked, which
// guards the subject's other rows. So every transaction starts with its jobs, in one order.
func (q *Queue) insertJobs(ctx context.Context, tx *sql.Tx, keys ...string) error {
	slices.Sort(keys)
	for _, key := range slices.Compact(keys) {
		// Under load there nearly always is one, and an insert that River skips still wakes every replica.
		var id int64
		err := tx.QueryRowContext(ctx, `
			UPDATE river_job SET attempt = attempt
			WHERE state IN ('available', 'running') AND args ->> 'subject' = $1 RETURNING id`, key).Scan(&id)
		if errors.Is(err, sql.ErrNoRows) {
			_, err = q.river.InsertTx(ctx, tx, job{Subject: key}, nil)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// groups lets all who arrive during one commit share the next, since a commit waits for the disk.
type groups struct {
	committing sync.Mutex
	mu         sync.Mutex // guards open
	open       *group
}

type group struct {
	work []Work
	once sync.Once
	err  error
}

func (g *groups) join(work []Work, commit func([]Work) error) error {
	g.mu.Lock()
	if g.open == nil {
		g.open = &group{}
	}
	joined := g.open
	joined.work = append(joined.work, work...)
	g.mu.Unlock()

	joined.once.Do(func() {
		g.committing.Lock()
		defer g.committing.Unlock()
		g.mu.Lock()
		g.open = nil
		g.mu.Unlock()
		joined.err = commit(joined.work)
	})
	return joined.err
}
