package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/rules"
)

// outputs is what later steps can read. A command's JSON has the same keys where it has them at all.
type outputs struct {
	Verdict   health.Verdict `json:"verdict"`
	Next      rules.Next     `json:"next"`
	Component string         `json:"component"`
	Status    health.Status  `json:"status"`
}

func (s step) setOutputs(o outputs, encoded []byte) error {
	return errors.Join(
		s.setOutput("verdict", string(o.Verdict)),
		s.setOutput("next", string(o.Next)),
		s.setOutput("component", o.Component),
		s.setOutput("status", string(o.Status)),
		s.setOutput("json", string(encoded)),
	)
}

func (s step) setVerdict(result health.Result) error {
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return s.setOutputs(outputs{result.Verdict, result.Next, result.Component, result.ComponentStatus}, encoded)
}

func (s step) say(message string) { fmt.Fprintln(s.log, render.Plain(message)) }

// show puts a report in the log, the annotations and the step summary.
func (s step) show(t trigger, report supervisor.Report) error {
	notes := report.Notes
	if t.ReadOnly {
		notes = append(notes, "This event's token is read-only, so nothing was published. The `workflow_run` event or the next sweep will do it.")
	}
	for _, note := range notes {
		s.say(note)
	}
	for _, warning := range report.Warnings {
		s.annotate(annotation{severity: severityWarning, title: "A notice did not arrive", message: render.Plain(warning)})
	}
	if len(report.Judged) == 0 {
		s.say("No pull request needed a verdict.")
	}
	for _, judged := range report.Judged {
		s.say(heading(judged))
		if err := render.Terminal(s.log, judged.Result, false); err != nil {
			return err
		}
		s.say("")
	}
	if subject, ok := subject(t, report); ok {
		s.annotateFindings(subject.Result)
	}
	return s.summarise(summary(report.Judged, slices.Concat(notes, report.Warnings)))
}

func heading(judged supervisor.Judgement) string {
	if judged.Merged {
		return fmt.Sprintf("Pull request #%d, merged", judged.Number)
	}
	return fmt.Sprintf("Pull request #%d", judged.Number)
}

func (s step) annotateFindings(result health.Result) {
	for _, finding := range result.Findings {
		a := annotation{title: finding.ID, path: finding.Path, line: finding.Line, message: render.Plain(finding.Message)}
		if finding.Fix != "" {
			a.message += "\nFix: " + render.Plain(finding.Fix)
		}
		switch {
		case finding.Level == rules.Waived, finding.Next == rules.Wait:
			continue
		case finding.Level == rules.Note:
			a.severity = severityNotice
		case result.Observing:
			a.severity = severityWarning
		default:
			a.severity = severityError
		}
		s.annotate(a)
	}
}

// summary holds the comment of each pull request that fits, then the notes, and counts the rest.
func summary(all []supervisor.Judgement, notes []string) string {
	var parts []string
	for _, judged := range all {
		parts = append(parts, "## "+heading(judged)+"\n\n"+render.Summary(judged.Result)+"\n")
	}
	for _, note := range notes {
		parts = append(parts, render.Sentence(note)+"\n\n")
	}
	const closingLine = 100
	var out strings.Builder
	for i, part := range parts {
		if out.Len()+len(part) > maxSummary-closingLine {
			fmt.Fprintf(&out, "%d more verdicts and notes did not fit here. The log has them.\n", len(parts)-i)
			break
		}
		out.WriteString(part)
	}
	return out.String()
}
