package worth

import (
	"math"
	"slices"
	"time"
)

const day = 24 * time.Hour

// Report adds up some days' pull requests.
type Report struct {
	Days int `json:"days"`
	Totals
	Rules      map[string]RuleCount `json:"rules"`
	Components map[string]Totals    `json:"components"`
	// Daily has an entry for each day in UTC, oldest first.
	Daily []Day `json:"daily"`
	// Noisy holds the rules that are mostly waived.
	Noisy []NoisyRule `json:"noisy_rules"`
	// NextStep is nil in a report on several repositories.
	NextStep *Step `json:"next_step,omitempty"`
}

// Totals counts pull requests.
type Totals struct {
	Merged       int `json:"merged"`
	MergedUnread int `json:"merged_unread"`
	Reverted     int `json:"reverted"`
	Held         int `json:"held"`
	// MedianMinutes is from opening to merge, and nil with no merge.
	MedianMinutes *float64 `json:"median_minutes_to_merge"`
}

// RuleCount counts the pull requests that one rule blocked, and what became of that.
type RuleCount struct {
	Blocked  int `json:"blocked"`
	Cured    int `json:"cured"`
	Waived   int `json:"waived"`
	Disputed int `json:"disputed"`
}

// Day counts one day's merges.
type Day struct {
	Date         string `json:"date"`
	Merged       int    `json:"merged"`
	MergedUnread int    `json:"merged_unread"`
}

// Since is when a report on the last days begins.
func Since(now time.Time, days int) time.Time { return now.Add(-time.Duration(days) * day) }

// Dates lists the days that such a report touches, oldest first.
func Dates(now time.Time, days int) []string {
	var dates []string
	for back := days; back >= 0; back-- {
		dates = append(dates, Date(Since(now, back)))
	}
	return dates
}

// Date names a moment's day in UTC.
func Date(moment time.Time) string { return moment.UTC().Format(time.DateOnly) }

// Of adds up pull requests, which Latest has chosen.
func Of(pulls []Pull, now time.Time, days int) Report {
	report := Report{Days: days, Totals: totalsOf(pulls), Rules: map[string]RuleCount{}, Components: map[string]Totals{}}
	owned, ended := map[string][]Pull{}, map[string][]Pull{}
	for _, pull := range pulls {
		if pull.Component != "" {
			owned[pull.Component] = append(owned[pull.Component], pull)
		}
		date := Date(pull.Ended)
		ended[date] = append(ended[date], pull)
		for rule, fate := range pull.Rules {
			report.Rules[rule] = report.Rules[rule].with(fate)
		}
	}
	for component, own := range owned {
		report.Components[component] = totalsOf(own)
	}
	for _, date := range Dates(now, days) {
		totals := totalsOf(ended[date])
		report.Daily = append(report.Daily, Day{Date: date, Merged: totals.Merged, MergedUnread: totals.MergedUnread})
	}
	report.Noisy = noisyRules(report.Rules)
	return report
}

func (c RuleCount) with(fate Fate) RuleCount {
	return RuleCount{c.Blocked + 1, c.Cured + one(fate.Cured), c.Waived + one(fate.Waived), c.Disputed + one(fate.Disputed)}
}

func totalsOf(pulls []Pull) Totals {
	var totals Totals
	var waits []time.Duration
	for _, pull := range pulls {
		totals.Merged += one(pull.Merged)
		totals.MergedUnread += one(pull.mergedUnread())
		totals.Reverted += one(pull.Reverted)
		totals.Held += one(len(pull.Rules) > 0)
		if pull.Merged {
			waits = append(waits, pull.Ended.Sub(pull.Opened))
		}
	}
	if n := len(waits); n > 0 {
		slices.Sort(waits)
		median := (waits[(n-1)/2] + waits[n/2]) / 2
		totals.MedianMinutes = new(math.Round(median.Minutes()*10) / 10)
	}
	return totals
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
