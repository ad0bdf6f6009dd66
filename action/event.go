package action

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

const maxEvent = 25 << 20

// trigger is the event that started the workflow.
type trigger struct {
	event.Event
	name string
	// startsCI is whether the same event starts CI, whose end will start wiggum again.
	startsCI bool
	// pending is whether it is a status that has only begun, whose end will start wiggum again too.
	pending bool
}

func readTrigger() (trigger, error) {
	t := trigger{name: os.Getenv("GITHUB_EVENT_NAME")}
	path := os.Getenv("GITHUB_EVENT_PATH")
	if t.name == "" || path == "" {
		return t, errors.New("GITHUB_EVENT_NAME or GITHUB_EVENT_PATH is not set; run `wiggum action` in a workflow")
	}
	var activity struct{ Action, State string }
	payload, err := textfile.Read(path, maxEvent)
	if err == nil {
		err = json.Unmarshal(payload, &activity)
	}
	if err == nil {
		t.Event, err = event.Read(t.name, payload, 0)
	}
	if err != nil {
		return t, fmt.Errorf("reading the %s event in GITHUB_EVENT_PATH (%s): %w", t.name, path, err)
	}
	t.pending = t.name == "status" && activity.State == "pending"
	t.startsCI = strings.HasPrefix(t.name, "pull_request") && slices.Contains([]string{"opened", "synchronize", "reopened"}, activity.Action)
	return t, nil
}

func (s step) handleEvent(ctx context.Context) (exit.Status, error) {
	t, err := readTrigger()
	if err != nil {
		return 0, err
	}
	if len(t.Targets) == 0 {
		s.say("This " + t.name + " event gives wiggum nothing to do.")
		return exit.Proceed, nil
	}
	return s.handle(ctx, t)
}

func (s step) sweep(ctx context.Context) (exit.Status, error) {
	t, err := readTrigger()
	if err != nil {
		return 0, err
	}
	if t.ReadOnly {
		return 0, errors.New("a sweep cannot write with the read-only token of this event; run it on a schedule")
	}
	t.Targets = []event.Target{event.Sweep()}
	return s.handle(ctx, t)
}

func (s step) handle(ctx context.Context, t trigger) (exit.Status, error) {
	if s.token == "" {
		return 0, errors.New("there is no token; leave the token input at its default, or set it to one")
	}
	report, err := s.judge(ctx, t)
	if t.MayBeReadOnly && !t.ReadOnly && github.HasStatus(err, http.StatusForbidden) {
		t.ReadOnly = true
		report, err = s.judge(ctx, t)
	}

	// After a failure the log still tells what was judged, but no output may pass for a published verdict.
	err = errors.Join(err, s.show(t, report))
	subject, ok := subject(t, report)
	if err != nil || !ok {
		return exit.Proceed, err
	}
	if err := s.setVerdict(subject.Result); err != nil {
		return 0, err
	}
	if (s.fail || t.ReadOnly) && !subject.Result.Observing && subject.Result.Next != rules.Wait {
		return exit.For(subject.Result.Next), nil
	}
	return exit.Proceed, nil
}

func (s step) judge(ctx context.Context, t trigger) (supervisor.Report, error) {
	chief, err := s.supervisor(t)
	if err != nil {
		return supervisor.Report{}, err
	}
	report, err := chief.Handle(ctx, t.Targets...)
	if err != nil {
		return report, err
	}
	return s.stay(ctx, chief, t, report)
}

// subject finds the verdict on the pull request that the event is about. Others may have been judged on the way.
func subject(t trigger, report supervisor.Report) (supervisor.Judgement, bool) {
	for _, judged := range report.Judged {
		for _, target := range t.Targets {
			if target.Number == judged.Number || (target.SHA != "" && target.SHA == judged.Result.HeadSHA) {
				return judged, true
			}
		}
	}
	return supervisor.Judgement{}, false
}

func (s step) supervisor(t trigger) (*supervisor.Supervisor, error) {
	client, err := github.New(github.Config{BaseURL: os.Getenv("GITHUB_API_URL"), GraphQLURL: os.Getenv("GITHUB_GRAPHQL_URL"), Token: s.token})
	if err != nil {
		return nil, err
	}
	repo, err := client.Repo(s.repo)
	if err != nil {
		return nil, err
	}
	options := supervisor.Options{ReadOnly: t.ReadOnly, PollWaiting: true, Secrets: s.secrets}
	if options.Job, err = supervisor.ThisJob(s.repo); err != nil {
		return nil, err
	}
	if server := os.Getenv("GITHUB_SERVER_URL"); server != "" && options.Job.RunID != 0 {
		options.DetailsURL = fmt.Sprintf("%s/%s/actions/runs/%d", strings.TrimSuffix(server, "/"), s.repo, options.Job.RunID)
	}
	return supervisor.New(repo, options), nil
}
