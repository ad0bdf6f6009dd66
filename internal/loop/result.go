package loop

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/plan"
	"github.com/wiggum/wiggum/rules"
)

// Result is a step's verdict, and where the loop stands after it.
type Result struct {
	health.Result
	Loop Progress `json:"loop"`

	history     history
	tasks       *plan.Plan
	next        *plan.ID // the first open task that is not skipped
	tree        string
	commits     int
	failed      []rules.Test
	testsPassed bool
}

// Progress is where the loop stands.
type Progress struct {
	Iteration int           `json:"iteration"`
	Mode      Mode          `json:"mode"` // of the next round
	Done      bool          `json:"done"`
	Plan      *PlanProgress `json:"plan"` // nil without a plan
}

// PlanProgress counts the plan's tasks.
type PlanProgress struct {
	Done int     `json:"done"`
	Open int     `json:"open"`
	Next *string `json:"next"` // nil when none is left to take
}

// settle fills in what follows from the verdict and the plan.
func (r *Result) settle(skipped []plan.ID) {
	open := r.tasks.Open()
	r.Metrics.ModeSwitches = r.history.Counts.ModeSwitches
	r.Escalation = nil // Its options are comments on a pull request.
	r.Loop = Progress{
		Iteration: r.history.Counts.Iterations, Mode: r.history.mode(),
		Done: r.Verdict == health.Proceed && len(open) == 0 && len(r.FilesChecked) > 0,
	}
	if r.tasks != nil {
		r.Loop.Plan = &PlanProgress{Done: len(r.tasks.Done()), Open: len(open)}
	}
	if r.next = firstOpen(r.tasks, skipped); r.next != nil {
		r.Loop.Plan.Next = &r.next.Text
	}
}

func firstOpen(tasks *plan.Plan, skipped []plan.ID) *plan.ID {
	for _, task := range tasks.Open() {
		if !slices.Contains(skipped, task) {
			return &task
		}
	}
	return nil
}

// Headline says in a few words what comes next, or nothing where a pull request's words will do.
func (r Result) Headline() string {
	switch {
	case r.Loop.Done:
		return "done; CI and the gate are still to come"
	case r.Verdict == health.Proceed && r.next != nil:
		return "go on with " + rules.Code(r.next.Text)
	case r.Verdict == health.Proceed:
		return "nothing to fix, but the work is not done"
	case r.Next == rules.Human:
		return "a person must decide"
	case r.Verdict == health.Reset:
		return "try another approach"
	case r.Verdict == health.SwitchMode && r.Loop.Mode == Build:
		return "switch back to building"
	}
	return ""
}

// Standing gives the round, the mode, the tests and the plan on one line.
func (r Result) Standing() string {
	return fmt.Sprintf("Round %d, %s mode: %s.", r.Loop.Iteration, r.Loop.Mode, strings.Join(r.figures(), ", "))
}

func (r Result) figures() []string {
	round := r.history.Recent[len(r.history.Recent)-1]
	figures := []string{"tests fail"}
	if ran := round.Passed + round.Failed; ran > 0 && (r.testsPassed || round.Failed > 0) {
		figures[0] = fmt.Sprintf("tests %d/%d", round.Passed, ran)
	} else if r.testsPassed {
		figures[0] = "tests pass"
	}
	if counted := r.Loop.Plan; counted != nil {
		figures = append(figures, fmt.Sprintf("plan %d/%d", counted.Done, counted.Done+counted.Open))
	}
	return figures
}

func (r Result) blocking() []rules.Finding {
	return slices.DeleteFunc(slices.Clone(r.Findings), func(f rules.Finding) bool { return f.Level != rules.Block })
}
