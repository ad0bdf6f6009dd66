package collect

import (
	"context"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Talk is the reviews of a pull request and the changes to its labels, oldest first.
type Talk struct {
	Reviews    []github.Review
	Events     []github.IssueEvent
	Unresolved []string // the path of each such thread, of which REST tells nothing
}

func (r *rest) talk(ctx context.Context, number int) (talk Talk, err error) {
	err = parallel.Together(
		func() (err error) { talk.Reviews, err = r.repo.Reviews(ctx, number); return err },
		func() (err error) { talk.Events, err = r.repo.IssueEvents(ctx, number); return err },
	)
	return talk, err
}

// talkIn asks REST for what the query cut short, and for who dismissed a review.
func (g *graph) talkIn(ctx context.Context, pull *graphql.Pull) (talk Talk, err error) {
	talk = Talk{Reviews: pull.Reviews.Items, Events: pull.LabelEvents.Items}
	for _, thread := range lists.Keep(pull.Threads.Items, func(t graphql.Thread) bool { return !t.Resolved }) {
		talk.Unresolved = append(talk.Unresolved, thread.Path)
	}
	if !pull.Reviews.Whole {
		talk.Reviews, err = g.rest.repo.Reviews(ctx, pull.Header.Number)
	}
	if err == nil && (!pull.LabelEvents.Whole || slices.ContainsFunc(talk.Reviews, isDismissed)) {
		talk.Events, err = g.rest.repo.IssueEvents(ctx, pull.Header.Number)
	}
	return talk, err
}

func isDismissed(review github.Review) bool { return review.State == "DISMISSED" }

func isOpinion(review github.Review) bool {
	return isDismissed(review) || review.State == string(rules.Approved) || review.State == string(rules.ChangesRequested)
}

// OpinionsDigest changes when a review approves, requests changes or is dismissed. It is empty until then.
func OpinionsDigest(reviews []github.Review) string {
	var parts []string
	for _, review := range lists.Keep(reviews, isOpinion) {
		parts = append(parts, fmt.Sprint(review.ID, review.State))
	}
	if parts == nil {
		return ""
	}
	return state.Digest(parts...)
}

// WasReviewed reports whether a person other than its author reviewed the pull request before any merge.
func (pull Pull) WasReviewed() bool {
	return pull.Facts.Reviews != nil && slices.ContainsFunc(pull.Facts.Reviews.Given, func(review rules.Review) bool {
		inTime := !pull.Header.IsMerged() || !review.Time.After(pull.Header.MergedAt)
		return inTime && !review.By.Agent && review.By.Login != pull.Facts.Author
	})
}

func (co *Collector) readReviews(ctx context.Context, header github.Pull, talk Talk) (*rules.Reviews, error) {
	reviews := &rules.Reviews{Unresolved: talk.Unresolved}
	// Whether one who lifts a hold is a maintainer costs a request only for the author.
	lifter := func(user github.User) (rules.Person, error) {
		return co.person(ctx, user, user.Login == header.User.Login && !user.IsBot())
	}
	for _, given := range lists.Keep(talk.Reviews, func(r github.Review) bool { return r.State != "PENDING" }) {
		by, err := co.person(ctx, given.User, isOpinion(given))
		review := rules.Review{By: by, Opinion: rules.Opinion(given.State), Commit: given.Commit, Time: given.SubmittedAt}
		if isDismissed(given) {
			review.Opinion, review.DismissedBy = "", &rules.Person{}
			if i := slices.IndexFunc(talk.Events, func(e github.IssueEvent) bool { return e.ReviewID == given.ID }); i >= 0 && err == nil {
				review.Opinion = rules.Opinion(talk.Events[i].ReviewState)
				*review.DismissedBy, err = lifter(talk.Events[i].Actor)
			}
		}
		if err != nil {
			return nil, err
		}
		reviews.Given = append(reviews.Given, review)
	}
	for _, event := range lists.Keep(talk.Events, func(e github.IssueEvent) bool { return rules.IsHoldLabel(e.Label) }) {
		by, err := lifter(event.Actor)
		if err != nil {
			return nil, err
		}
		reviews.HoldLabels = append(reviews.HoldLabels, rules.LabelChange{Label: event.Label, By: by, Removed: event.Event == "unlabeled"})
	}
	return reviews, nil
}

func (co *Collector) person(ctx context.Context, user github.User, withRights bool) (person rules.Person, err error) {
	person = rules.Person{Login: user.Login, Agent: co.policy.IsAgent(user.Login, user.IsBot())}
	if withRights && user.Login != "" {
		person.CanWrite, err = co.canWrite(ctx, user.Login)
	}
	person.Maintainer = co.policy.IsMaintainer(user.Login, user.IsBot(), person.CanWrite)
	return person, err
}
