package status

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

const (
	// staleSeam is how many docs-only merges in a row suggest that the agents have run out of real work.
	staleSeam   = 3
	lateSweep   = 24 * time.Hour
	flakesShown = 3
)

// Activity is the part of a report that only GitHub has.
type Activity struct {
	Gate           []rules.GateCheck `json:"gate"`
	LastSweep      time.Time         `json:"last_sweep,omitzero"`
	Flakes         []Flake           `json:"flakes"`
	DocsOnlyMerges int               `json:"docs_only_merges"` // in a row, up to the latest
}

// Flake is a job that has failed and then passed on the same code.
type Flake struct {
	Job   string `json:"job"`
	Times int    `json:"times"`
}

// OfRepository reports on the breakers, the lanes and the gate.
func OfRepository(repo Overview, now time.Time) Report {
	state := &repo.State.Amygdala
	for _, pull := range repo.Pulls { // A built-in component is seen with its first pull request.
		if pull.Component != "" {
			*state = state.With(pull.Component, state.Breaker(pull.Component))
		}
	}
	report := OfState(repo.Policy, *state)
	report.Activity = activityOf(repo)
	for i := range report.Components {
		report.Components[i].placeInLane(repo, now)
	}
	if repo.State.Unreadable != "" {
		report.System = unknown
		report.need("The state cannot be read, which holds every component: %s", repo.State.Unreadable)
	}
	for _, check := range repo.Gate {
		if check.State != rules.GateGreen {
			report.need("The gate check %s is %s, so only a pull request labelled %s can merge.", check.Name, check.State, health.RepairLabel)
		}
	}
	for _, pull := range repo.Pulls {
		switch {
		case pull.Next == rules.Human:
			report.need("#%d waits for a person. %s", pull.Number, pull.Reason)
		case pull.Component != "" && standing(repo, pull).Lane(now) == health.LaneHung:
			report.need("#%d has waited for %s since %s.", pull.Number, pull.Component, render.Moment(pull.Since))
		}
	}
	if now.Sub(repo.LastSweep) > lateSweep {
		report.need("No sweep has run in the last day, so suspensions do not end; run `wiggum doctor`.")
	}
	if report.DocsOnlyMerges >= staleSeam {
		report.need("The last %d merges changed only docs: the seam may be stale. Name a new `seam` in amygdala.yml.", report.DocsOnlyMerges)
	}
	return report
}

// unknown stands for a status that could not be read.
const unknown health.Status = "UNKNOWN"

func standing(repo Overview, pull OpenPull) health.OpenPull {
	gated := slices.ContainsFunc(repo.Gate, func(check rules.GateCheck) bool { return check.State != rules.GateGreen })
	return health.OpenPull{Next: pull.Next, Since: pull.Since, Gated: gated}
}

func (e *Entry) placeInLane(repo Overview, now time.Time) {
	var own []health.OpenPull
	for _, pull := range repo.Pulls {
		if strings.EqualFold(pull.Component, e.Name) {
			own, e.Pulls = append(own, standing(repo, pull)), append(e.Pulls, pull.Number)
		}
	}
	e.Lane = repo.State.Amygdala.Lane(e.Name, own, now)
	if repo.State.Unreadable != "" {
		e.Component, e.Lane = Component{Name: e.Name, Status: unknown, System: unknown}, health.LaneUnknown
	}
}

func activityOf(repo Overview) *Activity {
	activity := &Activity{Gate: append([]rules.GateCheck{}, repo.Gate...), LastSweep: repo.LastSweep, Flakes: []Flake{}}
	times := map[string]int{}
	for _, flake := range repo.Flakes {
		times[flake.Job]++
	}
	jobs := slices.SortedFunc(maps.Keys(times), func(a, b string) int { return cmp.Or(times[b]-times[a], cmp.Compare(a, b)) })
	for _, job := range jobs[:min(len(jobs), flakesShown)] {
		activity.Flakes = append(activity.Flakes, Flake{Job: job, Times: times[job]})
	}
	for _, merge := range slices.Backward(repo.Merges) {
		if !merge.DocsOnly {
			break
		}
		activity.DocsOnlyMerges++
	}
	return activity
}

func (a *Activity) String() string {
	text := "Last sweep: " + cmp.Or(render.Moment(a.LastSweep), "never") + "\n"
	var flakes []string
	for _, flake := range a.Flakes {
		flakes = append(flakes, fmt.Sprintf("%s (%d)", render.Plain(flake.Job), flake.Times))
	}
	if len(flakes) > 0 {
		text += "Flakiest jobs: " + strings.Join(flakes, ", ") + "\n"
	}
	return text
}

func numbers(pulls []int) string {
	var words []string
	for _, number := range pulls {
		words = append(words, fmt.Sprintf("#%d", number))
	}
	return strings.Join(words, " ")
}
