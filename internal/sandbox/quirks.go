package sandbox

import "strings"

// quirks are answers that GitHub gives now and then, or under some settings. A story turns on those that it needs.
type quirks struct {
	laggingReads, racingMerges int
	unlisted                   []*Artifact
	guardsWorkflows            bool
	actionsOpenNoPulls         bool
	runsDispatches             bool
	freePlan                   bool
}

// spend counts down, and reports whether there was anything left. Always never runs out.
func spend(times *int) bool {
	if *times > 0 {
		*times--
		return true
	}
	return *times == Always
}

// LagReads has the next reads of files by a commit's SHA reach a replica that does not know the commit yet.
func (r *Repo) LagReads(times int) {
	defer r.hub.lock()()
	r.quirks.laggingReads = times
}

// RaceMerges refuses the next merges with 405 "Base branch was modified", as when two are made at once.
func (r *Repo) RaceMerges(times int) {
	defer r.hub.lock()()
	r.quirks.racingMerges = times
}

// DelayMergeable leaves `mergeable` null for the next reads of the pull request, as while GitHub works it out.
func (p *Pull) DelayMergeable(reads int) {
	defer p.repo.hub.lock()()
	p.undecided = reads
}

// Unlist leaves the artifact out of the repository's list, which lags. Its run's own list has it.
func (a *Artifact) Unlist() {
	r := a.run.repo
	defer r.hub.lock()()
	r.quirks.unlisted = append(r.quirks.unlisted, a)
}

// GuardWorkflows refuses with 403 to merge a change to a workflow for an integration without the permission `workflows`.
func (r *Repo) GuardWorkflows() {
	defer r.hub.lock()()
	r.quirks.guardsWorkflows = true
}

// forbiddenWorkflow names a workflow that the pull request changes and the caller may not, or is "".
func (c *call) forbiddenWorkflow(p *Pull) string {
	if !c.repo.quirks.guardsWorkflows || c.app == nil || c.app.manifest.Permissions["workflows"] == "write" {
		return ""
	}
	for _, change := range p.changes() {
		if strings.HasPrefix(change.path, workflowFolder) {
			return change.path
		}
	}
	return ""
}

// ForbidActionsPulls turns off the setting that lets a workflow's token open pull requests.
func (r *Repo) ForbidActionsPulls() {
	defer r.hub.lock()()
	r.quirks.actionsOpenNoPulls = true
}

// RunDispatches has each accepted dispatch queue a run, which Runs then lists for the story to finish.
func (r *Repo) RunDispatches() {
	defer r.hub.lock()()
	r.quirks.runsDispatches = true
}

// UseFreePlan makes the repository private on a plan that has no branch rules.
func (r *Repo) UseFreePlan() {
	r.MakePrivate()
	defer r.hub.lock()()
	r.quirks.freePlan = true
}

// TagByToken makes an ETag depend on the token, so that one is of no use under the next.
func (g *GitHub) TagByToken() {
	defer g.lock()()
	g.tagByToken = true
}
