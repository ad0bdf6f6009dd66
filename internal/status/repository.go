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
	report := ofBreakers(repo.Repo, repo.Policy, *state, repo.History)
	report.Activity = activityOf(repo)
	for i := range report.Components {
		report.Components[i].placeInLane(repo, now)
	}
	if repo.State.Unreadable != "" {
		report.System = unknown
	}
	if report.Error = cmp.Or(repo.State.Unreadable, repo.BadLog); report.Error != "" {
		report.need(Need{
			Kind: Unreadable, What: "The state cannot be read: " + report.Error,
			Action: "Mend the file on the branch `wiggum-state`, or restore it from that branch's history.",
		})
	}
	for _, check := range repo.Gate {
		if check.State != rules.GateGreen {
			report.need(Need{
				Kind: GateShut, What: fmt.Sprintf("The gate check %s is %s, so nothing merges but its repair.", rules.Code(check.Name), check.State),
				Action: "Mend it in a pull request labelled `repair`, or comment `/wiggum revert REASON` on the merge that broke it.",
			})
		}
	}
	for _, pull := range repo.Pulls {
		if need, needed := needOf(pull, standing(repo, pull).Lane(now), now); needed {
			report.need(need)
		}
	}
	if now.Sub(repo.LastSweep) > lateSweep {
		report.need(Need{Kind: NoSweep, What: "No sweep has run in the last day, so suspensions do not end.", Action: "Run " + report.command("doctor") + "."})
	}
	if report.DocsOnlyMerges >= staleSeam {
		report.need(Need{
			Kind: StaleSeam, What: fmt.Sprintf("The last %d merges changed only docs: the seam may be stale.", report.DocsOnlyMerges),
			Action: "Name a new `seam` in amygdala.yml.",
		})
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
