package sandbox

import (
	"encoding/json"
	"fmt"
	"strings"
)

// envelope is what the payloads of a repository's events share.
type envelope struct {
	Action       string          `json:"action,omitempty"`
	Repo         json.RawMessage `json:"repository"`
	Sender       *account        `json:"sender"`
	Installation *idJSON         `json:"installation,omitempty"`
}

func (r *Repo) envelope(action string, sender *account) envelope {
	e := envelope{Action: action, Repo: r.json(), Sender: sender}
	if r.installation != nil {
		e.Installation = &idJSON{r.installation.ID}
	}
	return e
}

func (g *GitHub) event(name string, payload any) Event {
	return Event{name, fmt.Sprintf("00000000-0000-4000-8000-%012d", g.nextID()), encode(payload)}
}

// Event is a pull_request event, such as opened, synchronize, edited or closed.
func (p *Pull) Event(action string) Event {
	defer p.repo.hub.lock()()
	sender := p.author
	if action == "closed" && !p.isOpen() {
		sender = p.closedBy
	}
	return p.repo.hub.event("pull_request", struct {
		envelope
		Number int      `json:"number"`
		Pull   pullJSON `json:"pull_request"`
	}{p.repo.envelope(action, sender), p.Number, p.fullJSON()})
}

// Event is an issue_comment event: created, edited or deleted.
func (c *Comment) Event(action string) Event {
	r := c.issue.repo
	defer r.hub.lock()()
	type changes struct {
		Body struct {
			From string `json:"from"`
		} `json:"body"`
	}
	var edit changes
	sender := r.hub.account(c.Author)
	if action == "edited" {
		edit.Body.From, sender = c.oldBody, c.editor
	}
	return r.hub.event("issue_comment", struct {
		envelope
		Issue   issueJSON   `json:"issue"`
		Comment commentJSON `json:"comment"`
		Changes changes     `json:"changes,omitzero"`
	}{r.envelope(action, sender), c.issue.json(), c.json(), edit})
}

// Event is a workflow_run event: requested, in_progress or completed.
func (r *Run) Event(action string) Event {
	defer r.repo.hub.lock()()
	return r.repo.hub.event("workflow_run", struct {
		envelope
		Run      json.RawMessage `json:"workflow_run"`
		Workflow workflowJSON    `json:"workflow"`
	}{r.repo.envelope(action, r.head.author), r.json(), r.repo.workflowJSON(r.workflow)})
}

type suiteJSON struct {
	ID         int64           `json:"id"`
	Branch     *string         `json:"head_branch"`
	SHA        string          `json:"head_sha"`
	Commit     shortCommitJSON `json:"head_commit"`
	Status     string          `json:"status"`
	Conclusion *string         `json:"conclusion"`
	App        *appJSON        `json:"app"`
	Pulls      []briefPullJSON `json:"pull_requests"`
}

func (c *CheckRun) suiteJSON() suiteJSON {
	r := c.repo
	status, conclusion := overall(where(latestChecks(r.checks[c.head]), func(other *CheckRun) bool { return other.suite == c.suite }), "")
	suite := suiteJSON{c.suite, nil, c.head.sha, c.head.shortJSON(), status, orNull(conclusion), c.app.json(), r.pullsAt(c.head)}
	if branches := r.branchesWith(c.head); len(branches) > 0 {
		suite.Branch = &branches[0]
	}
	return suite
}

// Event is a check_run event: created, completed or rerequested.
func (c *CheckRun) Event(action string) Event { return c.event(action, "") }

// ButtonEvent is the check_run event of the Maintainer pressing one of its buttons.
func (c *CheckRun) ButtonEvent(identifier string) Event {
	return c.event("requested_action", identifier)
}

func (c *CheckRun) sender(action string) *account {
	if strings.Contains(action, "requested") {
		return c.repo.hub.account(Maintainer)
	}
	return c.app.bot
}

func (c *CheckRun) event(action, identifier string) Event {
	defer c.repo.hub.lock()()
	type checkRun struct {
		checkRunJSON
		Suite suiteJSON `json:"check_suite"`
	}
	type button struct {
		Identifier string `json:"identifier"`
	}
	return c.repo.hub.event("check_run", struct {
		envelope
		CheckRun checkRun `json:"check_run"`
		Button   button   `json:"requested_action,omitzero"`
	}{c.repo.envelope(action, c.sender(action)), checkRun{c.json(), c.suiteJSON()}, button{identifier}})
}

// SuiteEvent is a check_suite event of the check run's suite: requested, rerequested or completed.
func (c *CheckRun) SuiteEvent(action string) Event {
	defer c.repo.hub.lock()()
	return c.repo.hub.event("check_suite", struct {
		envelope
		Suite suiteJSON `json:"check_suite"`
	}{c.repo.envelope(action, c.sender(action)), c.suiteJSON()})
}

// StatusEvent is the status event of the newest status on the commit that ref names.
func (r *Repo) StatusEvent(ref string) Event {
	defer r.hub.lock()()
	at := r.mustResolve(ref)
	if len(r.statuses[at]) == 0 {
		impossible("%s has no status", ref)
	}
	status := r.statusJSON(at, r.latestStatuses(at)[0])
	sender := status.Creator
	status.Creator = nil
	type branch struct {
		Name   string      `json:"name"`
		Commit pointerJSON `json:"commit"`
	}
	branches := each(first(r.branchesWith(at), 10), func(name string) branch { return branch{name, r.refJSON(name).Object} })
	return r.hub.event("status", struct {
		envelope
		statusJSON
		SHA      string     `json:"sha"`
		Name     string     `json:"name"`
		Commit   commitJSON `json:"commit"`
		Branches []branch   `json:"branches"`
	}{r.envelope("", sender), status, at.sha, r.Name, r.commitJSON(at), branches})
}

// PushEvent is the push event of a branch's last move.
func (r *Repo) PushEvent(branch string) Event {
	defer r.hub.lock()()
	type pushed struct {
		shortCommitJSON
		Added    []string `json:"added"`
		Modified []string `json:"modified"`
		Removed  []string `json:"removed"`
	}
	describe := func(c *commit) pushed {
		changes := changedPaths(c.parentTree(), c.tree, "")
		paths := func(status string) []string {
			return each(where(changes, func(c change) bool { return c.status() == status }), func(c change) string { return c.path })
		}
		return pushed{c.shortJSON(), paths("added"), paths("modified"), paths("removed")}
	}
	from, to, before := r.pushedFrom[branch], r.mustResolve("heads/"+branch), strings.Repeat("0", 40)
	if from != nil {
		before = from.sha
	}
	return r.hub.event("push", struct {
		envelope
		Ref     string   `json:"ref"`
		Before  string   `json:"before"`
		After   string   `json:"after"`
		Created bool     `json:"created"`
		Deleted bool     `json:"deleted"`
		Forced  bool     `json:"forced"`
		Head    pushed   `json:"head_commit"`
		Commits []pushed `json:"commits"`
	}{
		r.envelope("", to.author), "refs/heads/" + branch, before, to.sha,
		from == nil, false, from != nil && !to.contains(from), describe(to), each(to.since(from), describe),
	})
}

// Event is the merge_group event that asks for checks.
func (m *MergeGroup) Event() Event {
	p := m.pull
	defer p.repo.hub.lock()()
	type group struct {
		HeadSHA string          `json:"head_sha"`
		HeadRef string          `json:"head_ref"`
		BaseSHA string          `json:"base_sha"`
		BaseRef string          `json:"base_ref"`
		Commit  shortCommitJSON `json:"head_commit"`
	}
	return p.repo.hub.event("merge_group", struct {
		envelope
		Group group `json:"merge_group"`
	}{
		p.repo.envelope("checks_requested", p.author),
		group{m.SHA, "refs/heads/" + m.Branch, m.head.parents[0].sha, "refs/heads/" + p.baseBranch, m.head.shortJSON()},
	})
}

// ScheduleEvent is what a scheduled workflow gets. It is never a webhook, and so names no installation.
func (r *Repo) ScheduleEvent() Event {
	defer r.hub.lock()()
	return r.hub.event("schedule", struct {
		Schedule string          `json:"schedule"`
		Repo     json.RawMessage `json:"repository"`
	}{"*/30 * * * *", r.json()})
}

// Event is an installation event, such as created or deleted.
func (i *Installation) Event(action string) Event {
	g := i.app.hub
	defer g.lock()()
	type repo struct {
		identity
		Name     string `json:"name"`
		FullName string `json:"full_name"`
		Private  bool   `json:"private"`
	}
	repos := each(i.repos, func(r *Repo) repo { return repo{identify(r.id, "", ""), r.shortName(), r.Name, r.private} })
	return g.event("installation", struct {
		Action       string          `json:"action"`
		Installation json.RawMessage `json:"installation"`
		Repos        []repo          `json:"repositories"`
		Sender       *account        `json:"sender"`
	}{action, i.json(), repos, g.account(Maintainer)})
}
