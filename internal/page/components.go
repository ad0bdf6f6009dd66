package page

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/worth"
)

// group is one repository's components.
type group struct {
	Name, Gist, Error string
	Troubled          bool // it is shown unfolded
	Lanes             []lane
	Activity          []string // the last sweep, and the flakiest jobs
}

type lane struct {
	Name, State, Tone string
	Status            health.Status
	Open              []link
	Trial             *trial
	Outcomes          chart
}

type link struct {
	Number int
	URL    string
}

type trial struct {
	Marks []health.Grade // empty for an outcome that is still to come
	Text  string
}

func groupOf(survey status.Survey, one status.Surveyed, at place) group {
	g := group{Name: one.Report.Repo, Gist: gist(one.Report), Error: one.Report.Error}
	if one.Report.Activity != nil {
		g.Activity = slices.Collect(strings.Lines(one.Report.Activity.String()))
	}
	for _, entry := range one.Report.Components {
		l := lane{
			Name: entry.Name, Status: entry.Status, State: cmp.Or(string(entry.Lane), strings.ToLower(string(entry.Status))),
			Tone: tone(entry), Trial: trialOf(entry.Trial), Outcomes: outcomes(survey, one.History.Counted(entry.Name, health.Place{})),
		}
		for _, number := range entry.Pulls {
			l.Open = append(l.Open, link{number, at.url(number)})
		}
		g.Lanes, g.Troubled = append(g.Lanes, l), g.Troubled || entry.Status != health.Active
	}
	return g
}

// gist names the agents that are not at ease and counts the rest, to fit beside a repository's name.
func gist(report status.Report) string {
	if report.Error != "" {
		return "unknown"
	}
	var words []string
	calm := map[health.Lane]int{}
	for _, entry := range report.Components {
		if tone(entry) == "good" {
			calm[entry.Lane]++
		} else {
			words = append(words, entry.Name+" "+string(entry.Lane))
		}
	}
	for _, lane := range slices.Sorted(maps.Keys(calm)) {
		words = append(words, fmt.Sprint(calm[lane], " ", lane))
	}
	return cmp.Or(strings.Join(words, ", "), "no agent yet")
}

func tone(entry status.Entry) string {
	switch {
	case entry.Status == health.Suspended:
		return "bad"
	case entry.Status != health.Active, slices.Contains([]health.Lane{health.LaneBlocked, health.LaneHung, health.LaneUnknown}, entry.Lane):
		return "warn"
	}
	return "good"
}

func trialOf(progress *status.Trial) *trial {
	const mostMarks = 20
	if progress == nil {
		return nil
	}
	t := &trial{Text: "Trial: " + progress.String()}
	if progress.Window <= mostMarks {
		t.Marks = make([]health.Grade, progress.Window)
		copy(t.Marks, progress.Latest)
	}
	return t
}

func outcomes(survey status.Survey, counted []health.Outcome) chart {
	type key struct {
		date  string
		grade health.Grade
	}
	counts := map[key]int{}
	for _, outcome := range counted {
		counts[key{worth.Date(outcome.Time), outcome.Grade}]++
	}
	var days []day
	successes, failures := 0, 0
	for _, date := range worth.Dates(survey.Now, survey.Days) {
		good, bad := counts[key{date, health.Success}], counts[key{date, health.Failure}]
		days, successes, failures = append(days, day{date, []amount{{"success", good}, {"failure", bad}}}), successes+good, failures+bad
	}
	return chartOf(fmt.Sprintf("%d succeeded and %d failed in %d days", successes, failures, survey.Days), days)
}
