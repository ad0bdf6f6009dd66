package health

import "github.com/wiggum/wiggum/rules"

// Verdict is the Chief's ruling. Only Proceed merges.
type Verdict string

// The five verdicts.
const (
	Proceed    Verdict = "PROCEED"
	Pause      Verdict = "PAUSE"
	Abort      Verdict = "ABORT"
	Reset      Verdict = "RESET"
	SwitchMode Verdict = "SWITCH_MODE"
)

// Standing is how a pull request fared under one rule.
type Standing string

// The standings.
const (
	Passed  Standing = "pass"
	Noted   Standing = "note"
	Blocked Standing = "block"
	Waiting Standing = "wait"
	Unseen  Standing = "unknown"
	Skipped Standing = "skipped"
)

// Result is one verdict with all that it rests on.
type Result struct {
	Schema             int                 `json:"schema"`
	Verdict            Verdict             `json:"verdict"`
	Confidence         float64             `json:"confidence"`
	Reason             string              `json:"reason"`
	Next               rules.Next          `json:"next"`
	Metrics            Metrics             `json:"metrics"`
	Patterns           []string            `json:"patterns_detected"`
	RecommendedActions []string            `json:"recommended_actions"`
	DiagnosticsSummary string              `json:"diagnostics_summary"`
	HeadSHA            string              `json:"head_sha"`
	Component          string              `json:"component"`
	FilesChecked       []string            `json:"files_checked"`
	Rules              map[string]Standing `json:"rules"`
	Findings           []rules.Finding     `json:"findings"`

	// Observing is whether the policy only observes, so that the verdict blocks nothing.
	Observing bool `json:"-"`
	// ComponentStatus is the component's status, or SystemPaused; empty with no component.
	ComponentStatus Status `json:"-"`
	// Hits counts the candidates that the rules examined.
	Hits int `json:"-"`
	// Skips says, by rule, why it was skipped.
	Skips map[string]string `json:"-"`
	// Escalation is set when Next is Human.
	Escalation *Escalation `json:"-"`
	// WakeDue is whether the agent is to be woken for this head.
	WakeDue bool `json:"-"`
}

// Metrics holds the numbers that the matrix decides by.
type Metrics struct {
	TestPassRate          *float64 `json:"test_pass_rate"` // nil without reports
	LintWarnings          int      `json:"lint_warnings"`
	ClippyWarnings        int      `json:"clippy_warnings"`
	IterationsSinceCommit int      `json:"iterations_since_commit"`
	StagnationCount       int      `json:"stagnation_count"`
	ModeSwitches          int      `json:"mode_switches"`
	Iterations            int      `json:"iterations"`
	SameErrorCount        int      `json:"same_error_count"`
	CriticalFindings      int      `json:"critical_findings"`
}

// Escalation puts a decision to a person as two options.
type Escalation struct {
	Recommended Option
	Alternative Option
	Why         string // why the first is recommended
}

// Option is one thing that a person can do, and what it costs. Backticks are the only markup.
type Option struct {
	Action string
	Cost   string
}
