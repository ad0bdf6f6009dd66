package sandbox

import (
	"fmt"
	"strings"
	"time"
)

// What a reviewer can say.
const (
	Approved         = "APPROVED"
	ChangesRequested = "CHANGES_REQUESTED"
	Commented        = "COMMENTED"
)

// Review is a submitted review of a pull request.
type Review struct {
	ID int64

	pull                *Pull
	author, dismissedBy *account
	verdict, body       string // the verdict stays as it was given, also after a dismissal
	commit              *commit
	submitted           time.Time
}

// ReviewThread is a conversation on a line. Only GraphQL tells whether it is resolved.
type ReviewThread struct {
	ID int64

	review     *Review // that opened it, and has its author and commit
	path, body string
	line       int
	resolvedBy *account
}

// Review reviews the head as login: Approved, ChangesRequested or Commented.
func (p *Pull) Review(login, verdict, body string) *Review {
	defer p.repo.hub.lock()()
	return p.review(p.repo.hub.account(login), verdict, body)
}

func (p *Pull) review(by *account, verdict, body string) *Review {
	if verdict != Commented && (by == p.author || verdict != Approved && verdict != ChangesRequested) {
		impossible("%s cannot review #%d with %q", by.Login, p.Number, verdict)
	}
	p.touch()
	v := &Review{ID: p.repo.hub.nextID(), pull: p, author: by, verdict: verdict, body: body, commit: p.head, submitted: p.updated}
	p.reviews = append(p.reviews, v)
	return v
}

// Dismiss dismisses the review, as login.
func (v *Review) Dismiss(login string) {
	g := v.pull.repo.hub
	defer g.lock()()
	if v.state() != Approved && v.state() != ChangesRequested {
		impossible("a review that is %s cannot be dismissed", v.state())
	}
	v.dismissedBy = g.account(login)
	v.pull.note(issueEvent{name: "review_dismissed", actor: v.dismissedBy, review: v})
}

func (v *Review) state() string {
	if v.dismissedBy != nil {
		return "DISMISSED"
	}
	return v.verdict
}

// OpenThread comments on a line as login, which is also a review that only comments.
func (p *Pull) OpenThread(login, path string, line int, body string) *ReviewThread {
	g := p.repo.hub
	defer g.lock()()
	thread := &ReviewThread{ID: g.nextID(), review: p.review(g.account(login), Commented, ""), path: path, line: line, body: body}
	p.threads = append(p.threads, thread)
	return thread
}

// Resolve resolves the thread, as login. The pull request does not count as updated.
func (t *ReviewThread) Resolve(login string) {
	g := t.review.pull.repo.hub
	defer g.lock()()
	t.resolvedBy = g.account(login)
}

type reviewJSON struct {
	identity
	User        *account            `json:"user"`
	Body        string              `json:"body"`
	State       string              `json:"state"`
	Commit      string              `json:"commit_id"`
	SubmittedAt time.Time           `json:"submitted_at"`
	Association string              `json:"author_association"`
	PullURL     string              `json:"pull_request_url"`
	Links       map[string]hrefJSON `json:"_links"`
}

func (v *Review) json() reviewJSON {
	p := v.pull
	web, pullURL := fmt.Sprint(p.htmlURL(), "#pullrequestreview-", v.ID), p.links().URL
	return reviewJSON{
		identify(v.ID, "", web), v.author, v.body, v.state(), v.commit.sha, v.submitted, p.repo.association(v.author), pullURL,
		map[string]hrefJSON{"html": {web}, "pull_request": {pullURL}},
	}
}

func listReviews(c *call) reply { return ok(page(c, c.issue.pull.reviews, (*Review).json)) }

// Event is a pull_request_review event: submitted, edited or dismissed.
func (v *Review) Event(action string) Event {
	p := v.pull
	defer p.repo.hub.lock()()
	review, sender := v.json(), v.author
	review.State = strings.ToLower(review.State) // as webhooks spell it
	if action == "dismissed" {
		sender = v.dismissedBy
	}
	return p.repo.hub.event("pull_request_review", struct {
		envelope
		Review reviewJSON      `json:"review"`
		Pull   pullSummaryJSON `json:"pull_request"`
	}{p.repo.envelope(action, sender), review, p.summaryJSON()})
}

// Event is the pull_request_review_thread event of its being resolved. It starts no workflow.
func (t *ReviewThread) Event() Event {
	p := t.review.pull
	defer p.repo.hub.lock()()
	return p.repo.hub.event("pull_request_review_thread", struct {
		envelope
		Thread identity        `json:"thread"`
		Pull   pullSummaryJSON `json:"pull_request"`
	}{p.repo.envelope("resolved", t.resolvedBy), identify(t.ID, "", ""), p.summaryJSON()})
}
