package decide

import (
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/command"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// awaitsAnswer reports whether a comment holds a command that is still to be obeyed or refused.
// An edited one never does: any writer can edit anyone's comment.
func (d *Decision) awaitsAnswer(c github.Comment) bool {
	_, answered := d.index.Answered[c.ID]
	return !answered && c.UpdatedAt.Equal(c.CreatedAt) && d.Now.Sub(c.CreatedAt) <= state.CommandLife &&
		!state.HasOwnMarker(c.Body) && !d.Self.Is(c.User.Login) && len(command.Parse(c.Body)) > 0
}

// obeyOnPull also takes a maintainer's approving review of the head for `/wiggum approve`.
func (d *Decision) obeyOnPull(j *Judged) error {
	for _, review := range j.Facts.Reviews.Approvals(j.Facts.HeadSHA) {
		j.record.Approve(d.publishedBefore(j, review.Time), health.Approval{By: review.By.Login, Time: review.Time, ByReview: true})
	}
	return d.obey(j.Header.Number, j.Comments, j)
}

// obey answers the commands on a pull request or, with none, on an issue. What they change and the
// mark that they were answered go into one commit, so each takes effect once.
func (d *Decision) obey(number int, comments []github.Comment, pull *Judged) error {
	for _, comment := range comments {
		reply := state.Message{Key: fmt.Sprint(comment.ID), Issue: number}
		// A reply with no mark means that the state has been reset since.
		if d.Self.ReadOnly || !d.awaitsAnswer(comment) || reply.IsAmong(comments) {
			continue
		}
		caller, err := d.identify(number, comment.User, pull)
		if isFailure(err) {
			// This one and those after it wait their turn; the rest of the pass goes on.
			target := event.Target{Kind: event.KindIssue, Number: number}
			if pull != nil {
				target = event.Pull(number)
			}
			d.plan.Failed[target] = fmt.Errorf("a command on #%d is not answered yet: %w", number, err)
			return nil
		}
		if err != nil {
			return err
		}
		answer, err := command.Obey(command.Parse(comment.Body), caller, commandScope{d, pull, comment})
		if err != nil {
			return err
		}
		if reply.Body = answer.Reply; answer.Accepted {
			reply.React = comment.ID
		}
		d.index.Answered[comment.ID] = comment.CreatedAt
		if err := d.send(reply, answer.Writes...); err != nil {
			return err
		}
	}
	return nil
}

func (d *Decision) identify(number int, user github.User, pull *Judged) (caller command.Caller, err error) {
	caller = command.Caller{Login: user.Login, OnPull: pull != nil}
	canWrite := func() (bool, error) { return collect.CanWrite(user.Login).In(d.seen) }
	if caller.Maintainer, err = collect.IsMaintainer(d.policy, user, canWrite); caller.Maintainer || err != nil {
		return caller, err
	}
	if pull != nil && pull.Header.User.Login == user.Login {
		caller.Involved = true
		return caller, nil
	}
	if caller.Involved, err = canWrite(); caller.Involved || err != nil || pull != nil {
		return caller, err
	}
	issue, err := collect.Issue(number).In(d.seen)
	caller.Involved = issue.User.Login == user.Login
	return caller, err
}
