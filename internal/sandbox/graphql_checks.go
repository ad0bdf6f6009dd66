package sandbox

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/sandbox/gql"
)

// suite is the check runs of one workflow run, or of another App on one commit.
type suite struct {
	id     int64
	app    *App
	run    *Run
	checks []*CheckRun
}

// suitesOn lists a commit's suites, oldest first.
func (r *Repo) suitesOn(at *commit) []*suite {
	suites := map[int64]*suite{}
	for _, run := range r.runs {
		if run.head == at {
			suites[run.suite] = &suite{id: run.suite, app: r.hub.actions, run: run}
		}
	}
	for _, check := range r.checks[at] {
		if suites[check.suite] == nil {
			suites[check.suite] = &suite{id: check.suite, app: check.app}
		}
		suites[check.suite].checks = append(suites[check.suite].checks, check)
	}
	return slices.SortedFunc(maps.Values(suites), func(a, b *suite) int { return cmp.Compare(a.id, b.id) })
}

func (s *suite) outcome() (status, conclusion string) {
	if s.run != nil {
		return s.run.current().outcome()
	}
	return overall(latestChecks(s.checks), "")
}

// enum spells one of REST's words as GraphQL does.
func enum(word string) gql.Value { return gql.Optional(strings.ToUpper(word)) }

func (r *Repo) suiteNode(s *suite) gql.Value {
	return gql.Object{Type: "CheckSuite", Resolve: func(f gql.Field) gql.Value {
		switch f.Name {
		case "databaseId":
			return gql.Scalar(s.id)
		case "status":
			status, _ := s.outcome()
			return enum(status)
		case "conclusion":
			_, conclusion := s.outcome()
			return enum(conclusion)
		case "app":
			return gql.Fields("App", map[string]gql.Value{"databaseId": gql.Scalar(s.app.ID), "slug": gql.Scalar(s.app.Slug)})
		case "branch":
			if s.run == nil || s.run.source != r {
				return nil
			}
			return r.refNode(s.run.branch)
		case "workflowRun":
			return s.run.node()
		case "checkRuns":
			checks := s.checks
			if gql.Argument[struct{ CheckType string }](f, "filterBy").CheckType != "ALL" {
				checks = reversed(latestChecks(checks))
			}
			return gql.Connection(f, checks, (*CheckRun).node)
		}
		return f.Lacking()
	}}
}

func (r *Run) node() gql.Value {
	if r == nil {
		return nil
	}
	return gql.Fields("WorkflowRun", map[string]gql.Value{
		"databaseId": gql.Scalar(r.ID), "runAttempt": gql.Scalar(len(r.attempts)), "event": gql.Scalar(r.event),
		"createdAt": gql.Scalar(r.attempts[0].started), "updatedAt": gql.Scalar(r.current().updated),
		"url":      gql.Scalar(r.repo.web("/actions/runs/", r.ID)),
		"file":     gql.Fields("WorkflowRunFile", map[string]gql.Value{"path": gql.Scalar(r.workflow.path)}),
		"workflow": gql.Fields("Workflow", map[string]gql.Value{"databaseId": gql.Scalar(r.workflow.id), "name": gql.Scalar(r.workflow.name)}),
	})
}

func (c *CheckRun) node() gql.Value {
	return gql.Fields("CheckRun", map[string]gql.Value{
		"databaseId": gql.Scalar(c.ID), "name": gql.Scalar(c.state.Name), "status": enum(c.status), "conclusion": enum(c.state.Conclusion),
		"externalId": gql.Optional(c.state.ExternalID), "url": gql.Scalar(c.htmlURL()),
		"startedAt": gql.Optional(c.started), "completedAt": gql.Optional(c.completed),
		"checkSuite": c.repo.suiteNode(&suite{id: c.suite, app: c.app, run: c.run}),
	})
}

// statusNode has the latest status of each context. GraphQL keeps no history of them.
func (r *Repo) statusNode(at *commit) gql.Value {
	if len(r.statuses[at]) == 0 {
		return nil
	}
	return gql.Fields("Status", map[string]gql.Value{"contexts": gql.ListOf(reversed(r.latestStatuses(at)), r.contextNode)})
}

func (r *Repo) contextNode(s Status) gql.Value {
	return gql.Fields("StatusContext", map[string]gql.Value{
		"context": gql.Scalar(s.Context), "state": enum(s.State), "description": gql.Optional(s.Description),
		"targetUrl": gql.Optional(s.TargetURL), "createdAt": gql.Scalar(s.created), "creator": r.hub.account(s.Creator).node(),
	})
}

// rollupNode leaves out dispatched runs, as GitHub is reported to.
func (r *Repo) rollupNode(at *commit) gql.Value {
	checks := where(latestChecks(r.checks[at]), func(c *CheckRun) bool { return c.run == nil || c.run.event != "workflow_dispatch" })
	contexts := slices.Concat(each(checks, (*CheckRun).node), each(r.latestStatuses(at), r.contextNode))
	if len(contexts) == 0 {
		return nil
	}
	return gql.Object{Type: "StatusCheckRollup", Resolve: func(f gql.Field) gql.Value {
		if f.Name != "contexts" {
			return f.Lacking()
		}
		return gql.Connection(f, contexts, itself)
	}}
}
