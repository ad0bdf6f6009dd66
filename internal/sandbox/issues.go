package sandbox

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// IssueSpec describes a new issue. Its author is by default the Maintainer.
type IssueSpec struct {
	Title, Body, Author string
	Labels              []string
}

// Issue is an issue, or the side of a pull request that is one.
type Issue struct {
	Number int

	repo                     *Repo
	pull                     *Pull
	id                       int64
	title, body, reason      string
	author, closedBy         *account
	labels                   []string
	comments                 []*Comment
	history                  []issueEvent
	created, updated, closed time.Time
	movedTo                  *Issue
}

type issueEvent struct {
	id     int64
	name   string
	actor  *account
	time   time.Time
	label  string
	commit string
	before *commit // the head that a forced push replaced
	review *Review // that was dismissed
}

// OpenIssue opens an issue.
func (r *Repo) OpenIssue(spec IssueSpec) *Issue {
	defer r.hub.lock()()
	return r.openIssue(spec)
}

func (r *Repo) openIssue(spec IssueSpec) *Issue {
	g := r.hub
	i := &Issue{
		Number: len(r.issues) + 1, repo: r, id: g.nextID(), title: spec.Title, body: spec.Body,
		author: g.account(cmp.Or(spec.Author, Maintainer)), created: g.stamp(), updated: g.stamp(),
	}
	r.issues = append(r.issues, i)
	i.setLabels(i.author, spec.Labels)
	return i
}

// Issues lists the issues that are not pull requests, open or closed, oldest first.
func (r *Repo) Issues() []*Issue {
	defer r.hub.lock()()
	return where(r.issues, func(i *Issue) bool { return i.pull == nil && i.movedTo == nil })
}

func (r *Repo) issue(number int) *Issue {
	if number < 1 || number > len(r.issues) {
		return nil
	}
	return r.issues[number-1]
}

// Spec returns the title, body, author and labels as they are now.
func (i *Issue) Spec() IssueSpec {
	defer i.repo.hub.lock()()
	return IssueSpec{i.title, i.body, i.author.Login, slices.Clone(i.labels)}
}

// IsOpen reports whether it is open.
func (i *Issue) IsOpen() bool {
	defer i.repo.hub.lock()()
	return i.isOpen()
}

func (i *Issue) isOpen() bool { return i.closedBy == nil }

// SetTitle edits the title.
func (i *Issue) SetTitle(title string) {
	defer i.repo.hub.lock()()
	i.title = title
	i.touch()
}

// SetBody edits the body.
func (i *Issue) SetBody(body string) {
	defer i.repo.hub.lock()()
	i.body = body
	i.touch()
}

// SetLabels replaces the labels, as the Maintainer.
func (i *Issue) SetLabels(labels ...string) {
	defer i.repo.hub.lock()()
	i.setLabels(i.repo.hub.account(Maintainer), labels)
}

// Transfer moves the issue to another repository, and returns it there. Its old address redirects.
func (i *Issue) Transfer(to *Repo) *Issue {
	defer i.repo.hub.lock()()
	if i.pull != nil {
		impossible("#%d is a pull request, and cannot be transferred", i.Number)
	}
	i.movedTo = to.openIssue(IssueSpec{Title: i.title, Body: i.body, Author: i.author.Login})
	return i.movedTo
}

// Close closes it, as login.
func (i *Issue) Close(login string) {
	defer i.repo.hub.lock()()
	i.close(i.repo.hub.account(login), "")
}

// Reopen reopens it, as login.
func (i *Issue) Reopen(login string) {
	defer i.repo.hub.lock()()
	if !i.reopen(i.repo.hub.account(login)) {
		impossible("#%d is merged, and cannot be reopened", i.Number)
	}
}

// touch must go with every change.
func (i *Issue) touch() {
	i.updated = i.repo.hub.stamp()
	if i.pull != nil {
		i.pull.listed = nil
	}
}

func (i *Issue) note(event issueEvent) {
	i.touch()
	event.id, event.time = i.repo.hub.nextID(), i.updated
	i.history = append(i.history, event)
}

func (i *Issue) setLabels(by *account, labels []string) {
	for _, label := range i.labels {
		if !containsFold(labels, label) {
			i.note(issueEvent{name: "unlabeled", actor: by, label: label})
		}
	}
	for _, label := range labels {
		if key := strings.ToLower(label); i.repo.labels[key] == 0 {
			i.repo.labels[key] = i.repo.hub.nextID()
		}
		if !containsFold(i.labels, label) {
			i.note(issueEvent{name: "labeled", actor: by, label: label})
		}
	}
	i.labels = slices.Clone(labels)
}

func (i *Issue) close(by *account, reason string) {
	if !i.isOpen() {
		return
	}
	if i.pull != nil {
		i.pull.dequeue(by)
	}
	i.note(issueEvent{name: "closed", actor: by})
	i.closed, i.closedBy = i.updated, by
	if i.pull == nil {
		i.reason = cmp.Or(reason, "completed")
	}
}

func (i *Issue) reopen(by *account) (possible bool) {
	if i.pull != nil && i.pull.mergeCommit != nil {
		return false
	}
	if !i.isOpen() {
		i.note(issueEvent{name: "reopened", actor: by})
		i.closed, i.closedBy, i.reason = time.Time{}, nil, "reopened"
		if i.pull != nil {
			i.pull.follow()
		}
	}
	return true
}
