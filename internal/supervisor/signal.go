package supervisor

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

// The states of the wiggum check. It is never neutral or skipped, which GitHub counts as passing.
const (
	signalSuccess = "success"
	signalPending = "pending"
	signalFailure = "failure"
)

// signal is the wiggum check on a commit: a status from the Action, a check run from the App.
type signal struct {
	State  string `json:"state"`
	Digest string `json:"digest"` // of its text
}

// posted is the signal that stands on a commit. The zero value is none.
type posted struct {
	signal
	id    int64
	login string // who posted it
}

func (s *Supervisor) signalFor(result health.Result) signal {
	state := signalFailure
	switch {
	case result.Observing || result.Verdict == health.Proceed:
		state = signalSuccess
	case result.Next == rules.Wait:
		state = signalPending
	}
	if s.isApp() {
		return signal{state, digest(render.Summary(result))}
	}
	return signal{state, digest(render.Description(result))}
}

// published finds our signal among a commit's checks.
func (s *Supervisor) published(head headChecks) posted {
	if !s.isApp() {
		i := slices.IndexFunc(head.statuses, func(status github.Status) bool { return status.Context == checkName })
		if i < 0 {
			return posted{}
		}
		return postedStatus(head.statuses[i])
	}
	var newest github.CheckRun
	for _, run := range head.checkRuns {
		if run.Name == checkName && run.App.ID == s.options.AppID && run.ID > newest.ID {
			newest = run
		}
	}
	if newest.ID == 0 {
		return posted{}
	}
	return postedCheckRun(newest)
}

func postedStatus(status github.Status) posted {
	return posted{signal{status.State, digest(status.Description)}, status.ID, status.Creator.Login}
}

func postedCheckRun(run github.CheckRun) posted {
	state := cmp.Or(string(conclusionOf(run.Status, run.Conclusion)), signalPending)
	return posted{signal{state, run.ExternalID}, run.ID, run.App.Slug + "[bot]"}
}

// firstPosted returns when wiggum first said something on a commit, or zero.
func (s *Supervisor) firstPosted(head headChecks) time.Time {
	var times []time.Time
	for _, status := range head.statuses {
		if status.Context == checkName {
			times = append(times, status.CreatedAt)
		}
	}
	for _, run := range head.checkRuns {
		if s.isApp() && run.Name == checkName && run.App.ID == s.options.AppID {
			times = append(times, run.StartedAt)
		}
	}
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

func (s *Supervisor) readPosted(ctx context.Context, sha string) (posted, error) {
	var head headChecks
	var err error
	if s.isApp() {
		head.checkRuns, err = s.repo.CheckRuns(ctx, sha, checkName)
	} else {
		head.statuses, err = s.repo.Statuses(ctx, sha)
	}
	return s.published(head), err
}

// post puts a result on a commit, unless it stands there already.
func (s *Supervisor) post(ctx context.Context, sha string, current posted, result health.Result) (posted, error) {
	want := s.signalFor(result)
	if current.signal == want {
		return current, nil
	}
	if !s.isApp() {
		status := github.Status{Context: checkName, State: want.State, Description: render.Description(result)}
		status, err := s.repo.CreateStatus(ctx, sha, status, s.options.DetailsURL)
		return postedStatus(status), err
	}
	report := github.CheckReport{
		Name: checkName, HeadSHA: sha, Status: "in_progress", ExternalID: want.Digest,
		Output:  github.CheckOutput{Title: render.Description(result), Summary: render.Summary(result)},
		Buttons: []github.CheckButton{{Label: "Recheck", Description: "Judge this pull request again", Identifier: "recheck"}},
	}
	if want.State != signalPending {
		report.Status, report.Conclusion, report.Output.Annotations = "completed", want.State, annotations(result)
	}
	// A finished check run cannot be taken up again, and keeps its annotations.
	if current.State == signalPending {
		run, err := s.repo.UpdateCheckRun(ctx, current.id, report)
		return postedCheckRun(run), err
	}
	run, err := s.repo.CreateCheckRun(ctx, report)
	return postedCheckRun(run), err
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
