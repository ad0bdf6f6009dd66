package sandbox

import (
	"fmt"
	"slices"
)

// UseMergeQueue gives a branch a merge queue, which is then the only way to merge into it through the API.
// The story decides when a pull request's turn comes, with Pull.Enqueue.
func (r *Repo) UseMergeQueue(branch string) {
	defer r.hub.lock()()
	r.queues[branch] = nil
}

// Queue lists the pull requests that wait in a branch's merge queue, the next first.
func (r *Repo) Queue(branch string) []*Pull {
	defer r.hub.lock()()
	return slices.Clone(r.queues[branch])
}

// Dequeue takes the pull request out of the merge queue, as login. A push or closing it does so too.
func (p *Pull) Dequeue(login string) {
	defer p.repo.hub.lock()()
	p.dequeue(p.repo.hub.account(login))
}

func (r *Repo) hasQueue(branch string) bool {
	_, has := r.queues[branch]
	return has
}

func (p *Pull) isQueued() bool { return slices.Contains(p.repo.queues[p.baseBranch], p) }

// enqueue puts the pull request at the back of a queue that exists, unless it is in it.
func (p *Pull) enqueue(by *account) {
	if !p.isQueued() {
		p.repo.queues[p.baseBranch] = append(p.repo.queues[p.baseBranch], p)
		p.note(issueEvent{name: "added_to_merge_queue", actor: by})
	}
}

func (p *Pull) dequeue(by *account) {
	if p.isQueued() {
		p.repo.queues[p.baseBranch] = where(p.repo.queues[p.baseBranch], func(other *Pull) bool { return other != p })
		p.note(issueEvent{name: "removed_from_merge_queue", actor: by})
	}
}

// MergeGroup is a pull request's turn in the merge queue.
type MergeGroup struct {
	SHA    string
	Branch string

	pull *Pull
	head *commit
}

// Enqueue gives the pull request its turn in the merge queue, whatever its place there.
func (p *Pull) Enqueue() *MergeGroup {
	defer p.repo.hub.lock()()
	head := p.mustSquash()
	if p.repo.hasQueue(p.baseBranch) {
		p.enqueue(p.author)
	}
	branch := fmt.Sprintf("gh-readonly-queue/%s/pr-%d-%s", p.baseBranch, p.Number, head.parents[0].sha)
	return &MergeGroup{p.repo.move(branch, head), branch, p, head}
}

// Merge lands the group's commit, as the queue does once its checks pass.
func (m *MergeGroup) Merge() {
	r := m.pull.repo
	defer r.hub.lock()()
	if !m.pull.isOpen() || r.branches[m.pull.baseBranch] != m.head.parents[0] {
		impossible("the merge group of #%d is out of date", m.pull.Number)
	}
	m.pull.land(r.hub.account("github-merge-queue[bot]"), m.head)
	delete(r.branches, m.Branch)
}
