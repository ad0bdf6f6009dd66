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

// Repository is what is known of a repository on GitHub.
type Repository struct {
	Policy     health.Policy
	Amygdala   health.Amygdala
	Unreadable string // why the amygdala's state could not be read
	Gate       []rules.GateCheck
	Pulls      []Pull
	LastSweep  time.Time
	Flakes     map[string]int // by job, how often it failed and then passed
	DocsOnly   []bool         // of the recent merges, newest first
}

// Pull is an open pull request.
type Pull struct {
	health.OpenPull
	Number    int
	Component string
}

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
func OfRepository(repo Repository, now time.Time) Report {
	for _, pull := range repo.Pulls { // A built-in component is seen with its first pull request.
		if pull.Component != "" {
			repo.Amygdala = repo.Amygdala.With(pull.Component, repo.Amygdala.Breaker(pull.Component))
		}
	}
	report := OfState(repo.Policy, repo.Amygdala)
	report.Activity = repo.activity()
	for i := range report.Components {
		repo.placeInLane(&report.Components[i], now)
	}
	if repo.Unreadable != "" {
		report.System = unknown
		report.need("The state cannot be read, which holds every component: %s", repo.Unreadable)
	}
	if repo.Policy.Broken != "" {
		report.need("The policy is broken, so nothing gets PROCEED: %s", repo.Policy.Broken)
	}
	for _, check := range repo.Gate {
		if check.State != rules.GateGreen {
			report.need("The gate check %s is %s, so only a pull request labelled %s can merge.", check.Name, check.State, health.RepairLabel)
		}
	}
	for _, pull := range repo.Pulls {
		switch {
		case pull.Next == rules.Human:
			report.need("#%d waits for a person.", pull.Number)
		case pull.Component != "" && pull.Lane(now) == health.LaneHung:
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

func (r Repository) placeInLane(entry *Entry, now time.Time) {
	var own []health.OpenPull
	for _, pull := range r.Pulls {
		if strings.EqualFold(pull.Component, entry.Name) {
			own, entry.Pulls = append(own, pull.OpenPull), append(entry.Pulls, pull.Number)
		}
	}
	entry.Lane = r.Amygdala.Lane(entry.Name, own, now)
	if r.Unreadable != "" {
		entry.Component, entry.Lane = Component{Name: entry.Name, Status: unknown, System: unknown}, health.LaneUnknown
	}
}

func (r Repository) activity() *Activity {
	activity := &Activity{Gate: append([]rules.GateCheck{}, r.Gate...), LastSweep: r.LastSweep, Flakes: []Flake{}}
	jobs := slices.SortedFunc(maps.Keys(r.Flakes), func(a, b string) int { return cmp.Or(r.Flakes[b]-r.Flakes[a], cmp.Compare(a, b)) })
	for _, job := range jobs[:min(len(jobs), flakesShown)] {
		activity.Flakes = append(activity.Flakes, Flake{Job: job, Times: r.Flakes[job]})
	}
	if activity.DocsOnlyMerges = slices.Index(r.DocsOnly, false); activity.DocsOnlyMerges < 0 {
		activity.DocsOnlyMerges = len(r.DocsOnly)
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
