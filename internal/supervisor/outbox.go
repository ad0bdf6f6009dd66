package supervisor

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/command"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/render"
)

const (
	trackingLabel  = "wiggum"
	trackingMarker = "<!-- wiggum-amygdala -->"
	parkedLabel    = "parked"
)

// letter is an answer to a command, or a notification. It is committed with the change that it
// tells of and posted afterwards, and stays in the index until a later run has seen it on GitHub.
type letter struct {
	Key   string    `json:"key"`
	Time  time.Time `json:"time"`
	Issue int       `json:"issue,omitempty"` // zero for the tracking issue
	Body  string    `json:"body,omitempty"`
	React int64     `json:"react,omitempty"` // the comment whose command was accepted
	Park  []string  `json:"park,omitempty"`  // the titles of issues to open
	Merge bool      `json:"merge,omitempty"` // the answer depends on whether it merged
}

func (l letter) marker() string { return "<!-- wiggum-reply " + l.Key + " -->" }

// write puts a letter in the outbox.
func (d *draft) write(l letter) {
	d.index.Outbox = append(d.index.Outbox, l)
	d.letters = append(d.letters, l)
}

// announce writes to the tracking issue about the changes that the policy wants told.
func (d *draft) announce(changes []health.Transition) {
	for _, change := range changes {
		// An extension is no change, and would come every day.
		if change.From != change.To && ledger.Notifies(d.policy.Policy, change) {
			body := render.Notice(change)
			d.write(letter{Key: digest(change.Time.String(), body, d.book.Revision(), fmt.Sprint(len(d.letters))), Time: d.now, Body: body})
		}
	}
}

// checkOutbox sorts earlier runs' letters into those that arrived and those to post again.
func (d *draft) checkOutbox(ctx context.Context) error {
	if d.readOnly {
		return nil
	}
	waiting := keep(d.index.Outbox, func(l letter) bool { return d.now.Sub(l.Time) <= commandLife })
	if d.inherited == nil {
		d.inherited = map[string]bool{}
		for _, l := range waiting {
			d.inherited[l.Key] = true
		}
	}
	// One that was written while this pass was at work is being posted by its own run.
	waiting = keep(waiting, func(l letter) bool { return d.inherited[l.Key] })
	arrived, err := each(waiting, wide, func(l letter) (bool, error) {
		issue, err := d.addressOf(ctx, l)
		if issue == 0 || err != nil {
			return false, err
		}
		comments, err := d.commentsOn(ctx, issue)
		if github.HasStatus(err, http.StatusNotFound, http.StatusGone) {
			return true, nil // The issue is gone.
		}
		replied, reacted := l.tracesIn(comments)
		needsReply := l.Body != "" || len(l.Park) > 0
		return (replied || !needsReply) && (reacted || (replied && l.Merge)), err
	})
	var done []string
	for i, l := range waiting {
		if arrived[i] {
			done = append(done, l.Key)
		} else {
			d.letters = append(d.letters, l)
		}
	}
	d.cleared = done
	return err
}

// tracesIn reports whether the letter's reply is among some comments, and whether it needs no reaction any more.
func (l letter) tracesIn(comments []github.Comment) (replied, reacted bool) {
	replied = slices.ContainsFunc(comments, func(c github.Comment) bool { return strings.HasPrefix(c.Body, l.marker()) })
	return replied, !slices.ContainsFunc(comments, func(c github.Comment) bool { return c.ID == l.React && c.Reactions.ThumbsUp == 0 })
}

// addressOf returns a letter's issue, or zero while there is no tracking issue.
func (p *pass) addressOf(ctx context.Context, l letter) (int, error) {
	if l.Issue != 0 {
		return l.Issue, nil
	}
	issue, err := p.trackingIssue(ctx)
	return issue.Number, err
}

func (p *pass) trackingIssue(ctx context.Context) (github.Issue, error) {
	return p.tracking.get(trackingMarker, func() (github.Issue, error) {
		issue, _, err := p.repo.FindIssue(ctx, trackingLabel, trackingMarker)
		return issue, err
	})
}

// deliver posts the letters. One that fails stays in the outbox for the next run.
func (p *pass) deliver(ctx context.Context) {
	tracking := 0
	for _, l := range p.committed.letters {
		var err error
		if l.Issue == 0 && tracking == 0 {
			tracking, err = p.openTrackingIssue(ctx)
		}
		if err == nil {
			err = p.deliverOne(ctx, l, cmp.Or(l.Issue, tracking))
		}
		switch {
		case err == nil:
		case p.inherited[l.Key] && github.HasStatus(err, http.StatusForbidden, http.StatusGone):
			// Its own run has failed for it. A locked issue must not fail every other run for a day.
			p.notes = append(p.notes, fmt.Sprintf("an earlier reply or notification is still refused: %v", err))
		default:
			p.fail(fmt.Errorf("a reply or notification is not posted yet: %w", err), Target{Kind: kindOutbox})
		}
	}
}

func (p *pass) openTrackingIssue(ctx context.Context) (int, error) {
	issue, err := p.trackingIssue(ctx)
	switch {
	case err != nil:
	case issue.Number == 0:
		issue, err = p.repo.CreateIssue(ctx, "wiggum: the state of the agents", trackingMarker+"\n"+render.TrackingIssue, trackingLabel)
	case !issue.IsOpen():
		err = p.repo.ReopenIssue(ctx, issue.Number)
	}
	if err != nil {
		return 0, err
	}
	return issue.Number, nil
}

func (p *pass) deliverOne(ctx context.Context, l letter, issue int) error {
	parts := []string{l.Body}
	for i, title := range l.Park {
		number, err := p.park(ctx, fmt.Sprintf("<!-- wiggum-parked %s/%d -->", l.Key, i), title, issue)
		if err != nil {
			return err
		}
		parts = append(parts, fmt.Sprintf("Parked as #%d.", number))
	}
	if l.Merge {
		refusal, err := p.whyNotMerged(ctx, issue)
		if err != nil {
			return err
		}
		if refusal != "" {
			parts, l.React = append(parts, command.Refused("merge", command.Refusal(refusal+" Comment again to try once more."))), 0
		}
	}
	if body := strings.TrimSpace(strings.Join(parts, "\n\n")); body != "" {
		if _, err := p.repo.SayOnce(ctx, issue, l.marker(), body); err != nil {
			return err
		}
	}
	if l.React == 0 {
		return nil
	}
	if err := p.repo.ThumbsUp(ctx, l.React); !github.IsNotFound(err) { // The comment may be gone.
		return err
	}
	return nil
}

func (p *pass) park(ctx context.Context, marker, title string, from int) (int, error) {
	issue, found, err := p.repo.FindIssue(ctx, parkedLabel, marker)
	if err == nil && !found {
		issue, err = p.repo.CreateIssue(ctx, title, fmt.Sprintf("%s\nParked from #%d.", marker, from), parkedLabel)
	}
	return issue.Number, err
}

// whyNotMerged is empty if the pull request has been merged.
func (p *pass) whyNotMerged(ctx context.Context, number int) (string, error) {
	const unknown = "The merge did not go through."
	if d := p.dossiers[number]; d != nil && p.committed.merges[number] {
		if d.merged {
			return "", nil
		}
		return cmp.Or(d.notMerged, unknown), nil
	}
	pull, err := p.repo.Pull(ctx, number)
	if err != nil || pull.IsMerged() {
		return "", err
	}
	return unknown, nil
}
