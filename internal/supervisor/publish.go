package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

// publish puts each verdict on its pull request, and merges what is to be merged.
func (p *pass) publish(ctx context.Context) {
	open := keep(p.judged(), func(d *dossier) bool { return d.pull.IsOpen() })
	// What takes a green away goes first.
	isGreen := func(d *dossier) bool { return p.signalFor(p.worstOn(d)).State == signalSuccess }
	for _, d := range slices.Concat(keep(open, func(d *dossier) bool { return !isGreen(d) }), keep(open, isGreen)) {
		if err := p.publishOne(ctx, d); err != nil {
			p.failPull(d.pull.Number, err)
		}
	}
}

func (p *pass) publishOne(ctx context.Context, d *dossier) error {
	result, group := p.worstOn(d), p.committed.index.Pulls[d.pull.Number].Group
	current, onGroup := p.published(d.head), posted{}
	if p.withdrawn[d.pull.Head.SHA] || p.hasTwin(d) {
		var err error
		if current, err = p.readPosted(ctx, d.pull.Head.SHA); err != nil {
			return err
		}
	}
	if group != "" {
		var err error
		if onGroup, err = p.readPosted(ctx, group); err != nil {
			return err
		}
	}
	want := p.signalFor(result)
	newGreen := result.Verdict == health.Proceed && !result.Observing && (current.signal != want || (group != "" && onGroup.signal != want))
	if newGreen {
		if moved, err := p.moved(ctx, d, false); moved || err != nil {
			return err
		}
	}
	current, err := p.post(ctx, d.pull.Head.SHA, current, result)
	if err == nil && group != "" {
		_, err = p.post(ctx, group, onGroup, result)
	}
	if err != nil {
		return err
	}
	commentErr := p.comment(ctx, d, current.login)
	merging := result.Verdict == health.Proceed && (p.committed.merges[d.pull.Number] || p.mergesItself(d))
	if newGreen || merging {
		moved, err := p.moved(ctx, d, true)
		if err != nil {
			p.retreat(ctx, p.committed, []int{d.pull.Number})
		}
		if moved || err != nil {
			return errors.Join(commentErr, err)
		}
	}
	if commentErr != nil || !merging {
		return commentErr
	}
	return p.mergeNow(ctx, d)
}

// hasTwin reports whether another open pull request has the same head, and so shares its check.
func (p *pass) hasTwin(d *dossier) bool { return len(p.twins(d)) > 0 }

func (p *pass) twins(d *dossier) []github.Pull {
	open, _ := p.open() // It was read without an error before the commit.
	return keep(open, func(other github.Pull) bool {
		return other.Head.SHA == d.pull.Head.SHA && other.Number != d.pull.Number
	})
}

// worstOn returns the result for the check on a pull request's head. A clean pull request must not
// turn its twin green.
func (p *pass) worstOn(d *dossier) health.Result {
	worst := d
	rank := func(d *dossier) int {
		return slices.Index([]string{signalFailure, signalPending, signalSuccess}, p.signalFor(d.result).State)
	}
	for _, twin := range p.twins(d) {
		other := p.dossiers[twin.Number]
		switch {
		case other == nil || p.committed.undone[twin.Number] != nil:
			if rank(d) == 2 && !d.result.Observing {
				return unjudged(d.pull.Head.SHA)
			}
		case other.pull.IsOpen() && cmp.Or(rank(other)-rank(worst), other.pull.Number-worst.pull.Number) < 0:
			worst = other
		}
	}
	return worst.result
}

// moved reads the head, the body, the runs and the state again. If any has changed, the pull
// request is judged again.
func (p *pass) moved(ctx context.Context, d *dossier, published bool) (bool, error) {
	var pull github.Pull
	var head headChecks
	var held bool
	err := together(
		func() (err error) { pull, err = p.repo.Pull(ctx, d.pull.Number); return err },
		func() (err error) { head, err = p.readHead(ctx, d.pull.Head.SHA); return err },
		func() (err error) {
			// A commit that went through has just shown that the state stood still.
			if published || !p.committed.book.Changed() || p.readOnly || len(p.committed.order) > 1 {
				held, err = p.holdMoved(ctx, d)
			}
			return err
		},
	)
	own := slices.Concat(p.committed.index.OwnJobs, head.jobsNamedWiggum())
	moved := err == nil && (held || claimOf(pull) != claimOf(d.pull) || head.digest(own) != d.head.digest(own))
	if moved {
		p.again = appendNew(p.again, Pull(d.pull.Number))
		d.notMerged = "The pull request changed while it was being judged."
	}
	return moved, err
}

// holdMoved reports whether another writer has changed what the gate or the amygdala holds a pull request for.
func (p *pass) holdMoved(ctx context.Context, d *dossier) (bool, error) {
	book, err := p.store.View(ctx)
	if err != nil || book.Revision() == p.committed.book.Revision() {
		return false, err
	}
	var now health.State
	var ix *index
	err = together(
		func() (err error) { now, err = readState(ctx, book); return err },
		func() (err error) { ix, err = readIndex(ctx, book); return err },
	)
	if err != nil {
		return false, err
	}
	then, err := p.committed.state(ctx)
	policy, component, repair := p.policy.Policy, d.result.Component, isRepair(d.pull)
	gate := rules.Known(gateChecks(policy.Gate.Checks, ix.Gate))
	return holdDigest(health.Holds(gate, policy, now, component, repair)) != holdDigest(health.Holds(p.committed.gate, policy, then, component, repair)), err
}

// comment keeps the one comment up to date. It makes none just to say that it is waiting.
func (p *pass) comment(ctx context.Context, d *dossier, login string) error {
	body, ours := render.Comment(d.result), p.verdictComments(d.comments, login)
	if len(ours) == 0 {
		if d.result.Next == rules.Wait {
			return nil
		}
		// Another run may have got there while this one was judging.
		comments, err := p.repo.Comments(ctx, d.pull.Number)
		if err != nil {
			return err
		}
		if ours = p.verdictComments(comments, login); len(ours) == 0 {
			_, err := p.repo.CreateComment(ctx, d.pull.Number, body)
			return err
		}
	}
	for _, double := range ours[1:] {
		if err := p.repo.DeleteComment(ctx, double.ID); err != nil {
			return err
		}
	}
	if commentDigest(ours[0].Body) == commentDigest(body) {
		return nil
	}
	return p.repo.EditComment(ctx, ours[0].ID, body)
}

// verdictComments finds our comment by its first line and its author: whoever posts our check.
func (s *Supervisor) verdictComments(comments []github.Comment, login string) []github.Comment {
	return keep(comments, func(c github.Comment) bool {
		first, _, _ := strings.Cut(c.Body, "\n")
		return strings.TrimSpace(first) == render.Marker && (c.User.Login == login || s.isSelf(c.User.Login))
	})
}

func (s *Supervisor) isSelf(login string) bool {
	if s.isApp() {
		return login == s.options.Login
	}
	return login == cmp.Or(s.options.Login, actionsLogin)
}

// hasOwnMarker reports whether a comment starts as all of wiggum's do.
func hasOwnMarker(body string) bool { return strings.HasPrefix(body, "<!-- wiggum") }

// commentDigest ignores what GitHub trims.
func commentDigest(body string) string { return digest(strings.TrimSpace(body)) }
