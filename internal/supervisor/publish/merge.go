package publish

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// passingTries is how often one run sends a merge that GitHub refuses for the moment.
const passingTries = 3

// Merging says whether a verdict is followed by a merge. With the zero value it is not.
type Merging struct {
	Wanted bool
	// Onto is the base's commit that the verdict was given for. A merge queue needs none.
	Onto  string
	Queue bool
	// Barred is why a merge that was ordered is not wanted.
	Barred string
}

// Merge merges or enqueues the commit that was judged, whose facts have just been read again. What
// came of it is in Merged or Attempts, and in neither if something has moved. A refusal is no error.
func (p *Publisher) Merge(ctx context.Context, v Verdict) error {
	number, head := v.Pull.Header.Number, v.Pull.Header.Head.SHA
	p.Again = lists.AppendNew(p.Again, number)
	for try, queue := 1, v.Merging.Queue; ; try++ {
		err := p.submit(ctx, number, head, queue)
		refusal, refused := errors.AsType[*github.Refused](err)
		switch {
		case err == nil && queue:
			p.Attempts[number] = state.Attempt{Head: head, Enqueued: true}
			return nil
		case err == nil:
			p.Merged = append(p.Merged, number)
			return nil
		case errors.Is(err, graphql.ErrUnavailable), errors.Is(err, graphql.ErrNoQueue):
			p.refuse(number, state.Attempt{Head: head, Refusal: "it must go through the merge queue, which wiggum cannot reach", Passing: true})
			return nil
		case !refused:
			p.notMerged[number] = rules.Code(err.Error())
			return err
		case refusal.Reason == github.HeadMoved:
			p.notMerged[number] = "The head moved after it was judged."
			return nil
		case refusal.Reason == github.QueueOnly && !queue:
			queue = true
			continue
		case refusal.Reason != github.Passing || try >= passingTries:
			p.refuse(number, state.Attempt{Head: head, Refusal: refusal.Answer.Message, Passing: refusal.Reason == github.Passing})
			return nil
		}
		if err := p.Repo.Pause(ctx, try); err != nil {
			return err
		}
		if latest, err := p.Recheck(ctx, v, BeforeMerge); latest.Moved || err != nil {
			return err
		}
	}
}

func (p *Publisher) submit(ctx context.Context, number int, head string, queue bool) error {
	if !queue {
		return p.Repo.Merge(ctx, number, head, p.Basis.Policy.MergeMethod)
	}
	err := graphql.For(p.Repo).Enqueue(ctx, number, head)
	if refusal, ok := errors.AsType[*graphql.Error](err); ok && graphql.HasType(err, "UNPROCESSABLE", "FORBIDDEN") {
		return github.QueueRefusal(refusal.Message)
	}
	return err
}

func (p *Publisher) refuse(number int, attempt state.Attempt) {
	p.Attempts[number], p.notMerged[number] = attempt, "GitHub refused: "+rules.Code(attempt.Refusal)+"."
	p.Notes = append(p.Notes, fmt.Sprintf("#%d is not merged. %s", number, p.notMerged[number]))
}

// GiveUpMerge ends the turn of a verdict whose merge a fault has stopped. The next pass finds out
// whether it merged all the same, and goes on to the others.
func (p *Publisher) GiveUpMerge(v Verdict) {
	number := v.Pull.Header.Number
	if _, ended := p.Attempts[number]; v.Merging.Wanted && !ended {
		p.Attempts[number], p.Again = state.Attempt{Head: v.Pull.Header.Head.SHA}, lists.AppendNew(p.Again, number)
	}
}

// merge also takes an earlier refusal out of the comment, which nothing else edits after a merge.
func (v Verdict) merge(ctx context.Context, p *Publisher, login string) error {
	if err := p.Merge(ctx, v); err != nil || !slices.Contains(p.Merged, v.Pull.Header.Number) || v.Result.Verdict == v.Check.Verdict {
		return err
	}
	if ours := p.Self.VerdictComments(v.Pull.Comments, login); len(ours) > 0 {
		return p.editComment(ctx, ours[0], render.Comment(v.Check))
	}
	return nil
}

// UpdateBranch has GitHub merge the base into one head of a pull request.
type UpdateBranch struct {
	Pull int
	Head string
}

func (u UpdateBranch) String() string { return fmt.Sprintf("update #%d at %s", u.Pull, u.Head) }

// Arrived knows only of this pass's own. GitHub refuses a second one, since the head has moved.
func (u UpdateBranch) Arrived(_ context.Context, d Delivery) (bool, error) { return d.hasMade(u), nil }

// Apply asks for the update, and has the next pass look for the new head.
func (u UpdateBranch) Apply(ctx context.Context, d Delivery) (string, error) {
	err := d.Repo.UpdateBranch(ctx, u.Pull, u.Head)
	if refusal, refused := errors.AsType[*github.Refused](err); refused && refusal.Reason != github.HeadMoved {
		return fmt.Sprintf("The branch of #%d was not updated, so its author is asked to: %v", u.Pull, err), err
	} else if refused || err == nil {
		d.Again = lists.AppendNew(d.Again, u.Pull)
	}
	return "", err
}

// TellMerge makes the answer to `/wiggum merge` depend on whether the pull request merged. The merge
// itself follows the verdict, and is never made from the outbox, on what may by then be stale.
type TellMerge bool

// Arrived leaves it to the message, which looks for the reaction or the refusal.
func (TellMerge) Arrived(context.Context, Delivery) (bool, error) { return true, nil }

// Apply refuses the command unless the pull request has merged.
func (TellMerge) Apply(ctx context.Context, d Delivery) (string, error) {
	number := d.Message.Issue
	if slices.Contains(d.Merged, number) || d.Attempts[number].Enqueued {
		return "", nil
	}
	why := d.notMerged[number]
	if why == "" {
		if pull, err := d.Repo.Pull(ctx, number); err != nil || pull.IsMerged() {
			return "", err
		}
		why = "The merge did not go through."
	}
	return "", Refused{Command: "merge", Reason: why + " Comment again to try once more."}
}
