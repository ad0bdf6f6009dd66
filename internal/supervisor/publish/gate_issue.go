package publish

import (
	"context"
	"errors"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// GateIssue opens the issue of a red gate, or brings its text up to date.
type GateIssue struct {
	Marker string `json:"marker"`
	Title  string `json:"title"`
	Text   string `json:"text"`
}

// stamp shows that an issue has had this text, whatever a person has made of it since.
func (g GateIssue) stamp() string { return "<!-- " + state.Digest(g.Text) + " -->" }

// Arrived is also true of an issue that a person has closed.
func (g GateIssue) Arrived(ctx context.Context, d Delivery) (bool, error) {
	issue, found, err := d.Repo.FindIssue(ctx, TrackingLabel, g.Marker)
	return found && (!issue.IsOpen() || strings.Contains(issue.Body, g.stamp())), err
}

// Apply opens or edits it.
func (g GateIssue) Apply(ctx context.Context, d Delivery) (string, error) {
	body := g.Marker + "\n" + g.Text + "\n\n" + g.stamp()
	issue, found, err := d.Repo.FindIssue(ctx, TrackingLabel, g.Marker)
	switch {
	case err != nil:
	case !found:
		_, err = d.Repo.CreateIssue(ctx, g.Title, body, TrackingLabel)
	case !strings.Contains(issue.Body, g.stamp()):
		err = d.Repo.EditIssue(ctx, issue.Number, body)
	}
	return "", err
}

// CloseGateIssue closes the issue with this marker, and any copy of it, since the gate is green.
type CloseGateIssue string

func (marker CloseGateIssue) stillOpen(ctx context.Context, d Delivery) ([]github.Issue, error) {
	copies, err := d.Repo.FindCopies(ctx, TrackingLabel, string(marker))
	return lists.Keep(copies, github.Issue.IsOpen), err
}

// Arrived is also true if the issue was never opened.
func (marker CloseGateIssue) Arrived(ctx context.Context, d Delivery) (bool, error) {
	open, err := marker.stillOpen(ctx, d)
	return len(open) == 0, err
}

// Apply closes it with no comment, which would only be one more notification.
func (marker CloseGateIssue) Apply(ctx context.Context, d Delivery) (string, error) {
	open, err := marker.stillOpen(ctx, d)
	for _, issue := range open {
		err = errors.Join(err, d.Repo.CloseIssue(ctx, issue.Number))
	}
	return "", err
}
