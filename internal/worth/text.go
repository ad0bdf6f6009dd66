package worth

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/wiggum/wiggum/internal/render"
)

// String is the report for a terminal.
func (r Report) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "In the last %s: %d merged, %d of them unread; %d held; %d reverted.\n", r.Span(), r.Merged, r.MergedUnread, r.Held, r.Reverted)
	if r.MedianMinutes != nil {
		fmt.Fprintf(&out, "The median time from opening to merge was %s.\n", r.Median())
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	if len(r.Rules) > 0 {
		fmt.Fprint(table, "\nRule\tBlocked\tCured\tWaived\tDisputed\n")
	}
	for _, rule := range r.BusiestRules() {
		c := r.Rules[rule]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\n", render.Plain(rule), c.Blocked, c.Cured, c.Waived, c.Disputed)
	}
	if len(r.Components) > 0 {
		fmt.Fprint(table, "\nAgent\tMerged\tUnread\tHeld\tReverted\tMedian\n")
	}
	for _, name := range slices.Sorted(maps.Keys(r.Components)) {
		t := r.Components[name]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%d\t%s\n", render.Plain(name), t.Merged, t.MergedUnread, t.Held, t.Reverted, t.Median())
	}
	table.Flush()
	for _, advice := range r.Advice() {
		fmt.Fprintf(&out, "\n%s", render.Plain(advice))
	}
	return strings.TrimSpace(out.String())
}

// Advice is what the owner might change, a sentence or two each, with code between backticks.
func (r Report) Advice() []string {
	var advice []string
	for _, noisy := range r.Noisy {
		advice = append(advice, noisy.String())
	}
	if r.NextStep != nil {
		advice = append(advice, r.NextStep.Advice)
	}
	return advice
}

// BusiestRules lists the rules that blocked anything, the one that blocked most first.
func (r Report) BusiestRules() []string {
	return slices.SortedFunc(maps.Keys(r.Rules), func(a, b string) int {
		return cmp.Or(r.Rules[b].Blocked-r.Rules[a].Blocked, cmp.Compare(a, b))
	})
}

// Span is the report's length in words.
func (r Report) Span() string {
	if r.Days == 1 {
		return "day"
	}
	return fmt.Sprintf("%d days", r.Days)
}

// Median is the median time to merge in the unit that suits it, or a dash with no merge.
func (t Totals) Median() string {
	const hour, day = 60, 24 * 60
	switch minutes := t.MedianMinutes; {
	case minutes == nil:
		return "–"
	case *minutes < 2*hour:
		return fmt.Sprintf("%.0f min", *minutes)
	case *minutes < 2*day:
		return fmt.Sprintf("%.1f h", *minutes/hour)
	default:
		return fmt.Sprintf("%.1f days", *minutes/day)
	}
}
