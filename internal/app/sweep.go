package app

import (
	"context"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/queue"
	"github.com/wiggum/wiggum/internal/supervisor/event"
)

// Sweep queues a sweep of every repository. It fans out through the queue, from the App to its
// installations to their repositories, so replicas share it and each part is retried by itself.
func (s *Server) Sweep(ctx context.Context) error { return s.queue.Add(ctx, sweepOf(queue.Subject{})) }

func sweepOf(subject queue.Subject) queue.Work {
	return queue.Work{Subject: subject, Targets: []event.Target{event.Sweep()}}
}

func (s *Server) sweepApp(ctx context.Context, work queue.Work) (queue.Outcome, error) {
	installations, err := s.clients.app.Installations(ctx)
	var sweeps []queue.Work
	for _, installation := range installations {
		if installation.SuspendedAt.IsZero() {
			sweeps = append(sweeps, sweepOf(queue.Subject{Installation: installation.ID}))
		}
	}
	outcome, err := s.fanOut(ctx, work, sweeps, err)
	if s.config.Sweep > 0 {
		outcome.Later = map[event.Target]time.Duration{event.Sweep(): s.config.Sweep}
	}
	return outcome, err
}

func (s *Server) sweepInstallation(ctx context.Context, work queue.Work) (queue.Outcome, error) {
	client, err := s.clients.installation(work.Installation)
	if err != nil {
		return queue.Outcome{}, err
	}
	repos, err := client.InstalledRepos(ctx)
	var sweeps []queue.Work
	for _, repo := range repos {
		if !repo.IsFrozen() {
			sweeps = append(sweeps, sweepOf(queue.Subject{Installation: work.Installation, RepoID: repo.ID, Repo: repo.FullName}))
		}
	}
	return s.fanOut(ctx, work, sweeps, err)
}

// fanOut queues the sweeps that some work has listed, a few at a time so that webhooks get their turn.
func (s *Server) fanOut(ctx context.Context, work queue.Work, sweeps []queue.Work, err error) (queue.Outcome, error) {
	for some := range slices.Chunk(sweeps, 25) {
		if err == nil {
			err = s.queue.Add(ctx, some...)
		}
	}
	if err != nil {
		return queue.Outcome{Failed: work.Targets}, err
	}
	return queue.Outcome{}, nil
}
