package publish

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Verdict puts a result on an open pull request, as its check and its one comment, and may then merge it.
type Verdict struct {
	Pull   collect.Pull
	Result health.Result
	// Check is the result for the check, which is the worst of the pull requests that share the head.
	Check      health.Result
	SharedHead bool
	Group      string // its commit in the merge queue
	Merging    Merging
}

func (v Verdict) String() string { return fmt.Sprint("publish the verdict on #", v.Pull.Header.Number) }

// mayHaveChanged reports whether the check that was collected may no longer be the one that stands.
func (v Verdict) mayHaveChanged(p *Publisher) bool {
	return v.SharedHead || p.hasMade(Withdrawal{SHA: v.Pull.Header.Head.SHA})
}

// Arrived goes by what was collected, and costs no request.
func (v Verdict) Arrived(_ context.Context, d Delivery) (bool, error) {
	if v.mayHaveChanged(d.Publisher) || v.Group != "" || v.Merging != (Merging{}) {
		return false, nil
	}
	current := d.Self.PostedOn(v.Pull.Head)
	ours := d.Self.VerdictComments(v.Pull.Comments, current.Login)
	return current.Signal == SignalFor(d.Self, v.Check) &&
		len(ours) == 1 && state.CommentDigest(ours[0].Body) == state.CommentDigest(render.Comment(v.Result)), nil
}

// Apply reads the facts again before and after a new green, and before a merge. If they have moved it
// goes no further, and asks for another pass.
func (v Verdict) Apply(ctx context.Context, d Delivery) (string, error) {
	p := d.Publisher
	p.notMerged[v.Pull.Header.Number] = v.Merging.Barred
	onHead, onGroup, err := v.standing(ctx, p)
	if err != nil {
		return "", err
	}
	want := SignalFor(p.Self, v.Check)
	newGreen := v.Check.Verdict == health.Proceed && !v.Check.Observing && (onHead.Signal != want || (v.Group != "" && onGroup.Signal != want))
	var latest Recheck
	if newGreen {
		if latest, err = p.Recheck(ctx, v, beforeGreen); latest.Moved || err != nil {
			return "", err
		}
		// From here on there is a green to take back, even if an earlier one was withdrawn.
		delete(p.Made, Withdrawal{SHA: v.Pull.Header.Head.SHA}.String())
		delete(p.Made, Withdrawal{SHA: v.Group}.String())
	}
	if onHead, err = p.post(ctx, v.Pull.Header.Head.SHA, onHead, v.Check); err == nil && v.Group != "" {
		_, err = p.post(ctx, v.Group, onGroup, v.Check)
	}
	if err != nil {
		return "", err
	}
	return "", v.follow(ctx, p, onHead.Login, newGreen, latest)
}

// follow comes after the check: it comments, reads the facts again and merges.
func (v Verdict) follow(ctx context.Context, p *Publisher, login string, newGreen bool, before Recheck) (err error) {
	number := v.Pull.Header.Number
	var latest Recheck
	var mayBeDoubled bool
	var commentErr error
	comment := func() { mayBeDoubled, commentErr = v.comment(ctx, p, v.Pull.Comments, login, before) }
	switch {
	case v.Merging.Wanted:
		comment()
		latest, err = p.Recheck(ctx, v, BeforeMerge)
	case !newGreen:
		comment()
	case p.commentsByGraphQL(): // Its answer counts the comments, so the two need not wait for each other.
		var commenting sync.WaitGroup
		commenting.Go(comment)
		latest, err = p.Recheck(ctx, v, afterGreen)
		commenting.Wait()
		latest.comments = nil
	default:
		comment()
		latest, err = p.Recheck(ctx, v, afterGreen)
	}
	if err != nil {
		err = errors.Join(err, p.WithdrawUnjudged(ctx, number, p.Basis.Index.Pulls[number]))
	}
	if latest.Moved || err != nil {
		return errors.Join(commentErr, err)
	}
	// Another run may have commented at the same moment, unless the count just read says otherwise.
	if mayBeDoubled && !latest.counted(len(v.Pull.Comments)+1) {
		var comments []github.Comment
		if comments, commentErr = p.Repo.Conversation(ctx, number); commentErr == nil && len(p.Self.VerdictComments(comments, login)) > 1 {
			_, commentErr = v.comment(ctx, p, comments, login, latest)
		}
	}
	if commentErr != nil || !v.Merging.Wanted {
		return commentErr
	}
	return v.merge(ctx, p, login)
}

// standing returns our checks on the head and in the merge queue.
func (v Verdict) standing(ctx context.Context, p *Publisher) (onHead, onGroup collect.Posted, err error) {
	onHead = p.Self.PostedOn(v.Pull.Head)
	if v.mayHaveChanged(p) {
		onHead, err = p.Reads.PostedNow(ctx, v.Pull.Header.Head.SHA)
	}
	if err == nil && v.Group != "" {
		onGroup, err = p.Reads.PostedNow(ctx, v.Group)
	}
	return onHead, onGroup, err
}

// comment keeps the one comment up to date. It makes none just to say that it is waiting.
func (v Verdict) comment(ctx context.Context, p *Publisher, comments []github.Comment, login string, latest Recheck) (mayBeDoubled bool, err error) {
	body, ours := render.Comment(v.Result), p.Self.VerdictComments(comments, login)
	if len(ours) == 0 {
		if v.Result.Next == rules.Wait {
			return false, nil
		}
		// Another run may have got there while this one was judging.
		if !latest.counted(len(comments)) {
			if comments, err = p.Repo.Conversation(ctx, v.Pull.Header.Number); err != nil {
				return false, err
			}
		}
		if ours = p.Self.VerdictComments(comments, login); len(ours) == 0 {
			total, err := p.addComment(ctx, v.Pull.Header, body)
			return err == nil && total != len(comments)+1, err
		}
	}
	for _, double := range ours[1:] {
		if err := p.Repo.DeleteComment(ctx, double.ID); err != nil {
			return false, err
		}
	}
	if state.CommentDigest(ours[0].Body) == state.CommentDigest(body) {
		return false, nil
	}
	return false, p.editComment(ctx, ours[0], body)
}
