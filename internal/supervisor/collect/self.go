package collect

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// ActionsLogin is who GITHUB_TOKEN writes as.
const ActionsLogin = "github-actions[bot]"

// Self is who wiggum is on GitHub, which tells its own checks and comments from others'.
type Self struct {
	AppID    int64  // zero unless it is the App
	Login    string // empty for GITHUB_TOKEN's
	Job      state.Job
	ReadOnly bool
}

// IsApp reports whether its check is a check run, and not a status.
func (s Self) IsApp() bool { return s.AppID != 0 }

// Is reports whether it writes under a login.
func (s Self) Is(login string) bool {
	if s.IsApp() {
		return login == s.Login
	}
	return login == cmp.Or(s.Login, ActionsLogin)
}

// Posted is the signal that stands on a commit. The zero value is none.
type Posted struct {
	state.Signal
	ID    int64
	Login string // who posted it
}

// PostedOn finds our signal among a commit's checks.
func (s Self) PostedOn(head Checks) Posted {
	if !s.IsApp() {
		i := slices.IndexFunc(head.Statuses, func(status github.Status) bool { return status.Context == state.CheckName })
		if i < 0 {
			return Posted{}
		}
		return PostedStatus(head.Statuses[i])
	}
	var newest github.CheckRun
	for _, run := range head.CheckRuns {
		if run.Name == state.CheckName && run.App.ID == s.AppID && run.ID > newest.ID {
			newest = run
		}
	}
	if newest.ID == 0 {
		return Posted{}
	}
	return PostedCheckRun(newest)
}

// PostedStatus reads a signal from a status.
func PostedStatus(status github.Status) Posted {
	return Posted{state.Signal{State: status.State, Digest: state.Digest(status.Description)}, status.ID, status.Creator.Login}
}

// PostedCheckRun reads a signal from a check run.
func PostedCheckRun(run github.CheckRun) Posted {
	conclusion := cmp.Or(string(conclusionOf(run.Status, run.Conclusion)), state.Pending)
	return Posted{state.Signal{State: conclusion, Digest: run.ExternalID}, run.ID, run.App.Slug + "[bot]"}
}

// firstPosted returns when wiggum first said something on a commit, or zero.
func (s Self) firstPosted(head Checks) time.Time {
	var times []time.Time
	for _, status := range head.Statuses {
		if status.Context == state.CheckName {
			times = append(times, status.CreatedAt)
		}
	}
	for _, run := range head.CheckRuns {
		if s.IsApp() && run.Name == state.CheckName && run.App.ID == s.AppID {
			times = append(times, run.StartedAt)
		}
	}
	if len(times) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(times, time.Time.Compare)
}

// VerdictComments finds our comment by its first line and its author: whoever posts our check.
func (s Self) VerdictComments(comments []github.Comment, login string) []github.Comment {
	return lists.Keep(comments, func(c github.Comment) bool {
		first, _, _ := strings.Cut(c.Body, "\n")
		return strings.TrimSpace(first) == render.Marker && (c.User.Login == login || s.Is(c.User.Login))
	})
}

// PostedNow reads our signal on a commit afresh.
func (co *Collector) PostedNow(ctx context.Context, sha string) (Posted, error) {
	checks, err := REST(co.repo).Checks(ctx, sha, Wanted{CheckRuns: co.self.IsApp(), Statuses: !co.self.IsApp(), Name: state.CheckName})
	return co.self.PostedOn(checks), err
}
