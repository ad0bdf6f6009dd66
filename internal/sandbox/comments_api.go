package sandbox

import (
	"fmt"
	"net/http"
	"strings"
	"time"
)

const reactionContents = "+1 -1 laugh confused heart hooray rocket eyes"

type reactionJSON struct {
	identity
	User      *account  `json:"user"`
	Content   string    `json:"content"`
	CreatedAt time.Time `json:"created_at"`
}

type reactionCountsJSON struct {
	URL      string `json:"url"`
	Total    int    `json:"total_count"`
	Up       int    `json:"+1"`
	Down     int    `json:"-1"`
	Laugh    int    `json:"laugh"`
	Confused int    `json:"confused"`
	Heart    int    `json:"heart"`
	Hooray   int    `json:"hooray"`
	Rocket   int    `json:"rocket"`
	Eyes     int    `json:"eyes"`
}

type commentJSON struct {
	identity
	Body        string             `json:"body"`
	User        *account           `json:"user"`
	Association string             `json:"author_association"`
	App         *appJSON           `json:"performed_via_github_app"`
	IssueURL    string             `json:"issue_url"`
	Reactions   reactionCountsJSON `json:"reactions"`
	CreatedAt   time.Time          `json:"created_at"`
	UpdatedAt   time.Time          `json:"updated_at"`
}

func (c *Comment) json() commentJSON {
	r := c.issue.repo
	url, author, n := r.api("/issues/comments/", c.ID), r.hub.account(c.Author), map[string]int{}
	for _, reaction := range c.reactions {
		n[reaction.Content]++
	}
	return commentJSON{
		identify(c.ID, url, fmt.Sprint(c.issue.htmlURL(), "#issuecomment-", c.ID)), c.body, author, r.association(author), c.app.json(), c.issue.url(),
		reactionCountsJSON{url + "/reactions", len(c.reactions), n["+1"], n["-1"], n["laugh"], n["confused"], n["heart"], n["hooray"], n["rocket"], n["eyes"]},
		c.created, c.updated,
	}
}

func (c *call) commentPage(comments []*Comment) reply {
	comments = where(comments, func(m *Comment) bool { return c.within(m.updated) })
	if c.query.Has("sort") { // without it GitHub ignores the direction
		comments = sorted(c, comments, "asc", func(m *Comment) time.Time { return m.updated })
	}
	return ok(page(c, comments, (*Comment).json))
}

func listComments(c *call) reply     { return c.commentPage(c.issue.comments) }
func listRepoComments(c *call) reply { return c.commentPage(c.repo.comments) }
func getComment(c *call) reply       { return ok(c.comment.json()) }

type commentRequest struct{ Body string }

func (r commentRequest) valid() bool {
	return strings.TrimSpace(r.Body) != "" && !longer(r.Body, maxBody)
}

func badComment() reply {
	return invalid("Validation Failed: Body is blank or too long (maximum is 65536 characters)")
}

func createComment(c *call, body commentRequest) reply {
	if !body.valid() {
		return badComment()
	}
	return created(c.issue.comment(c.account, c.app, body.Body).json())
}

func updateComment(c *call, body commentRequest) reply {
	if !body.valid() {
		return badComment()
	}
	c.comment.edit(c.account, body.Body)
	return ok(c.comment.json())
}

func deleteComment(c *call) reply {
	c.comment.remove()
	return reply{status: http.StatusNoContent}
}

func listReactions(c *call) reply {
	return ok(page(c, where(c.comment.reactions, func(r reactionJSON) bool { return c.wants("content", r.Content) }), itself))
}

func createReaction(c *call, body struct{ Content string }) reply {
	if !oneOf(body.Content, reactionContents) {
		return invalid("Validation Failed: content must be one of %s", reactionContents)
	}
	reaction, isNew := c.comment.react(c.account, body.Content)
	if isNew {
		return created(reaction)
	}
	return ok(reaction)
}
