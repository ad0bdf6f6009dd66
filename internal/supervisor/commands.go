package supervisor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/command"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// crowdedComment is the length, in bytes, from which a verdict may have left findings out.
const crowdedComment = 40_000

// awaitsAnswer reports whether a comment holds a command that is still to be obeyed or refused.
// An edited one never does: any writer can edit anyone's comment.
func (d *draft) awaitsAnswer(c github.Comment) bool {
	_, answered := d.index.Answered[c.ID]
	return !answered && c.UpdatedAt.Equal(c.CreatedAt) && d.now.Sub(c.CreatedAt) <= commandLife &&
		!hasOwnMarker(c.Body) && !d.isSelf(c.User.Login) && len(command.Parse(c.Body)) > 0
}

// queueCommands takes up the commands that a sweep finds unanswered.
func (d *draft) queueCommands(ctx context.Context, comments []github.Comment) error {
	var issues []int
	onIssue := map[int][]github.Comment{}
	for _, comment := range comments {
		number, err := comment.Issue()
		if err != nil {
			return fmt.Errorf("comment %d names no issue: %w", comment.ID, err)
		}
		onIssue[number] = append(onIssue[number], comment)
		switch {
		case !d.awaitsAnswer(comment):
		case comment.OnPull():
			d.queue = appendNew(d.queue, number)
		default:
			issues = appendNew(issues, number)
		}
	}
	for _, number := range issues {
		if err := d.obey(ctx, number, onIssue[number], nil); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) obeyOnIssue(ctx context.Context, number int) error {
	comments, err := d.commentsOn(ctx, number)
	if err != nil {
		return err
	}
	return d.obey(ctx, number, comments, nil)
}

// obey answers the commands on an issue, or on a pull request with its dossier. What they change
// and the mark that they were answered go into one commit, so each takes effect once.
func (d *draft) obey(ctx context.Context, number int, comments []github.Comment, dos *dossier) error {
	for _, comment := range comments {
		desk := &desk{draft: d, ctx: ctx, dossier: dos, comment: comment}
		desk.letter = letter{Key: fmt.Sprint(comment.ID), Issue: number, Time: d.now}
		if d.readOnly || !d.awaitsAnswer(comment) {
			continue
		}
		if replied, _ := desk.letter.tracesIn(comments); replied { // The state has been reset since.
			continue
		}
		caller, err := d.identify(ctx, number, comment.User, dos)
		if err != nil {
			// This one and those after it wait their turn; the rest of the pass goes on.
			target := Target{Kind: kindIssue, Number: number}
			if dos != nil {
				target = Pull(number)
			}
			d.setbacks[target] = fmt.Errorf("a command on #%d is not answered yet: %w", number, err)
			return nil
		}
		answer, err := command.Obey(command.Parse(comment.Body), caller, desk)
		if err != nil {
			return err
		}
		if desk.letter.Body = answer.Reply; answer.Accepted {
			desk.letter.React = comment.ID
		}
		d.index.Answered[comment.ID] = comment.CreatedAt
		d.write(desk.letter)
	}
	return nil
}

func (p *pass) identify(ctx context.Context, number int, user github.User, dos *dossier) (command.Caller, error) {
	caller := command.Caller{Login: user.Login, OnPull: dos != nil}
	var err error
	if caller.Maintainer, err = p.isMaintainer(ctx, user); caller.Maintainer || err != nil {
		return caller, err
	}
	if dos != nil && dos.pull.User.Login == user.Login {
		caller.Involved = true
		return caller, nil
	}
	if caller.Involved, err = p.canWrite(ctx, user.Login); caller.Involved || err != nil || dos != nil {
		return caller, err
	}
	issue, err := p.repo.Issue(ctx, number)
	caller.Involved = issue.User.Login == user.Login
	return caller, err
}

func (p *pass) isMaintainer(ctx context.Context, user github.User) (bool, error) {
	policy := p.policy.Policy
	// GitHub is asked only if write access would make a difference.
	with, without := policy.IsMaintainer(user.Login, user.IsBot(), true), policy.IsMaintainer(user.Login, user.IsBot(), false)
	if with == without {
		return with, nil
	}
	return p.canWrite(ctx, user.Login)
}

func (p *pass) canWrite(ctx context.Context, login string) (bool, error) {
	return p.writers.get(login, func() (bool, error) { return p.repo.CanWrite(ctx, login) })
}

// desk lets the commands of one comment work on a draft.
type desk struct {
	draft   *draft
	ctx     context.Context
	dossier *dossier // nil on an issue
	comment github.Comment
	letter  letter
}

func (k *desk) Policy() health.Policy { return k.draft.policy.Policy }

func (k *desk) Amygdala() (health.Amygdala, error) {
	amygdala, err := k.draft.book.Amygdala(k.ctx)
	return amygdala, refuseCorrupt(err)
}

func (k *desk) Override(order health.Override) error {
	if err := k.needPolicy(); err != nil {
		return err
	}
	transitions, err := k.draft.book.Override(k.ctx, k.Policy(), order, k.draft.now)
	k.draft.announce(transitions)
	return refuseCorrupt(err)
}

func (k *desk) Record(outcome health.Outcome) error {
	if err := k.needPolicy(); err != nil {
		return err
	}
	outcome.Time = k.draft.now
	if _, err := k.draft.book.Record(k.ctx, outcome); err != nil {
		return refuseCorrupt(err)
	}
	return k.draft.tick(k.ctx)
}

func (k *desk) Park(title string) { k.letter.Park = append(k.letter.Park, title) }

func (k *desk) Verdict() (health.Result, error) {
	err := k.draft.judge(k.ctx, k.dossier)
	return k.dossier.result, err
}

func (k *desk) Published() map[string]health.Sighting {
	dos, written := k.dossier, k.comment.CreatedAt
	verdicts := k.draft.verdictComments(dos.comments, k.draft.published(dos.head).login)
	published := maps.Clone(dos.published)
	maps.DeleteFunc(published, func(id string, finding health.Sighting) bool {
		// A comment that has no room for every finding counts the rest.
		showing := keep(verdicts, func(c github.Comment) bool { return strings.Contains(c.Body, id) || len(c.Body) > crowdedComment })
		// Our own clock may run ahead of GitHub's, whose word is that the verdict showed it by then.
		inTime := !finding.Time.After(written) || slices.ContainsFunc(showing, func(c github.Comment) bool { return !c.UpdatedAt.After(written) })
		return !inTime || (len(showing) == 0 && finding.Next != rules.Wait)
	})
	return published
}

func (k *desk) Waive(id, reason string) {
	record := k.draft.records[k.dossier.pull.Number]
	if record.Waivers == nil {
		record.Waivers = map[string]health.Waiver{}
	}
	record.Waivers[id] = health.Waiver{By: k.comment.User.Login, Reason: reason, Time: k.comment.CreatedAt}
}

func (k *desk) Merge() error {
	dos := k.dossier
	switch {
	case !dos.pull.IsOpen():
		return command.Refusal("The pull request is not open.")
	case dos.pull.Draft:
		return command.Refusal("The pull request is a draft; mark it ready for review first.")
	}
	k.draft.merges[dos.pull.Number], k.letter.Merge = true, true
	return nil
}

func (k *desk) needPolicy() error {
	if broken := k.Policy().Broken; broken != "" {
		return command.Refusal("The policy cannot be read: " + rules.Code(broken))
	}
	return nil
}

func refuseCorrupt(err error) error {
	if isCorrupt(err) {
		return command.Refusal("The state cannot be read: " + rules.Code(err.Error()))
	}
	return err
}
