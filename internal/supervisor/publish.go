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
	if p.withdrawn[d.pull.Head.SHA] || len(d.twins) > 0 {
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
		if moved, err := p.moved(ctx, d, beforeGreen); moved || err != nil {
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
	created, commentErr := p.comment(ctx, d, d.comments, current.login)
	merging := result.Verdict == health.Proceed && (p.committed.merges[d.pull.Number] || p.mergesItself(d))
	if newGreen || merging {
		when := afterGreen
		if merging {
			when = beforeMerge
		}
		moved, err := p.moved(ctx, d, when)
		if err != nil {
			p.retreat(ctx, p.committed, []int{d.pull.Number})
		}
		if moved || err != nil {
			return errors.Join(commentErr, err)
		}
	}
	// Another run may have commented at the same moment, unless the count just read says otherwise.
	if created && !d.hasComments(len(d.comments)+1) {
		var comments []github.Comment
		if comments, commentErr = p.repo.Comments(ctx, d.pull.Number); commentErr == nil && len(p.verdictComments(comments, current.login)) > 1 {
			_, commentErr = p.comment(ctx, d, comments, current.login)
		}
	}
	if commentErr != nil || !merging {
		return commentErr
	}
	return p.mergeNow(ctx, d)
}

// worstOn returns the result for the check on a pull request's head. A clean pull request must not
// turn its twin green.
func (p *pass) worstOn(d *dossier) health.Result {
	worst := d
	rank := func(d *dossier) int {
		return slices.Index([]string{signalFailure, signalPending, signalSuccess}, p.signalFor(d.result).State)
	}
	for _, twin := range d.twins {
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

// comment keeps the one comment up to date. It makes none just to say that it is waiting.
func (p *pass) comment(ctx context.Context, d *dossier, comments []github.Comment, login string) (created bool, err error) {
	body, ours := render.Comment(d.result), p.verdictComments(comments, login)
	if len(ours) == 0 {
		if d.result.Next == rules.Wait {
			return false, nil
		}
		// Another run may have got there while this one was judging.
		if !d.hasComments(len(comments)) {
			if comments, err = p.repo.Comments(ctx, d.pull.Number); err != nil {
				return false, err
			}
		}
		if ours = p.verdictComments(comments, login); len(ours) == 0 {
			_, err := p.repo.CreateComment(ctx, d.pull.Number, body)
			return err == nil, err
		}
	}
	for _, double := range ours[1:] {
		if err := p.repo.DeleteComment(ctx, double.ID); err != nil {
			return false, err
		}
	}
	if commentDigest(ours[0].Body) == commentDigest(body) {
		return false, nil
	}
	return false, p.repo.EditComment(ctx, ours[0].ID, body)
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
