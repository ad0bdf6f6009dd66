package rules

import (
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/read/glob"
)

// CI is what ran on the pull request's tree, less wiggum's own runs, jobs and statuses.
type CI struct {
	// Checks holds every result on the head, and on earlier commits with the same code, oldest first.
	Checks []Check
	// Runs holds the workflow runs on the head, oldest first.
	Runs []WorkflowRun
	// FailingOnBase names the checks that fail on the base too.
	FailingOnBase []string
	// SameCode says of some earlier commits, on which a check failed that passes now, whether they differ
	// from the head by comments and white space alone.
	SameCode map[string]bool
	// HeadSeen is when wiggum first saw this head.
	HeadSeen time.Time
}

// Conclusion is how a check or a run ended, in GitHub's words. It is empty while unfinished.
type Conclusion string

// The conclusions that the rules tell apart. Any other counts as not passing.
const (
	Unfinished       Conclusion = ""
	Success          Conclusion = "success"
	Failure          Conclusion = "failure"
	TimedOut         Conclusion = "timed_out"
	Cancelled        Conclusion = "cancelled"
	NotRun           Conclusion = "skipped"
	Neutral          Conclusion = "neutral"
	AwaitingApproval Conclusion = "action_required"
)

// Failed reports whether the work ran and went wrong.
func (c Conclusion) Failed() bool { return c == Failure || c == TimedOut }

// Check is one result of a workflow job, another app's check run or a commit status.
type Check struct {
	ID   int64  `json:"id"`
	Name string `json:"name"`
	// Workflow is the workflow's path for a job, the app's name for a check run, and empty for a status.
	Workflow   string     `json:"workflow,omitempty"`
	Event      string     `json:"event,omitempty"`
	RunID      int64      `json:"run_id,omitempty"` // zero unless it is a job
	Attempt    int        `json:"attempt,omitempty"`
	SHA        string     `json:"sha"`
	Conclusion Conclusion `json:"conclusion"`
	FailedStep string     `json:"failed_step,omitempty"`
	Started    time.Time  `json:"started"`
	URL        string     `json:"url,omitempty"` // of its log
	// PassedOnRerun marks a failed job that passed in a later attempt of its run.
	PassedOnRerun bool `json:"passed_on_rerun,omitempty"`
	// Reworded marks a failure on a tree that differs from the head's, by comments and white space alone.
	Reworded bool `json:"reworded,omitempty"`
}

// key tells apart jobs of one name in different workflows, or for different events.
func (c Check) key() string { return c.Workflow + "\x00" + c.Event + "\x00" + c.Name }

// isSiblingOf reports whether two jobs belong to one attempt, in which a name may occur twice.
func (c Check) isSiblingOf(other Check) bool {
	return c.RunID != 0 && c.RunID == other.RunID && c.Attempt == other.Attempt
}

// Ignores reports whether the policy leaves a check, or a workflow, of this name alone.
func (o Options) Ignores(check string) bool {
	return !o.isRequired(check) && slices.ContainsFunc(o.Checks.Ignore, func(name string) bool { return glob.MatchName(name, check) })
}

func (o Options) isRequired(check string) bool {
	return slices.ContainsFunc(o.RequiredChecks, func(r RequiredCheck) bool { return glob.MatchName(r.Name, check) })
}

// WorkflowRun is a workflow run at its latest attempt.
type WorkflowRun struct {
	ID         int64
	Name       string
	Workflow   string // its path
	Event      string
	Conclusion Conclusion
	Attempt    int
	Started    time.Time // of that attempt
	URL        string
}

// Iteration is one finished round of CI.
type Iteration struct {
	Key  string `json:"key"` // the commit and the number of the round on it
	Tree string `json:"tree"`
	Red  bool   `json:"red,omitempty"`
	// Examined is whether its reports or logs were read; the fields below are zero otherwise.
	Examined bool     `json:"examined,omitempty"`
	Passed   int      `json:"passed,omitempty"`
	Failed   int      `json:"failed,omitempty"`
	Failing  []string `json:"failing,omitempty"` // the failed tests, capped
	Jobs     int      `json:"jobs,omitempty"`    // how many failed
	Error    string   `json:"error,omitempty"`   // a digest of the failing tests, or else of the logs' error lines
	Warnings int      `json:"warnings,omitempty"`
}

// GateState is the colour of the gate or of one of its items.
type GateState string

// The states of the gate.
const (
	GateGreen   GateState = "green"
	GateRed     GateState = "red"
	GateUnknown GateState = "unknown"
)

// GateCheck is one named item of the gate.
type GateCheck struct {
	Name   string    `json:"name"`
	State  GateState `json:"state"`
	Detail string    `json:"detail,omitempty"`
}
