// Package queue keeps the App's work in SQLite or PostgreSQL until it is done.
//
// What is to be done is a row for each target, with a generation that every event raises. A River
// job only says "work on this subject". It is unique, so one subject is never worked on twice at
// once, and it removes a row only if the generation is still the one that it read.
package queue

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/riverqueue/river"

	"github.com/wiggum/wiggum/internal/supervisor/event"
)

const (
	workers = 32
	// jobTimeout allows for a first sweep of hundreds of pull requests, at GitHub's pace for writes.
	jobTimeout = 30 * time.Minute
	// stopGrace is how long work may go on after a request to stop. What is left stays queued.
	stopGrace = 5 * time.Second
	// databaseTimeout is under the ten seconds that GitHub waits for an answer to a webhook.
	databaseTimeout = 8 * time.Second
)

// Subject is what targets belong to: a repository, else an installation, else the App itself.
type Subject struct {
	Installation int64
	RepoID       int64 // unlike the name, it outlasts a rename
	Repo         string
}

func (s Subject) key() string {
	switch {
	case s.RepoID != 0:
		return fmt.Sprint("repository/", s.RepoID)
	case s.Installation != 0:
		return fmt.Sprint("installation/", s.Installation)
	}
	return "app"
}

// Work is some targets of one subject.
type Work struct {
	Subject
	Targets []event.Target
}

// Outcome is what is left of some work. The zero value says that all of it is done.
type Outcome struct {
	// Failed is tried again, later each time, and not before Wait has passed.
	Failed []event.Target
	Wait   time.Duration
	// Later is looked at again after a while.
	Later map[event.Target]time.Duration
}

// Handler does some work. It must return soon after its context ends.
type Handler func(context.Context, Work) Outcome

// Config sets up a queue.
type Config struct {
	Database string // the path of a SQLite file, or a postgres:// URL
	Handle   Handler
	Logger   *slog.Logger
	// Backoff is the wait before the first retry, by default a second.
	Backoff time.Duration
}

// Queue is an open queue. It is safe for concurrent use.
type Queue struct {
	config Config
	db     *database
	river  *river.Client[*sql.Tx]
	adds   groups
}

// Open connects to the database and brings its tables up to date. No error quotes a URL.
func Open(ctx context.Context, config Config) (*Queue, error) {
	config.Backoff = cmp.Or(config.Backoff, time.Second)
	db, err := openDatabase(ctx, config.Database)
	if err != nil {
		return nil, err
	}
	q := &Queue{config: config, db: db}
	registry := river.NewWorkers()
	river.AddWorker(registry, river.WorkFunc(q.work))
	q.river, err = river.NewClient(db.driver, &river.Config{
		Queues:  map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: workers}},
		Workers: registry,
		Logger:  slog.New(warningsOnly{config.Logger.Handler()}),
		// Retries belong to the rows: a job that waited for one would hold up fresh events.
		MaxAttempts:                 1,
		FetchCooldown:               5 * time.Millisecond,
		FetchPollInterval:           250 * time.Millisecond,
		JobTimeout:                  jobTimeout,
		RescueStuckJobsAfter:        jobTimeout + time.Minute, // the last resort, behind the lease
		SoftStopTimeout:             stopGrace,
		CompletedJobRetentionPeriod: time.Minute,
		DiscardedJobRetentionPeriod: time.Hour,
	})
	if err != nil {
		return nil, errors.Join(err, db.close())
	}
	return q, nil
}

// Close releases the database. Run must have returned.
func (q *Queue) Close() error { return q.db.close() }

// Run does the work until the context ends, and then lets what is under way finish for a moment.
func (q *Queue) Run(ctx context.Context) error {
	if err := q.river.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // It was asked to stop while it started.
		}
		return fmt.Errorf("starting the queue: %w", err)
	}
	q.watch(ctx)
	<-q.river.Stopped()
	return nil
}

// Backlog is what waits in the queue, on all replicas.
type Backlog struct {
	Due, Later, Failing int           // targets; those being worked on are due, and the failing are among both
	Oldest              time.Duration // how long the first has been due
}

// Backlog measures the queue.
func (q *Queue) Backlog(ctx context.Context) (Backlog, error) {
	for {
		var backlog Backlog
		now, first := time.Now().UnixMilli(), int64(0)
		err := q.db.QueryRowContext(ctx, `
			SELECT count(*) FILTER (WHERE due <= $1), count(*) FILTER (WHERE due > $1),
				count(*) FILTER (WHERE failures > 0), coalesce(min(due), $1)
			FROM wiggum_targets`, now).Scan(&backlog.Due, &backlog.Later, &backlog.Failing, &first)
		// Work that was added while the query waited its turn is due, though it looks later than now.
		if err == nil && first > now && first <= time.Now().UnixMilli() {
			continue
		}
		backlog.Oldest = time.Duration(max(now-first, 0)) * time.Millisecond
		return backlog, err
	}
}

// Ping reports whether the database answers.
func (q *Queue) Ping(ctx context.Context) error { return q.db.PingContext(ctx) }

// warningsOnly keeps River's account of its own routine out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}
