package app

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/queue"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
)

// handle does one batch of the queue's work, and says what is left of it.
func (s *Server) handle(ctx context.Context, work queue.Work) queue.Outcome {
	var outcome queue.Outcome
	var err error
	switch {
	case work.Repo != "":
		outcome, err = s.supervise(ctx, work)
	case work.Installation != 0:
		outcome, err = s.sweepInstallation(ctx, work)
	default:
		outcome, err = s.sweepApp(ctx, work)
	}
	if err == nil || errors.Is(ctx.Err(), context.Canceled) {
		return outcome
	}
	log := s.log.With("installation", work.Installation, "repo", work.Repo)
	if s.isGone(ctx, work.Subject, err) {
		log.Info("dropping the work: the repository is gone or archived, or the App is no longer installed there")
		return queue.Outcome{}
	}
	if limit, ok := errors.AsType[*github.RateLimited](err); ok {
		outcome.Wait = s.until(limit.Reset)
	}
	s.metrics.failures.Inc()
	log.Warn("work failed", "retrying", fmt.Sprint(outcome.Failed), "error", err)
	return outcome
}

func (s *Server) supervise(ctx context.Context, work queue.Work) (queue.Outcome, error) {
	login, err := s.clients.login(ctx)
	if err != nil {
		return queue.Outcome{Failed: work.Targets}, err
	}
	repo, err := s.repo(work.Subject)
	if err != nil {
		return queue.Outcome{}, err
	}
	if remaining, reset, known := repo.Quota(); known && remaining == 0 && reset.After(s.config.Now()) {
		return queue.Outcome{Failed: work.Targets, Wait: s.until(reset)}, nil
	}
	began := time.Now()
	report, err := supervisor.New(repo, supervisor.Options{AppID: s.config.AppID, Login: login, Secrets: s.config.Secrets, Now: s.config.Now}).Handle(ctx, work.Targets...)
	s.metrics.handling.Observe(time.Since(began).Seconds())
	s.tell(work.Repo, report)
	outcome := queue.Outcome{Failed: report.Failed, Later: map[event.Target]time.Duration{}}
	for target, due := range report.Due {
		outcome.Later[target] = s.until(due)
	}
	return outcome, err
}

func (s *Server) repo(subject queue.Subject) (*github.Repo, error) {
	client, err := s.clients.installation(subject.Installation)
	if err != nil {
		return nil, err
	}
	return client.Repo(subject.Repo)
}

// until is the wait for a moment that is given in whole seconds, so that it has surely passed.
func (s *Server) until(moment time.Time) time.Duration {
	return max(moment.Sub(s.config.Now()), 0) + time.Second
}

func (s *Server) tell(repo string, report supervisor.Report) {
	for _, note := range report.Notes {
		s.log.Info("note", "repo", repo, "text", note)
	}
	for _, warning := range report.Warnings {
		s.metrics.failures.Inc()
		s.log.Warn("a notice did not arrive", "repo", repo, "error", warning)
	}
	for _, j := range report.Judged {
		s.metrics.verdicts.WithLabelValues(string(j.Result.Verdict), string(j.Result.Next)).Inc()
		s.log.Info("judged", "repo", repo, "pull", j.Number, "head", j.Result.HeadSHA,
			"verdict", j.Result.Verdict, "next", j.Result.Next, "merged", j.Merged)
		if s.config.Judged != nil {
			s.config.Judged(repo, j)
		}
	}
}

// isGone reports whether a failure is for good. A refusal alone does not say so: GitHub is asked.
func (s *Server) isGone(ctx context.Context, subject queue.Subject, err error) bool {
	absent := []int{http.StatusNotFound, http.StatusGone, http.StatusUnavailableForLegalReasons}
	if errors.Is(err, errUninstalled) {
		s.clients.forget(subject.Installation)
		return true
	}
	if subject.Repo == "" || !github.HasStatus(err, append(absent, http.StatusForbidden)...) {
		return false
	}
	repo, err := s.repo(subject)
	if err != nil {
		return false
	}
	found, err := repo.Installed(ctx)
	return found.IsFrozen() || github.HasStatus(err, absent...)
}
