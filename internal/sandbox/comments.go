package sandbox

import (
	"slices"
	"time"
)

// Comment is a comment on an issue or a pull request.
type Comment struct {
	ID     int64
	Author string

	issue            *Issue
	app              *App
	body, oldBody    string
	editor           *account
	reactions        []reactionJSON
	created, updated time.Time
}

// Comment adds a comment by login.
func (i *Issue) Comment(login, body string) *Comment {
	defer i.repo.hub.lock()()
	return i.comment(i.repo.hub.account(login), nil, body)
}

func (i *Issue) comment(by *account, app *App, body string) *Comment {
	i.touch()
	c := &Comment{ID: i.repo.hub.nextID(), Author: by.Login, issue: i, app: app, body: body, editor: by, created: i.updated, updated: i.updated}
	i.comments, i.repo.comments = append(i.comments, c), append(i.repo.comments, c)
	return c
}

// Comments lists the comments, oldest first.
func (i *Issue) Comments() []*Comment {
	defer i.repo.hub.lock()()
	return slices.Clone(i.comments)
}

// Body is the comment's text now.
func (c *Comment) Body() string {
	defer c.issue.repo.hub.lock()()
	return c.body
}

// Reactions lists the comment's reactions, such as "+1", oldest first.
func (c *Comment) Reactions() []string {
	defer c.issue.repo.hub.lock()()
	return each(c.reactions, func(r reactionJSON) string { return r.Content })
}

// React adds a reaction by login.
func (c *Comment) React(login, content string) {
	defer c.issue.repo.hub.lock()()
	c.react(c.issue.repo.hub.account(login), content)
}

func (c *Comment) react(by *account, content string) (reaction reactionJSON, isNew bool) {
	for _, r := range c.reactions {
		if r.User == by && r.Content == content {
			return r, false
		}
	}
	g := c.issue.repo.hub
	reaction = reactionJSON{identify(g.nextID(), "", ""), by, content, g.stamp()}
	c.reactions = append(c.reactions, reaction)
	return reaction, true
}

// Edit replaces the text, as login. The edit always shows in updated_at, even with the clock stopped.
func (c *Comment) Edit(login, body string) {
	defer c.issue.repo.hub.lock()()
	c.edit(c.issue.repo.hub.account(login), body)
	if !c.updated.After(c.created) {
		c.updated = c.created.Add(time.Second)
	}
}

func (c *Comment) edit(by *account, body string) {
	c.issue.touch()
	c.oldBody, c.body, c.editor, c.updated = c.body, body, by, c.issue.updated
}

// Delete removes the comment.
func (c *Comment) Delete() {
	defer c.issue.repo.hub.lock()()
	c.remove()
}

func (c *Comment) remove() {
	i, isThis := c.issue, func(other *Comment) bool { return other == c }
	i.comments, i.repo.comments = slices.DeleteFunc(i.comments, isThis), slices.DeleteFunc(i.repo.comments, isThis)
	i.touch()
}
