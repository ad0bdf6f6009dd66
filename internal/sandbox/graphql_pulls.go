package sandbox

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/sandbox/gql"
)

// node gives a bot's login without [bot], and Copilot under its App's name.
func (a *account) node() gql.Value {
	if a == nil {
		return nil
	}
	login := strings.TrimSuffix(a.Login, "[bot]")
	if strings.EqualFold(a.Login, "copilot") {
		login = "copilot-swe-agent"
	}
	return gql.Fields(a.Type, map[string]gql.Value{"login": gql.Scalar(login)})
}

// allows reports whether an argument that lists enums is absent, or lists a value.
func allows(f gql.Field, argument string) func(value string) bool {
	listed := gql.Argument[[]string](f, argument)
	return func(value string) bool { return len(listed) == 0 || slices.Contains(listed, value) }
}

func (r *Repo) pullsNode(f gql.Field) gql.Value {
	wanted := allows(f, "states")
	return gql.Connection(f, where(r.pulls, func(p *Pull) bool { return wanted(p.stateName()) }), (*Pull).node)
}

func (i *Issue) stateName() string {
	switch {
	case i.isOpen():
		return "OPEN"
	case i.pull != nil && i.pull.mergeCommit != nil:
		return "MERGED"
	}
	return "CLOSED"
}

// resolve answers for what issues and pull requests share.
func (i *Issue) resolve(f gql.Field) gql.Value {
	switch f.Name {
	case "number":
		return gql.Scalar(i.Number)
	case "title":
		return gql.Scalar(i.title)
	case "body":
		return gql.Scalar(i.body)
	case "state":
		return gql.Scalar(i.stateName())
	case "author":
		return i.author.node()
	case "repository":
		return i.repo.node()
	case "createdAt":
		return gql.Scalar(i.created)
	case "updatedAt":
		return gql.Scalar(i.updated)
	case "closedAt":
		return gql.Optional(i.closed)
	case "labels":
		return gql.Connection(f, i.labels, labelNode)
	case "comments":
		return gql.Connection(f, i.comments, (*Comment).node)
	case "timelineItems":
		wanted := allows(f, "itemTypes")
		events := where(i.history, func(e issueEvent) bool { return wanted(strings.ToUpper(e.name) + "_EVENT") })
		return gql.Connection(f, events, issueEvent.node)
	}
	return f.Lacking()
}

func (i *Issue) issueNode() gql.Value { return gql.Object{Type: "Issue", Resolve: i.resolve} }

func labelNode(name string) gql.Value {
	return gql.Fields("Label", map[string]gql.Value{"name": gql.Scalar(name)})
}

func (e issueEvent) node() gql.Value {
	var kind string
	for word := range strings.SplitSeq(e.name+"_event", "_") {
		kind += strings.ToUpper(word[:1]) + word[1:]
	}
	return gql.Fields(kind, map[string]gql.Value{"createdAt": gql.Scalar(e.time), "actor": e.actor.node(), "label": labelNode(e.label)})
}

func (c *Comment) node() gql.Value {
	return gql.Fields("IssueComment", map[string]gql.Value{
		"id": gql.Scalar(c.nodeID()), "fullDatabaseId": gql.Scalar(fmt.Sprint(c.ID)), "body": gql.Scalar(c.body), "author": c.issue.repo.hub.account(c.Author).node(),
		"url":       gql.Scalar(fmt.Sprint(c.issue.htmlURL(), "#issuecomment-", c.ID)),
		"createdAt": gql.Scalar(c.created), "updatedAt": gql.Scalar(c.updated),
	})
}

func (c *Comment) nodeID() string { return identify(c.ID, "", "").NodeID }

func (p *Pull) nodeID() string { return identify(p.pullID, "", "").NodeID }

func (p *Pull) node() gql.Value {
	return gql.Object{Type: "PullRequest", Resolve: func(f gql.Field) gql.Value {
		r := p.repo
		switch f.Name {
		case "id":
			return gql.Scalar(p.nodeID())
		case "isDraft":
			return gql.Scalar(p.draft)
		case "headRefName":
			return gql.Scalar(p.Branch)
		case "headRefOid":
			return gql.Scalar(p.head.sha)
		case "headRepository":
			return p.source.node()
		case "baseRefName":
			return gql.Scalar(p.baseBranch)
		case "baseRefOid":
			return gql.Scalar(p.base.sha)
		case "changedFiles":
			return gql.Scalar(len(p.changes()))
		case "files":
			return gql.Connection(f, first(p.changes(), maxListedFiles), func(c change) gql.Value {
				return gql.Fields("PullRequestChangedFile", map[string]gql.Value{"path": gql.Scalar(c.path)})
			})
		case "commits":
			commits := p.head.since(p.base)
			return gql.CappedConnection(f, first(commits, maxListedCommits), len(commits), func(at *commit) gql.Value {
				return gql.Fields("PullRequestCommit", map[string]gql.Value{"commit": r.commitNode(at)})
			})
		case "statusCheckRollup":
			return r.rollupNode(p.head)
		case "reviews":
			wanted := allows(f, "states")
			return gql.Connection(f, where(p.reviews, func(v *Review) bool { return wanted(v.state()) }), (*Review).node)
		case "reviewThreads":
			return gql.Connection(f, p.threads, (*ReviewThread).node)
		case "closingIssuesReferences":
			return gql.Connection(f, p.closes(gql.Argument[bool](f, "userLinkedOnly")), (*Issue).issueNode)
		}
		return p.resolveMerging(f)
	}}
}

func (p *Pull) resolveMerging(f gql.Field) gql.Value {
	merged := p.mergeCommit != nil
	switch f.Name {
	case "mergeable":
		if !p.isOpen() || spend(&p.undecided) {
			return gql.Scalar("UNKNOWN")
		}
		if _, clean := p.mergeEdits(); !clean {
			return gql.Scalar("CONFLICTING")
		}
		return gql.Scalar("MERGEABLE")
	case "mergeStateStatus":
		return enum(p.fullJSON().MergeableState)
	case "isMergeQueueEnabled":
		return gql.Scalar(p.repo.hasQueue(p.baseBranch))
	case "isInMergeQueue":
		return gql.Scalar(p.isQueued())
	case "mergeCommit":
		return p.repo.commitNode(p.mergeCommit)
	case "mergedAt":
		return when(merged, gql.Scalar(p.closed))
	case "mergedBy":
		return when(merged, p.closedBy.node())
	}
	return p.resolve(f)
}

func when(holds bool, value gql.Value) gql.Value {
	if !holds {
		return nil
	}
	return value
}

// closes lists the issues that are linked in the sidebar, and those that the body names.
func (p *Pull) closes(sidebarOnly bool) []*Issue {
	issues := slices.Clone(p.linked)
	if sidebarOnly || p.baseBranch != DefaultBranch {
		return issues
	}
	for _, match := range closingKeyword().FindAllStringSubmatch(p.body, -1) {
		number, _ := strconv.Atoi(match[2]) // too many digits name no issue
		home := p.repo.hub.repos[strings.ToLower(cmp.Or(match[1], p.repo.Name))]
		if home == nil || home != p.repo && home.private {
			continue
		}
		if issue := home.issue(number); issue != nil && issue.pull == nil && !slices.Contains(issues, issue) {
			issues = append(issues, cmp.Or(issue.movedTo, issue))
		}
	}
	return issues
}

func (v *Review) node() gql.Value {
	r := v.pull.repo
	return gql.Fields("PullRequestReview", map[string]gql.Value{
		"fullDatabaseId": gql.Scalar(fmt.Sprint(v.ID)), "state": gql.Scalar(v.state()), "body": gql.Scalar(v.body),
		"submittedAt": gql.Scalar(v.submitted), "commit": r.commitNode(v.commit), "author": v.author.node(),
		"authorCanPushToRepository": gql.Scalar(credential{account: v.author}.canWrite(r)),
	})
}

func (t *ReviewThread) node() gql.Value {
	return gql.Fields("PullRequestReviewThread", map[string]gql.Value{
		"isResolved": gql.Scalar(t.resolvedBy != nil), "path": gql.Scalar(t.path), "line": gql.Scalar(t.line),
	})
}
