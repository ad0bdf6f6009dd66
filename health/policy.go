package health

import (
	"strings"
	"time"

	"github.com/wiggum/wiggum/rules"
)

// Policy is amygdala.yml with its defaults filled in. Start from DefaultPolicy.
type Policy struct {
	// Broken says why the policy could not be read. The other fields then hold as much as could be.
	Broken string
	// Observe keeps wiggum from blocking, merging or closing.
	Observe        bool
	Maintainers    []string
	PauseThreshold float64
	// Components is in the policy's order, since the first match owns a pull request.
	Components []Component
	// BuiltIn is whether Components are the built-in ones, which count only once they are seen.
	BuiltIn     bool
	Gate        Gate
	Artifacts   []string // globs over artifact names
	Rules       rules.Options
	AutoMerge   bool
	MergeMethod string
	// UpdateBranch has wiggum ask GitHub to merge the base into a branch whose CI is too old.
	UpdateBranch bool
	Notify       Notify
	Loop         Loop
	Verdicts     Thresholds
	Seam         string
	DoNotRelearn []string
}

// Component is an agent, or any AI component, with a circuit breaker of its own.
type Component struct {
	Name       string
	Match      Match
	Surface    []string
	Trigger    int // this many failures in a row suspend it
	Suspension time.Duration
	Resume     Condition
	Notify     bool
	// Abandoned is how long a pull request may be left on its author before it is a failure. Zero is for ever.
	Abandoned time.Duration
	Wake      Wake
}

// Wake says how an agent is told that it has something to cure.
type Wake struct {
	Comment  string // posted before the findings
	Workflow string // the file of a workflow to dispatch
	Max      int    // for one pull request
}

// Notify says how people are told that they are needed.
type Notify struct {
	Mention []string // logins and teams, with no @
	Label   string   // empty for none
}

// Match says which pull requests are a component's.
type Match struct {
	Authors  []string
	Branches []string
	Labels   []string
	Trailers []string
}

// Gate lists what must be green before anything merges.
type Gate struct {
	Checks  []string
	Probes  []Probe
	Control string
	// RevertOnRed opens the revert of a component's merge that alone turned the gate red.
	RevertOnRed bool
}

// Probe is a URL to fetch or a shell command to run.
type Probe struct {
	Name string
	URL  string
	Run  string
}

// Loop says how `wiggum step` examines a working tree.
type Loop struct {
	Test    string   // a shell command
	Lint    string   // a shell command
	Reports []string // globs over the files that those commands write
	Plan    string   // a Markdown file whose boxes are the tasks
}

// Thresholds holds the numbers of the verdict matrix.
type Thresholds struct {
	AbortPassRate           float64 // under this, ABORT
	PausePassRate           float64 // under this, PAUSE
	ModeSwitches            int     // this many or more, ABORT
	Iterations              int     // after more than this, a low pass rate needs a person
	LintWarnings            int     // more than this, PAUSE
	NotedWarnings           int     // this many or more, a note
	SameError               int     // this many or more, RESET
	IterationsWithoutCommit int     // this many or more, SWITCH_MODE
	Stagnation              int     // in a step, this many or more, SWITCH_MODE
}

// NewComponent returns a component with the default breaker that matches nothing.
func NewComponent(name string) Component {
	return Component{
		Name: name, Trigger: 3, Suspension: 24 * time.Hour, Notify: true,
		Resume: Condition{Window: 2, Rate: 1}, Abandoned: 72 * time.Hour, Wake: Wake{Max: 5},
	}
}

// DefaultPolicy returns the policy of a repository that has no amygdala.yml.
func DefaultPolicy() Policy {
	return Policy{
		PauseThreshold: 0.5,
		Components:     builtInComponents(),
		BuiltIn:        true,
		Artifacts:      []string{"*test*", "*junit*", "*surefire*", "*lint*", "*sarif*", "*wiggum*"},
		Rules:          rules.DefaultOptions(),
		MergeMethod:    "squash",
		Notify:         Notify{Label: "wiggum:needs-you"},
		Loop:           Loop{Plan: "IMPLEMENTATION_PLAN.md"},
		Verdicts: Thresholds{
			AbortPassRate: 0.5, PausePassRate: 0.8, ModeSwitches: 4, Iterations: 10,
			LintWarnings: 20, NotedWarnings: 5, SameError: 3, IterationsWithoutCommit: 15, Stagnation: 12,
		},
	}
}

// Component finds a component by name, in any letter case.
func (p Policy) Component(name string) (Component, bool) {
	for _, component := range p.Components {
		if strings.EqualFold(component.Name, name) {
			return component, true
		}
	}
	return Component{}, false
}

func builtInComponents() []Component {
	agent := func(name string, match Match) Component {
		component := NewComponent(name)
		component.Match = match
		return component
	}
	return []Component{
		agent("copilot", Match{Authors: []string{"Copilot"}, Branches: []string{"copilot/**"}}),
		agent("claude", Match{Authors: []string{"claude[bot]"}, Branches: []string{"claude/**"}, Trailers: []string{"Co-Authored-By: Claude"}}),
		agent("codex", Match{Authors: []string{"chatgpt-codex-connector[bot]"}, Branches: []string{"codex/**"}}),
		agent("devin", Match{Authors: []string{"devin-ai-integration[bot]"}, Branches: []string{"devin/**"}}),
		agent("cursor", Match{Authors: []string{"cursor[bot]"}, Branches: []string{"cursor/**"}, Trailers: []string{"cursoragent@cursor.com"}}),
		agent("jules", Match{Authors: []string{"google-labs-jules[bot]"}, Trailers: []string{"google-labs-jules[bot]"}}),
	}
}
