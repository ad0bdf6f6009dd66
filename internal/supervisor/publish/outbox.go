package publish

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// What the tracking issue is found by.
const (
	TrackingLabel  = "wiggum"
	TrackingMarker = "<!-- wiggum-amygdala -->"
)

const refusalStart = "I did not obey "

// Refused is the error of a command that is not obeyed. From a write, it is said in the message's
// comment, and the command gets no reaction.
type Refused struct {
	Command string
	Reason  string // backticks are its only markup
}

// Error words the refusal as Markdown.
func (r Refused) Error() string {
	return render.Sentence(refusalStart + rules.Code(r.Command) + ". " + r.Reason)
}

// Arrived reports whether GitHub shows all of a message that an earlier run committed.
func (p *Publisher) Arrived(ctx context.Context, message state.Message) (bool, error) {
	return p.arrivals.Get(message.Key, func() (bool, error) {
		if message.Issue == 0 && message.Body != "" {
			tracking, err := p.trackingIssue(ctx)
			if message.Issue = tracking.Number; message.Issue == 0 || err != nil {
				return false, err
			}
		}
		arrived, err := p.arrived(ctx, message)
		if github.HasStatus(err, http.StatusNotFound, http.StatusGone) {
			return true, nil // The issue is gone.
		}
		return arrived, err
	})
}

func (p *Publisher) arrived(ctx context.Context, message state.Message) (bool, error) {
	writes, err := writesIn(message)
	if err != nil {
		return false, err
	}
	if message.Body != "" || message.React != 0 {
		comments, err := p.Reads.Source().Reactions(ctx, message.Issue)
		if err != nil || !isAnswered(message, comments) {
			return false, err
		}
		if wasRefused(message, comments) { // It has had its answer, and is never obeyed later.
			return true, nil
		}
	}
	for _, write := range writes {
		if arrived, err := write.Arrived(ctx, Delivery{p, message, write.nth}); !arrived || err != nil {
			return false, err
		}
	}
	return true, nil
}

func isAnswered(message state.Message, comments []github.Comment) bool {
	lacksReaction := slices.ContainsFunc(comments, func(c github.Comment) bool { return c.ID == message.React && c.Reactions.ThumbsUp == 0 })
	return (message.Body == "" || message.IsAmong(comments)) && (!lacksReaction || wasRefused(message, comments))
}

// wasRefused reports whether the message's comment holds a refusal that one of its writes added.
func wasRefused(message state.Message, comments []github.Comment) bool {
	return slices.ContainsFunc(comments, func(c github.Comment) bool {
		return strings.HasPrefix(c.Body, message.Marker()) && strings.Count(c.Body, refusalStart) > strings.Count(message.Body, refusalStart)
	})
}

// Replied reports whether the message's comment is on GitHub. It is posted after the writes, so it
// shows that one which has something to say has arrived.
func (d Delivery) Replied(ctx context.Context) (bool, error) {
	comments, err := d.Reads.Source().Comments(ctx, d.Message.Issue)
	return d.Message.IsAmong(comments), err
}

// Deliver applies a message's writes, and then comments and reacts.
func (p *Publisher) Deliver(ctx context.Context, message state.Message) error {
	writes, err := writesIn(message)
	if err == nil && message.Issue == 0 && message.Body != "" {
		message.Issue, err = p.openTrackingIssue(ctx)
	}
	if err != nil {
		return err
	}
	parts := []string{message.Body}
	for _, write := range writes {
		said, err := write.Apply(ctx, Delivery{p, message, write.nth})
		if refused, ok := errors.AsType[Refused](err); ok {
			said, message.React = refused.Error(), 0
		} else if err != nil {
			return err
		}
		if said != "" {
			parts = append(parts, said)
		}
	}
	if body := strings.TrimSpace(strings.Join(parts, "\n\n")); body != "" {
		if _, err := p.Repo.SayOnce(ctx, message.Issue, message.Marker(), body); err != nil {
			return err
		}
	}
	if message.React == 0 {
		return nil
	}
	if err := p.Repo.ThumbsUp(ctx, message.React); !github.IsNotFound(err) { // The comment may be gone.
		return err
	}
	return nil
}

// trackingIssue has the number zero while there is none.
func (p *Publisher) trackingIssue(ctx context.Context) (github.Issue, error) {
	return p.tracking.Get(struct{}{}, func() (github.Issue, error) {
		issue, _, err := p.Repo.FindIssue(ctx, TrackingLabel, TrackingMarker)
		return issue, err
	})
}

func (p *Publisher) openTrackingIssue(ctx context.Context) (int, error) {
	if p.trackingOpened != 0 {
		return p.trackingOpened, nil
	}
	issue, err := p.trackingIssue(ctx)
	switch {
	case err != nil:
	case issue.Number == 0:
		issue, err = p.Repo.CreateIssue(ctx, "wiggum: the state of the agents", TrackingMarker+"\n"+render.TrackingIssue, TrackingLabel)
	case !issue.IsOpen():
		err = p.Repo.ReopenIssue(ctx, issue.Number)
	}
	if err == nil {
		p.trackingOpened = issue.Number
	}
	return p.trackingOpened, err
}
