package github

import (
	"context"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	gh "github.com/google/go-github/v88/github"
)

// Issue is an issue, or a pull request seen as one.
type Issue struct {
	Number int       `json:"number"`
	State  string    `json:"state"`
	Body   string    `json:"body"`
	User   User      `json:"user"`
	Pull   *struct{} `json:"pull_request"`
	// MovedTo is set if the issue was transferred, or its repository renamed. Write to it there.
	MovedTo IssueAddress `json:"-"`
}

// IssueAddress names an issue in any repository.
type IssueAddress struct {
	Repo   string // as OWNER/REPO
	Number int
}

func issueFrom(i *gh.Issue) Issue {
	issue := Issue{Number: i.GetNumber(), State: i.GetState(), Body: i.GetBody(), User: userFrom(i.GetUser())}
	if i.GetPullRequestLinks() != nil {
		issue.Pull = &struct{}{}
	}
	return issue
}

// IsOpen reports whether the issue is open.
func (i Issue) IsOpen() bool { return i.State == "open" }

// IssueEvent is something that happened to an issue, such as "closed" or "reopened".
type IssueEvent struct {
	Event     string
	Actor     User
	CreatedAt time.Time
	Label     string // of "labeled" and "unlabeled"
	// Of "review_dismissed": the review, and its State before.
	ReviewID    int64
	ReviewState string
}

func issueEventFrom(e *gh.IssueEvent) IssueEvent {
	return IssueEvent{
		Event: e.GetEvent(), Actor: userFrom(e.GetActor()), CreatedAt: e.GetCreatedAt().Time, Label: e.GetLabel().GetName(),
		ReviewID: e.GetDismissedReview().GetReviewID(), ReviewState: strings.ToUpper(e.GetDismissedReview().GetState()),
	}
}

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID        int64
	NodeID    string
	Body      string
	User      User
	IssueURL  string
	HTMLURL   string
	Reactions struct{ ThumbsUp int }
	CreatedAt time.Time
	UpdatedAt time.Time
}

func commentFrom(c *gh.IssueComment) Comment {
	comment := Comment{
		ID: c.GetID(), NodeID: c.GetNodeID(), Body: c.GetBody(), User: userFrom(c.GetUser()), IssueURL: c.GetIssueURL(), HTMLURL: c.GetHTMLURL(),
		CreatedAt: c.GetCreatedAt().Time, UpdatedAt: c.GetUpdatedAt().Time,
	}
	comment.Reactions.ThumbsUp = c.GetReactions().GetPlusOne()
	return comment
}

// Issue returns the number of the issue or pull request that the comment is on.
func (c Comment) Issue() (int, error) { return strconv.Atoi(path.Base(c.IssueURL)) }

// OnPull reports whether the comment is on a pull request.
func (c Comment) OnPull() bool { return path.Base(path.Dir(c.HTMLURL)) == "pull" }

// Issue returns one issue. GitHub answers 404 for one that never was, and 410 for a deleted one.
func (r *Repo) Issue(ctx context.Context, number int) (Issue, error) {
	found, err := answer(r.api().Issues.Get(ctx, r.owner, r.name, number))
	issue := issueFrom(found)
	_, home, named := strings.Cut(found.GetRepositoryURL(), "/repos/")
	if named && (issue.Number != number || !strings.EqualFold(home, r.FullName())) {
		issue.MovedTo = IssueAddress{home, issue.Number}
	}
	issue.Number = number // Here, the number that it has there is a stranger's.
	return issue, err
}

// IssueEvents returns what has happened to an issue, oldest first.
func (r *Repo) IssueEvents(ctx context.Context, number int) ([]IssueEvent, error) {
	return list(ctx, issueEventFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.IssueEvent, *gh.Response, error) {
		return r.api().Issues.ListIssueEvents(ctx, r.owner, r.name, number, &page)
	})
}

// FindIssue returns the oldest issue, open or closed, that has the label and whose body starts with the marker.
func (r *Repo) FindIssue(ctx context.Context, label, marker string) (Issue, bool, error) {
	copies, err := r.FindCopies(ctx, label, marker)
	if len(copies) == 0 {
		return Issue{}, false, err
	}
	return copies[len(copies)-1], true, nil
}

// FindCopies is FindIssue with the copies that runs which raced have left, newest first.
func (r *Repo) FindCopies(ctx context.Context, label, marker string) ([]Issue, error) {
	issues, err := list(ctx, issueFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.Issue, *gh.Response, error) {
		return r.api().Issues.ListByRepo(ctx, r.owner, r.name, &gh.IssueListByRepoOptions{State: "all", Labels: []string{label}, ListOptions: page})
	})
	return slices.DeleteFunc(issues, func(issue Issue) bool { return !strings.HasPrefix(issue.Body, marker) }), err
}

// CreateIssue opens an issue, once: the body's first line must be a marker that no other issue with that label has.
// Of two runs that race, the later closes its issue and returns the earlier one.
func (r *Repo) CreateIssue(ctx context.Context, title, body, label string) (Issue, error) {
	marker, _, _ := strings.Cut(body, "\n")
	post := func(ctx context.Context) (Issue, error) {
		created, err := answer(r.api().Issues.Create(ctx, r.owner, r.name, &gh.IssueRequest{Title: &title, Body: &body, Labels: &[]string{label}}))
		return issueFrom(created), err
	}
	oldest := func() (Issue, bool, error) { return r.FindIssue(ctx, label, marker) }
	ours, err := create(ctx, r.Client, post, oldest)
	if err != nil {
		return ours, err
	}
	first, found, err := oldest()
	if err != nil || !found || first.Number == ours.Number {
		return ours, err
	}
	return first, r.setIssueState(ctx, ours.Number, "closed", "not_planned")
}

// EditIssue replaces an issue's body.
func (r *Repo) EditIssue(ctx context.Context, number int, body string) error {
	return done(r.api().Issues.Edit(ctx, r.owner, r.name, number, &gh.IssueRequest{Body: &body}))
}

// CloseIssue closes an issue as completed.
func (r *Repo) CloseIssue(ctx context.Context, number int) error {
	return r.setIssueState(ctx, number, "closed", "completed")
}

// ReopenIssue opens a closed issue again.
func (r *Repo) ReopenIssue(ctx context.Context, number int) error {
	return r.setIssueState(ctx, number, "open", "reopened")
}

func (r *Repo) setIssueState(ctx context.Context, number int, state, reason string) error {
	return done(r.api().Issues.Edit(ctx, r.owner, r.name, number, &gh.IssueRequest{State: &state, StateReason: &reason}))
}

// Comments returns every comment on an issue or a pull request, oldest first.
func (r *Repo) Comments(ctx context.Context, number int) ([]Comment, error) {
	return r.comments(ctx, number, nil)
}

// CommentsSince returns the comments anywhere in the repository that were made or edited since a moment.
func (r *Repo) CommentsSince(ctx context.Context, since time.Time) ([]Comment, error) {
	const everyIssue = 0
	return r.comments(ctx, everyIssue, new(since.UTC()))
}

func (r *Repo) comments(ctx context.Context, number int, since *time.Time) ([]Comment, error) {
	return list(ctx, commentFrom, func(ctx context.Context, page gh.ListOptions) ([]*gh.IssueComment, *gh.Response, error) {
		return r.api().Issues.ListComments(ctx, r.owner, r.name, number, &gh.IssueListCommentsOptions{Since: since, ListOptions: page})
	})
}

// CreateComment posts a comment, once.
func (r *Repo) CreateComment(ctx context.Context, number int, body string) (Comment, error) {
	post := func(ctx context.Context) (Comment, error) {
		created, err := answer(r.api().Issues.CreateComment(ctx, r.owner, r.name, number, &gh.IssueComment{Body: &body}))
		return commentFrom(created), err
	}
	return create(ctx, r.Client, post, func() (Comment, bool, error) {
		comments, err := r.Comments(ctx, number)
		for _, comment := range comments {
			if strings.TrimSpace(comment.Body) == strings.TrimSpace(body) {
				return comment, true, nil
			}
		}
		return Comment{}, false, err
	})
}

// CommentReader reads all the comments on an issue at less cost than REST, or says that it cannot.
type CommentReader func(ctx context.Context, number int) (comments []Comment, whole bool)

// WithCommentReader returns the same repository, with a reader for Conversation to try first.
func (r *Repo) WithCommentReader(read CommentReader) *Repo {
	with := *r
	with.quickComments = read
	return &with
}

// Conversation is Comments for a caller that needs no reactions.
func (r *Repo) Conversation(ctx context.Context, number int) ([]Comment, error) {
	if r.quickComments != nil {
		if comments, whole := r.quickComments(ctx, number); whole {
			return comments, nil
		}
	}
	return r.Comments(ctx, number)
}

// SayOnce posts a comment that starts with a marker, unless there is one, and returns the one that
// stands. If another run posts it at the same moment, the later of the two is removed.
func (r *Repo) SayOnce(ctx context.Context, number int, marker, text string) (Comment, error) {
	first := func() (Comment, error) {
		comments, err := r.Conversation(ctx, number)
		if i := slices.IndexFunc(comments, func(c Comment) bool { return strings.HasPrefix(c.Body, marker) }); i >= 0 {
			return comments[i], nil
		}
		return Comment{}, err
	}
	if said, err := first(); said.ID != 0 || err != nil {
		return said, err
	}
	ours, err := r.CreateComment(ctx, number, marker+"\n"+text)
	if err != nil {
		return ours, err
	}
	said, err := first()
	if err != nil || said.ID == 0 || said.ID == ours.ID {
		return ours, err
	}
	return said, r.DeleteComment(ctx, ours.ID)
}

// EditComment replaces a comment's text.
func (r *Repo) EditComment(ctx context.Context, id int64, body string) error {
	return done(r.api().Issues.EditComment(ctx, r.owner, r.name, id, &gh.IssueComment{Body: &body}))
}

// DeleteComment removes a comment. One that is gone already is no error.
func (r *Repo) DeleteComment(ctx context.Context, id int64) error {
	if err := explain(r.api().Issues.DeleteComment(ctx, r.owner, r.name, id)); !IsNotFound(err) {
		return err
	}
	return nil
}

// ThumbsUp reacts to a comment. Doing so again changes nothing.
func (r *Repo) ThumbsUp(ctx context.Context, comment int64) error {
	return done(r.api().Reactions.CreateIssueCommentReaction(ctx, r.owner, r.name, comment, "+1"))
}

// CanWrite reports whether an account has write access to the repository.
func (r *Repo) CanWrite(ctx context.Context, login string) (bool, error) {
	level, err := answer(r.api().Repositories.GetPermissionLevel(ctx, r.owner, r.name, url.PathEscape(login)))
	if IsNotFound(err) { // Some bots are no users at all.
		return false, nil
	}
	return level.GetPermission() == "admin" || level.GetPermission() == "write", err
}
