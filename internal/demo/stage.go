package demo

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/app"
	"github.com/wiggum/wiggum/internal/sandbox"
)

// stage is the sandbox and the App, with the story so far. After its first error it sends and
// records nothing, so that the script need not check each line.
type stage struct {
	hub     *sandbox.GitHub
	repo    *sandbox.Repo
	app     *sandbox.App
	server  *app.Server
	webhook string
	err     error

	story Story
	pulls []*sandbox.Pull
	// What has been told already.
	ended       map[int]bool
	transitions int
	// verdicts holds the comments as they stood, since wiggum edits its own in place.
	verdicts sandbox.Files
}

func newStage(hub *sandbox.GitHub, policy string) *stage {
	repo := hub.NewRepo("acme/shop", sandbox.Files{"amygdala.yml": policy, "cart.py": "total = 0\n"})
	s := &stage{
		hub: hub, repo: repo, app: hub.NewApp("wiggum"),
		story: Story{Repository: repo.Name}, ended: map[int]bool{}, verdicts: sandbox.Files{},
	}
	s.app.Install(repo)
	return s
}

func (s *stage) fail(err error) { s.err = cmp.Or(s.err, err) }

func (s *stage) scene(title string) { s.story.Scenes = append(s.story.Scenes, Scene{Title: title}) }

// send delivers a signed webhook, and waits until the App has done all that follows from it.
func (s *stage) send(ctx context.Context, event sandbox.Event) {
	s.settle(ctx, func() error {
		status, err := event.Deliver(ctx, s.webhook, s.app.WebhookSecret)
		if err == nil && status != http.StatusAccepted {
			err = fmt.Errorf("the App answered a %s webhook with status %d", event.Name, status)
		}
		return err
	})
}

// sweep does what the App's timer would.
func (s *stage) sweep(ctx context.Context) {
	s.settle(ctx, func() error { return s.server.Sweep(ctx) })
}

func (s *stage) settle(ctx context.Context, start func() error) {
	if s.err != nil {
		return
	}
	s.hub.Advance(time.Minute)
	defer s.hub.Advance(time.Minute)
	if s.err = start(); s.err == nil {
		s.err = s.server.Settle(ctx)
	}
	if s.err != nil {
		s.err = cmp.Or(context.Cause(ctx), s.err)
	}
}

// expected is where the script needs the engine to have got. It is only compared, never printed as a result.
type expected struct {
	verdict health.Verdict
	rule    string        // one that blocks
	status  health.Status // the component's new one
	merged  int           // how many pull requests
	closed  int           // how many issues
}

// tell adds a step to the story, with what wiggum has published since the last one. pull may be nil.
func (s *stage) tell(pull *sandbox.Pull, event string, want expected) {
	if s.err != nil {
		return
	}
	step := Step{Event: event, Transitions: s.newTransitions(), Merged: s.newMerges(), Closed: s.newClosures()}
	got := expected{merged: len(step.Merged), closed: len(step.Closed)}
	if pull != nil {
		step.Pull, step.Result = pull.Number, s.verdictOn(pull)
		if got.verdict = step.Result.Verdict; slices.Contains(blockingRules(step.Result), want.rule) {
			got.rule = want.rule
		}
	}
	for _, transition := range step.Transitions {
		got.status = transition.To
	}
	if got != want {
		s.fail(fmt.Errorf("after %q the story needs %+v, but wiggum published %+v; please report this", event, want, got))
	}
	scene := &s.story.Scenes[len(s.story.Scenes)-1]
	scene.Steps = append(scene.Steps, step)
}
