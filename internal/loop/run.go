package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/plan"
	"github.com/wiggum/wiggum/internal/process"
	"github.com/wiggum/wiggum/rules"
)

// resetsToSkip is how many RESETs on one task make the loop leave it.
const resetsToSkip = 2

// Job is what a run is to do.
type Job struct {
	Agent  Agent
	Prompt Prompt
	Brief  string
	Max    int       // rounds
	Log    io.Writer // takes the agent's output, a line a round, and the summary
	Colour bool
	Width  int // of a round's line; zero for no limit
}

// Ending is how a run ended.
type Ending struct {
	Last *Result // nil if no round was finished
	Why  string
	// Grade is what the run says of the agent. It is empty for one that was stopped through no fault of the agent's.
	Grade health.Grade
}

// run is one run under way.
type run struct {
	Job
	position
	stepper *Stepper
	log     *lineWriter
	began   time.Time
	first   *plan.Plan // as the run found it
	task    *plan.ID   // the one to ask for
	resets  map[plan.ID]int
	last    *Result
	exit    process.Exit // the agent's, in the last round
}

// Run alternates the agent with steps until the work is done or cannot go on. It keeps the history in
// memory too, so that the agent may change branches and take steps of its own. With an error the ending
// still holds the last verdict.
func (s *Stepper) Run(ctx context.Context, job Job) (Ending, error) {
	lock, err := s.lock(ctx, "loop", func() error {
		return errors.New("another loop is running in this working tree; give each its own with `git worktree add`")
	})
	if err != nil {
		return Ending{}, err
	}
	defer lock.Close()
	r := &run{
		Job: job, stepper: s, log: &lineWriter{w: job.Log}, began: time.Now(), resets: map[plan.ID]int{},
		position: position{history: &history{}, aside: []string{job.Prompt.path}},
	}
	if r.first, err = plan.Read(s.planPath); err != nil {
		return Ending{}, err
	}
	r.task = firstOpen(r.first, nil)
	if err := s.noteEarlierHold(ctx); err != nil {
		return Ending{}, err
	}

	var ending Ending
	for ending.Why == "" && err == nil {
		if err = r.round(ctx); err == nil {
			ending = r.ending()
		}
	}
	if ending.Last = r.last; err != nil {
		ending.Why = "it could not go on."
		if ctx.Err() != nil {
			ending.Why, err = "it was interrupted.", ErrInterrupted
		} else if r.last == nil {
			return ending, err
		}
	}
	r.summarise(context.WithoutCancel(ctx), ending)
	return ending, errors.Join(err, r.log.err)
}

// noteEarlierHold says at once what would end the run after one round, while the user is still there to read it.
func (s *Stepper) noteEarlierHold(ctx context.Context) error {
	result, err := s.clone.CheckWork(ctx, s.base, time.Now())
	if err == nil && result.Next == rules.Human {
		s.options.Note(fmt.Sprintf("What this tree has beyond %s already needs a person, so the loop will stop early. %s "+
			"If that work is yours, commit it and start again with `--base HEAD`.", s.base.Name, result.Reason))
	}
	return err
}

// ErrInterrupted ends a step or a run that was told to stop.
var ErrInterrupted = errors.New("interrupted; the work is as it was left, and the unfinished round is not counted")

func (r *run) round(ctx context.Context) (err error) {
	began := time.Now()
	turn := Turn{Input: r.input(), Iteration: r.history.Counts.Iterations + 1, Mode: r.history.mode(), Output: r.log}
	if r.last != nil {
		turn.VerdictFile = filepath.Join(r.stepper.clone.Repo.OwnDir(), "verdict.json")
		if err := writeJSON(turn.VerdictFile, r.last); err != nil {
			return err
		}
	}
	if r.exit, err = r.Agent(ctx, turn); err != nil {
		return err
	}
	r.log.endLine()
	result, err := r.stepper.step(ctx, r.position)
	if err != nil {
		return err
	}
	skips := false
	if result.Verdict == health.Reset && r.task != nil {
		r.resets[*r.task]++
		if skips = r.resets[*r.task] >= resetsToSkip && slices.Contains(result.tasks.Open(), *r.task); skips {
			r.skipped = append(r.skipped, *r.task)
			result.settle(r.skipped)
		}
	}
	r.logRound(result, skips, time.Since(began))
	r.last, r.history, r.task = &result, &result.history, result.next
	return r.log.err
}

// ending says why the run ends after its last round, if it does.
func (r *run) ending() Ending {
	last := r.last
	switch {
	case last.Loop.Done:
		return Ending{Why: "the work is done.", Grade: health.Success}
	case last.Verdict == health.Abort:
		return Ending{Why: "ABORT. " + last.Reason, Grade: health.Failure}
	case last.Next == rules.Human:
		ending := Ending{Why: "a person is needed. " + last.Reason}
		if last.history.Failures > 0 {
			ending.Grade = health.Failure
		}
		return ending
	case last.next == nil && len(last.tasks.Open()) > 0:
		return Ending{Why: "only skipped tasks are left, and they need a person.", Grade: health.Failure}
	case last.Loop.Iteration >= r.Max:
		return Ending{Why: fmt.Sprintf("the work is not done, and --max is %d.", r.Max), Grade: health.Failure}
	}
	return Ending{}
}

// Outcome is the ending as a line of a component's record. The same work is a success only once.
func (e Ending) Outcome(component string, now time.Time) health.Outcome {
	outcome := health.Outcome{Time: now, Component: component, Grade: e.Grade, Reason: "loop: " + e.Why}
	if e.Grade == health.Success {
		outcome.ID = "loop-" + digest([]string{component, e.Last.tree})
	}
	return outcome
}
