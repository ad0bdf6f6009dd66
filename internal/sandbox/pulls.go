package sandbox

import (
	"cmp"
	"fmt"
	"slices"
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
	reviews     []*Review
	threads     []*ReviewThread
	linked      []*Issue // in the sidebar
	undecided   int      // how many more reads find `mergeable` null
}

// OpenPull pushes a commit to a branch and opens a pull request from it.
func (r *Repo) OpenPull(spec PullSpec) *Pull {
	defer r.hub.lock()()
	return r.openPull(spec)
}

func (r *Repo) openPull(spec PullSpec) *Pull {
	start := r.mustResolve("heads/" + cmp.Or(spec.Base, DefaultBranch))
	p := r.addPull(spec)
	p.source.move(p.Branch, r.commitFiles(cmp.Or(p.source.branches[p.Branch], start), p.author, cmp.Or(spec.Message, p.title), spec.Files))
	return p
}

// addPull makes a pull request that has yet to follow its branch.
func (r *Repo) addPull(spec PullSpec) *Pull {
	issue := r.openIssue(IssueSpec{cmp.Or(spec.Title, "Change something"), spec.Body, cmp.Or(spec.Author, "contributor"), spec.Labels})
	p := &Pull{
		Issue: issue, Branch: cmp.Or(spec.Branch, fmt.Sprint("change-", issue.Number)),
		pullID: r.hub.nextID(), source: r, baseBranch: cmp.Or(spec.Base, DefaultBranch), draft: spec.Draft,
	}
	if spec.Fork {
		p.source = r.forkOf(issue.author.Login)
	}
	issue.pull, r.pulls = p, append(r.pulls, p)
	return p
}

// Pulls lists the pull requests, open or closed, oldest first.
func (r *Repo) Pulls() []*Pull {
	defer r.hub.lock()()
	return slices.Clone(r.pulls)
}

// follow catches up with the head and base branches.
func (p *Pull) follow() {
	if p.head != p.source.branches[p.Branch] {
		p.dequeue(p.author)
	}
	if to := p.source.branches[p.Branch]; p.head != nil && !to.contains(p.head) {
		p.note(issueEvent{name: "head_ref_force_pushed", actor: to.author, commit: to.sha, before: p.head})
	}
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

// Link links an issue in the sidebar, so that it closes as one in the body does. Only GraphQL tells of it.
func (p *Pull) Link(issue *Issue) {
	defer p.repo.hub.lock()()
	p.linked = append(p.linked, issue)
}

// SetBase points it at another branch.
func (p *Pull) SetBase(branch string) {
	defer p.repo.hub.lock()()
	p.repo.mustResolve("heads/" + branch)
	p.baseBranch = branch
	p.follow()
}

// HasConflicts reports whether the head conflicts with the base branch as it is now.
func (p *Pull) HasConflicts() bool {
	defer p.repo.hub.lock()()
	_, clean := p.mergeEdits()
	return !clean
}

// MergeBase merges the base branch into the head, as its author would, and returns the new head.
// Where the two conflict, resolved must say what those files hold.
func (p *Pull) MergeBase(resolved Files) string {
	defer p.repo.hub.lock()()
	if !p.mergeBase(p.author, resolved) {
		impossible("#%d has conflicts that are not resolved", p.Number)
	}
	return p.head.sha
}

func (p *Pull) mergeBase(by *account, resolved Files) (clean bool) {
	r, tip := p.repo, p.repo.branches[p.baseBranch]
	settle := func(c *commit) *object { return r.git.edit(c.tree, r.git.editsOf(resolved)) }
	edits, clean := r.git.carry(mergeBase(tip, p.head).tree, settle(tip), settle(p.head))
	if clean {
		message := fmt.Sprintf("Merge branch '%s' into %s", p.baseBranch, p.Branch)
		p.source.move(p.Branch, r.commitTree(r.git.edit(settle(p.head), edits), by, message, p.head, tip))
	}
	return clean
}
