package workday

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// host is the Action or the App. Each call returns when wiggum has done all that follows from it.
type host interface {
	// hear takes an event that both get. pull is set for a pull_request event.
	hear(event sandbox.Event, pull *sandbox.Pull)
	// progress takes those of CI under way, and echo those of what wiggum itself has merged or dispatched. No workflow runs on either.
	progress(events ...sandbox.Event)
	echo(events ...sandbox.Event)
	sweep()
	isGreen(sha string) bool
}

const (
	ownWorkflow, jobName = ".github/workflows/wiggum.yml", "judge"
	// jobTime is allowed for starting a runner, fetching the program and judging.
	jobTime = 20 * time.Second
)

// action runs as the workflow of `wiggum init` does: afresh for each event, in a job that GitHub lists with the rest.
type action struct{ *day }

func newAction(d *day) host { return action{d} }

func (a action) hear(heard sandbox.Event, pull *sandbox.Pull) {
	a.events++
	spec := sandbox.RunSpec{Workflow: "wiggum", Path: ownWorkflow, Event: heard.Name, Jobs: []sandbox.Job{sandbox.Running(jobName)}}
	var run *sandbox.Run
	if pull != nil {
		run = pull.RunWorkflow(spec)
	} else {
		run = a.repo.RunWorkflow(sandbox.DefaultBranch, spec)
	}
	read, err := event.Read(heard.Name, heard.Payload, 0)
	a.must(err)
	client, err := github.New(github.Config{BaseURL: a.hub.URL, Token: a.repo.ActionsToken(), Unpaced: true})
	a.must(err)
	repo, err := client.Repo(a.repo.Name)
	a.must(err)
	options := supervisor.Options{Now: a.hub.Now, PollWaiting: true, Job: state.Job{RunID: run.ID, Workflow: ownWorkflow, Name: jobName}}
	a.work(&job{run: run, chief: supervisor.New(repo, options), began: a.hub.Now(), pause: 2 * time.Second}, read.Targets...)
}

// job is one run of wiggum's workflow.
type job struct {
	run    *sandbox.Run
	chief  *supervisor.Supervisor
	began  time.Time
	pause  time.Duration
	report supervisor.Report
}

// work handles some targets, and stays for a dispatched gate as the step does, by the day's clock.
func (a action) work(j *job, targets ...event.Target) {
	const wait = 5 * time.Minute
	report, err := j.chief.Handle(a.Context(), targets...)
	j.report = j.report.Then(report)
	stayed, end := a.hub.Now().Sub(j.began), sandbox.Pass(jobName)
	switch {
	case a.limited && errors.As(err, new(*github.RateLimited)):
		a.refused++
		end = sandbox.Fail(jobName)
	case err == nil && j.report.TurnUnheard && stayed < wait && slices.ContainsFunc(j.report.Judged, hasPartInTurn):
		a.after(min(j.pause, wait-stayed), func() { a.work(j, event.Turn()) })
		j.pause = min(2*j.pause, time.Minute)
		return
	default:
		a.must(err)
	}
	a.minutes += int((stayed+jobTime)/time.Minute) + 1
	j.run.Finish(end)
}

func hasPartInTurn(j supervisor.Judgement) bool {
	return j.Merged || j.Result.Rules[rulespec.SerialBranches] == health.Waiting
}

func (action) progress(...sandbox.Event) {}

func (action) echo(...sandbox.Event) {}

func (a action) sweep() { a.hear(a.repo.ScheduleEvent(), nil) }

func (a action) isGreen(sha string) bool { return a.repo.Status(sha, "wiggum").State == "success" }

// server is the real App. It finishes each webhook before it gets the next, so none is coalesced.
type server struct {
	*day
	app             *app.Server
	webhook, secret string
}

func newApp(d *day) host {
	registered := d.hub.NewApp("wiggum")
	registered.Install(d.repo)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	d.must(err)
	s := server{day: d, webhook: "http://" + listener.Addr().String() + "/webhook", secret: registered.WebhookSecret}
	s.app, err = app.Open(d.Context(), app.Config{
		AppID: registered.ID, PrivateKey: registered.PrivateKey(), WebhookSecret: s.secret, Database: filepath.Join(d.TempDir(), "queue.db"),
		GitHub: github.Config{BaseURL: d.hub.URL, Unpaced: true}, Now: d.hub.Now,
	})
	d.must(err)
	ctx, stop := context.WithCancel(d.Context())
	served := make(chan error, 1)
	go func() { served <- s.app.Serve(ctx, listener) }()
	d.Cleanup(func() { stop(); d.must(<-served) })
	return s
}

func (s server) hear(event sandbox.Event, _ *sandbox.Pull) {
	s.events++
	status, err := event.Deliver(s.Context(), s.webhook, s.secret)
	if err == nil && status != http.StatusAccepted && status != http.StatusOK { // The latter needs no work.
		err = fmt.Errorf("a %s webhook got status %d", event.Name, status)
	}
	s.settle(err)
}

func (s server) settle(err error) {
	s.must(err)
	ctx, cancel := context.WithTimeout(s.Context(), 2*time.Minute)
	defer cancel()
	s.must(s.app.Settle(ctx))
}

func (s server) progress(events ...sandbox.Event) {
	if !s.hasty {
		s.echo(events...)
	}
}

func (s server) echo(events ...sandbox.Event) {
	for _, event := range events {
		s.hear(event, nil)
	}
}

func (s server) sweep() { s.events++; s.settle(s.app.Sweep(s.Context())) }

func (s server) isGreen(sha string) bool { return s.repo.Check(sha, "wiggum").Conclusion == "success" }
