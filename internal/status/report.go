package status

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
)

// Report is where everything stands.
type Report struct {
	System     health.Status `json:"system"`
	NeedsYou   []string      `json:"needs_you"`
	Components []Entry       `json:"components"`
	*Activity
}

// Entry is a component in a report.
type Entry struct {
	Component
	Lane  health.Lane `json:"lane,omitempty"`
	Pulls []int       `json:"pulls,omitempty"` // its open pull requests
}

// OfState reports on the breakers alone, which is all that a folder has.
func OfState(policy health.Policy, state health.Amygdala) Report {
	report := Report{System: cmp.Or(state.System, health.Active), NeedsYou: []string{}, Components: []Entry{}}
	if report.System == health.SystemPaused {
		report.need("The system is %s, which holds every component.", report.System)
	}
	for _, component := range policy.Components {
		if policy.BuiltIn && !state.Seen(component.Name) {
			continue
		}
		entry := Entry{Component: Of(state, component.Name)}
		report.Components = append(report.Components, entry)
		if entry.Status != health.Active || entry.Threat == health.Threat(1).String() {
			alone := entry.Component
			alone.System = health.Active // The pause has a line of its own.
			report.need("%s", alone)
		}
	}
	return report
}

func (r *Report) need(format string, args ...any) {
	r.NeedsYou = append(r.NeedsYou, render.Plain(fmt.Sprintf(format, args...)))
}

// String is two lines when nothing needs a person.
func (r Report) String() string {
	var out strings.Builder
	if len(r.NeedsYou) == 0 {
		var lanes []string
		for _, entry := range r.Components {
			lanes = append(lanes, render.Plain(entry.Name)+" "+cmp.Or(string(entry.Lane), string(entry.Status)))
		}
		fmt.Fprintf(&out, "Nothing needs you.\nComponents: %s.", cmp.Or(strings.Join(lanes, ", "), "none seen yet"))
		return out.String()
	}
	fmt.Fprintf(&out, "Needs you:\n  - %s\n", strings.Join(r.NeedsYou, "\n  - "))
	if len(r.Components) > 0 {
		out.WriteString("\n")
	}
	width := 0
	for _, entry := range r.Components {
		width = max(width, utf8.RuneCountInString(render.Plain(entry.Name)))
	}
	for _, entry := range r.Components {
		row := fmt.Sprintf("%-*s  %-12s  %-11s  %s", width, render.Plain(entry.Name), entry.Status, entry.Lane, numbers(entry.Pulls))
		fmt.Fprintln(&out, strings.TrimSpace(row))
	}
	if r.Activity != nil {
		fmt.Fprintf(&out, "\n%s", r.Activity)
	}
	return strings.TrimSpace(out.String())
}
