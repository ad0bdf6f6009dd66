package status

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

// Report is where everything stands in one repository or folder.
type Report struct {
	Repo string `json:"repo,omitempty"`
	// Error says why it could not be read, or not all of it.
	Error  string        `json:"error,omitempty"`
	System health.Status `json:"system"`
	// NeedsYou is what each of Needs is about.
	NeedsYou   []string `json:"needs_you"`
	Needs      []Need   `json:"needs"`
	Components []Entry  `json:"components"`
	*Activity
}

// Entry is a component in a report.
type Entry struct {
	Component
	Lane  health.Lane `json:"lane,omitempty"`
	Pulls []int       `json:"pulls,omitempty"` // its open pull requests
	Trial *Trial      `json:"trial,omitempty"`
}

// OfState reports on the breakers alone, which is all that a folder has.
func OfState(policy health.Policy, state health.Amygdala, history health.History) Report {
	return ofBreakers("", policy, state, history)
}

func ofBreakers(repo string, policy health.Policy, state health.Amygdala, history health.History) Report {
	report := Report{Repo: repo, System: cmp.Or(state.System, health.Active), NeedsYou: []string{}, Needs: []Need{}, Components: []Entry{}}
	if report.System == health.SystemPaused {
		report.need(Need{
			Kind: Paused, What: fmt.Sprintf("The system is %s, which holds every agent.", report.System),
			Action: "When the cause is mended, run " + report.command("unpause") + ".",
		})
	}
	for _, component := range policy.Components {
		if policy.BuiltIn && !state.Seen(component.Name) {
			continue
		}
		entry := Entry{Component: Of(state, component.Name), Trial: trialOf(component.Name, state.Breaker(component.Name), history)}
		report.Components = append(report.Components, entry)
		if need, held := entry.need(report.command("resume " + entry.Name)); held {
			report.need(need)
		}
	}
	return report
}

// command can be run from anywhere, since one page speaks of many repositories.
func (r Report) command(words string) string {
	if r.Repo != "" {
		words += " --repo " + r.Repo
	}
	return rules.Code("wiggum " + words)
}

func (e Entry) need(resume string) (Need, bool) {
	alone := e.Component
	alone.System = health.Active // The pause has a line of its own.
	need := Need{Kind: Quarantined, What: alone.String()}
	switch {
	case e.Trial != nil:
		need.What += " Its trial: " + e.Trial.String() + "."
		need.Action = "Keep giving it work, which counts as trials, or end the quarantine with " + resume + "."
	case e.Status != health.Active:
		need.Action = "When the cause is mended, run " + resume + "."
	case e.Threat == health.Threat(1).String():
		need.Action = "Read its vetoed pull requests. Each clean commit lowers the threat."
	}
	return need, need.Action != ""
}

// need adds a need after all that are as bad.
func (r *Report) need(need Need) {
	need.What, need.Action = render.Plain(need.What), render.Plain(need.Action)
	i := len(r.Needs)
	for i > 0 && r.Needs[i-1].Kind.Rank() > need.Kind.Rank() {
		i--
	}
	r.Needs, r.NeedsYou = slices.Insert(r.Needs, i, need), slices.Insert(r.NeedsYou, i, need.What)
}

// String is two lines when nothing needs a person.
func (r Report) String() string {
	if len(r.Needs) == 0 {
		return "Nothing needs you.\nAgents: " + r.Gist() + "."
	}
	var out strings.Builder
	out.WriteString("Needs you:\n")
	for _, need := range r.Needs {
		fmt.Fprintf(&out, "  - %s\n    %s\n", need.What, need.Action)
	}
	if len(r.Components) > 0 {
		out.WriteString("\n" + r.table())
	}
	if r.Activity != nil {
		fmt.Fprintf(&out, "\n%s", r.Activity)
	}
	return strings.TrimSpace(out.String())
}

// Gist names each component and how it stands, on one line.
func (r Report) Gist() string {
	var states []string
	for _, entry := range r.Components {
		states = append(states, render.Plain(entry.Name)+" "+cmp.Or(string(entry.Lane), string(entry.Status)))
	}
	return cmp.Or(strings.Join(states, ", "), "none seen yet")
}

func (r Report) table() string {
	var padded, out strings.Builder
	table := tabwriter.NewWriter(&padded, 0, 0, 2, ' ', 0)
	for _, entry := range r.Components {
		fmt.Fprintf(table, "%s\t%-12s\t%-11s\t%s\n", render.Plain(entry.Name), entry.Status, entry.Lane, numbers(entry.Pulls))
	}
	table.Flush()
	for row := range strings.Lines(padded.String()) {
		fmt.Fprintln(&out, strings.TrimSpace(row))
	}
	return out.String()
}
