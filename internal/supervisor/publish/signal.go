package publish

import (
	"context"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// SignalFor is the check that stands for a result.
func SignalFor(self collect.Self, result health.Result) state.Signal {
	colour := state.Red
	switch {
	case result.Observing || result.Verdict == health.Proceed:
		colour = state.Green
	case result.Next == rules.Wait:
		colour = state.Pending
	}
	if self.IsApp() {
		return state.Signal{State: colour, Digest: state.Digest(render.Summary(result))}
	}
	return state.Signal{State: colour, Digest: state.Digest(render.Description(result))}
}

// post puts a result on a commit, unless it stands there already.
func (p *Publisher) post(ctx context.Context, sha string, current collect.Posted, result health.Result) (collect.Posted, error) {
	want := SignalFor(p.Self, result)
	if current.Signal == want {
		return current, nil
	}
	if !p.Self.IsApp() {
		status := github.Status{Context: state.CheckName, State: want.State, Description: render.Description(result)}
		status, err := p.Repo.CreateStatus(ctx, sha, status, p.DetailsURL)
		return collect.PostedStatus(status), err
	}
	report := github.CheckReport{
		Name: state.CheckName, HeadSHA: sha, Status: "in_progress", ExternalID: want.Digest,
		Output:  github.CheckOutput{Title: render.Description(result), Summary: render.Summary(result)},
		Buttons: []github.CheckButton{{Label: "Recheck", Description: "Judge this pull request again", Identifier: "recheck"}},
	}
	if want.State != state.Pending {
		report.Status, report.Conclusion, report.Output.Annotations = "completed", want.State, annotations(result)
	}
	// A finished check run cannot be taken up again, and keeps its annotations.
	if current.State == state.Pending {
		run, err := p.Repo.UpdateCheckRun(ctx, current.ID, report)
		return collect.PostedCheckRun(run), err
	}
	run, err := p.Repo.CreateCheckRun(ctx, report)
	return collect.PostedCheckRun(run), err
}

// annotations marks as many findings in the diff as one request may, the blocking ones first. The
// summary has them all.
func annotations(result health.Result) []github.Annotation {
	var marks []github.Annotation
	for _, level := range []rules.Level{rules.Block, rules.Note} {
		severity := "notice"
		if level == rules.Block && !result.Observing {
			severity = "failure"
		}
		for _, finding := range result.Findings {
			if finding.Level == level && finding.Path != "" && len(marks) < github.MaxAnnotations {
				line := max(finding.Line, 1)
				marks = append(marks, github.Annotation{
					Path: finding.Path, StartLine: line, EndLine: line, Level: severity, Title: finding.ID,
					Message: strings.Join([]string{finding.Message, "Fix: " + finding.Fix}, "\n"),
				})
			}
		}
	}
	return marks
}
