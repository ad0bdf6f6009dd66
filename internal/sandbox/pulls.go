package sandbox

import (
	"cmp"
	"fmt"
)

// PullSpec describes a new pull request of one commit.
type PullSpec struct {
	Title, Body string
	Author      string // "contributor" by default
	Branch      string // "change-N" by default; one that exists is built upon
	Base        string // the default branch by default
	Message     string // of the commit; the title by default
	Files       Files  // with none, the commit is empty
	Labels      []string
	Draft       bool
	Fork        bool // from the author's fork
}

// Pull is a pull request.
type Pull struct {
	*Issue
	Branch string

	pullID      int64
	source      *Repo
	baseBranch  string
	head, base  *commit // the base as it was at the last push, as on GitHub
	forkPoint   *commit
	draft       bool
	mergeCommit *commit
	listed      []byte // its JSON in a list, once asked for
}

// OpenPull pushes a commit to a branch and opens a pull request from it.
func (r *Repo) OpenPull(spec PullSpec) *Pull {
	defer r.hub.lock()()
	return r.openPull(spec)
}

func (r *Repo) openPull(spec PullSpec) *Pull {
	base := cmp.Or(spec.Base, DefaultBranch)
	start := r.mustResolve("heads/" + base)
	issue := r.openIssue(IssueSpec{cmp.Or(spec.Title, "Change something"), spec.Body, cmp.Or(spec.Author, "contributor"), spec.Labels})
	p := &Pull{
		Issue: issue, Branch: cmp.Or(spec.Branch, fmt.Sprint("change-", issue.Number)),
		pullID: r.hub.nextID(), source: r, baseBranch: base, draft: spec.Draft,
	}
	if spec.Fork {
		p.source = r.forkOf(issue.author.Login)
	}
	issue.pull, r.pulls = p, append(r.pulls, p)
	p.source.move(p.Branch, r.commitFiles(cmp.Or(p.source.branches[p.Branch], start), p.author, cmp.Or(spec.Message, p.title), spec.Files))
	return p
}

// follow catches up with the head and base branches.
func (p *Pull) follow() {
	p.head, p.base = p.source.branches[p.Branch], p.repo.branches[p.baseBranch]
	if p.forkPoint = mergeBase(p.base, p.head); p.forkPoint == nil {
		impossible("#%d shares no history with %s", p.Number, p.baseBranch)
	}
	p.touch()
}

func (p *Pull) headRef() string { return fmt.Sprint("pull/", p.Number, "/head") }

func (p *Pull) changes() []change { return p.repo.git.diff(p.forkPoint.tree, p.head.tree) }

// Head is the head commit.
func (p *Pull) Head() string {
	defer p.repo.hub.lock()()
	return p.head.sha
}

// Push adds a commit and returns it. With no files it is empty, and keeps the tree.
func (p *Pull) Push(message string, files Files) string {
	defer p.repo.hub.lock()()
	return p.source.move(p.Branch, p.repo.commitFiles(p.source.branches[p.Branch], p.author, message, files))
}

// Amend force-pushes the head commit with a new message, and returns the new commit.
func (p *Pull) Amend(message string) string {
	defer p.repo.hub.lock()()
	return p.source.move(p.Branch, p.repo.commitTree(p.head.tree, p.author, message, p.head.parents...))
}

// SetDraft makes it a draft, or ready for review.
func (p *Pull) SetDraft(draft bool) {
	defer p.repo.hub.lock()()
	p.draft = draft
	p.touch()
}

// SetBase points it at another branch.
func (p *Pull) SetBase(branch string) {
	defer p.repo.hub.lock()()
	p.repo.mustResolve("heads/" + branch)
	p.baseBranch = branch
	p.follow()
}
