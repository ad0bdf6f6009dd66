// Package demo plays a short story to the real App, with the sandbox as GitHub, and to the real loop.
// The story says only what people and agents do; all that wiggum answers is read back from what it published.
package demo

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

// patience ends a demo whose App never comes to rest.
const patience = time.Minute

// Story is what happened.
type Story struct {
	Repository string  `json:"repository"`
	Scenes     []Scene `json:"scenes"`
	// Out is the folder that the comments and the state branch were kept in, if any.
	Out string `json:"out,omitempty"`
}

// Scene is one part of the story.
type Scene struct {
	Title string `json:"title"`
	Steps []Step `json:"steps"`
}

// Step is something that was done, and what wiggum made of it.
type Step struct {
	Event       string              `json:"event"`
	Pull        int                 `json:"pull,omitempty"`
	Result      *health.Result      `json:"result,omitempty"`
	Transitions []health.Transition `json:"transitions,omitempty"`
	Merged      []int               `json:"merged,omitempty"`
	Closed      []Closure           `json:"closed,omitempty"`
}

// Closure is an issue that wiggum closed, with its comment there.
type Closure struct {
	Issue   int    `json:"issue"`
	Comment string `json:"comment"`
}

// Play runs the story. It leaves nothing behind, unless out names a new or empty folder for the
// comments and the state branch.
func Play(ctx context.Context, out string) (Story, error) { return play(ctx, policy, out) }

func play(ctx context.Context, policy, out string) (Story, error) {
	if err := checkVacant(out); err != nil {
		return Story{}, err
	}
	hub, err := sandbox.Start()
	if err != nil {
		return Story{}, fmt.Errorf("the demo needs to listen on 127.0.0.1: %w", err)
	}
	defer hub.Close()
	hub.SetTime(time.Date(2026, time.January, 5, 9, 0, 0, 0, time.UTC))
	s := newStage(hub, policy)

	if err = s.serve(ctx, perform); err == nil {
		var scene Scene
		scene, err = playLoop(ctx, turns())
		s.story.Scenes = append(s.story.Scenes, scene)
	}
	switch {
	case ctx.Err() != nil:
		return Story{}, errors.New("the demo was interrupted")
	case err != nil:
		return Story{}, fmt.Errorf("the demo could not finish: %w", err)
	}
	if s.story.Out = out; out != "" {
		err = keep(out, s.keepsakes())
	}
	return s.story, err
}

// serve runs the App, with its queue in a temporary folder, for as long as the script takes.
func (s *stage) serve(ctx context.Context, script func(context.Context, *stage)) (err error) {
	ctx, stop := context.WithTimeoutCause(ctx, patience, fmt.Errorf("the App was still busy after %v", patience))
	defer stop()
	scratch, err := os.MkdirTemp("", "wiggum-demo-")
	if err != nil {
		return fmt.Errorf("its queue needs a temporary folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	s.webhook = "http://" + listener.Addr().String() + "/webhook"
	s.server, err = app.Open(ctx, app.Config{
		AppID: s.app.ID, PrivateKey: s.app.PrivateKey(), WebhookSecret: s.app.WebhookSecret,
		Database: filepath.Join(scratch, "queue.db"),
		GitHub:   github.Config{BaseURL: s.hub.URL, Unpaced: true}, Now: s.hub.Now,
	})
	if err != nil {
		return err
	}
	served := make(chan error, 1)
	go func() {
		defer stop()
		served <- s.server.Serve(ctx, listener)
	}()
	script(ctx, s)
	stop()
	return errors.Join(<-served, s.err, s.hub.Check())
}
