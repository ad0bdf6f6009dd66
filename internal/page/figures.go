package page

import (
	"fmt"

	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/worth"
)

type figures struct {
	worth.Report
	Advice []advice
	Merges chart
	Bars   []bar
	Tables []table
}

type advice struct{ Repo, Text string }

type bar struct {
	Rule string
	worth.RuleCount
	Parts []part
}

type table struct {
	By   string
	Rows map[string]worth.Totals
}

func figuresOf(survey status.Survey, all []status.Surveyed) *figures {
	f := &figures{Report: survey.Worth(all)}
	var days []day
	for _, d := range f.Daily {
		days = append(days, day{d.Date, []amount{{"unread", d.MergedUnread}, {"read", d.Merged - d.MergedUnread}}})
	}
	f.Merges = chartOf(fmt.Sprintf("%d merges, %d of them unread", f.Merged, f.MergedUnread), days)
	busiest := f.BusiestRules()
	for _, rule := range busiest {
		c := f.Rules[rule]
		amounts := []amount{{"cured", c.Cured}, {"waived", c.Waived}, {"stood", c.Blocked - c.Cured - c.Waived}}
		f.Bars = append(f.Bars, bar{rule, c, parts(amounts, f.Rules[busiest[0]].Blocked)})
	}
	if len(f.Components) > 0 {
		f.Tables = append(f.Tables, table{"agent", f.Components})
	}
	if len(all) == 1 {
		for _, text := range f.Report.Advice() {
			f.Advice = append(f.Advice, advice{Text: text})
		}
		return f
	}
	f.addRepositories(survey, all)
	return f
}

// addRepositories gives each repository a row, and only the advice that asks for a change.
func (f *figures) addRepositories(survey status.Survey, all []status.Surveyed) {
	rows := map[string]worth.Totals{}
	for _, one := range all {
		if one.Step == nil {
			f.Advice = append(f.Advice, advice{one.Report.Repo, "is not in these figures, since it could not be read."})
			continue
		}
		own := survey.Worth([]status.Surveyed{one})
		if rows[one.Report.Repo] = own.Totals; !one.Step.Earned {
			own.NextStep = nil
		}
		for _, text := range own.Advice() {
			f.Advice = append(f.Advice, advice{one.Report.Repo, text})
		}
	}
	f.Tables = append(f.Tables, table{"repository", rows})
}
