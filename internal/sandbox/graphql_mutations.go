package sandbox

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/sandbox/gql"
)

func (c *call) mutationRoot() gql.Object {
	return gql.Object{Type: "Mutation", Resolve: func(f gql.Field) gql.Value {
		switch f.Name {
		case "createCommitOnBranch":
			return c.commitOnBranch(gql.Argument[commitInput](f, "input"))
		case "addComment":
			return c.addComment(gql.Argument[commentInput](f, "input"))
		case "updateIssueComment":
			return c.editComment(gql.Argument[commentInput](f, "input"))
		case "enqueuePullRequest":
			return c.enqueuePull(gql.Argument[enqueueInput](f, "input"))
		}
		return f.Lacking()
	}}
}

// refusedWrite is nil if the caller may write to the repository under a permission.
func (c *call) refusedWrite(r *Repo, permission string) *gql.Error {
	switch {
	case !c.canWrite(r) || slices.Contains(c.readsOnly, permission):
		return gql.Errorf("FORBIDDEN", "Resource not accessible by integration")
	case r.archived:
		return gql.Errorf("FORBIDDEN", "Repository was archived so is read-only.")
	}
	return nil
}

type commitInput struct {
	Branch          struct{ RepositoryNameWithOwner, BranchName string }
	ExpectedHeadOid string
	Message         struct{ Headline, Body string }
	FileChanges     struct {
		Additions []struct {
			Path     string
			Contents []byte
		}
		Deletions []struct{ Path string }
	}
}

func (c *call) commitOnBranch(input commitInput) gql.Value {
	r, refusal := c.visibleRepo(input.Branch.RepositoryNameWithOwner)
	if refusal == nil {
		refusal = c.refusedWrite(r, "contents")
	}
	if refusal != nil {
		return refusal
	}
	tip := r.branches[input.Branch.BranchName]
	switch {
	case tip == nil:
		return gql.Errorf("NOT_FOUND", "Could not resolve to a branch with the name '%s'.", input.Branch.BranchName)
	case tip.sha != input.ExpectedHeadOid:
		return gql.Errorf("STALE_DATA", "Expected branch to point to %q but it did not.  Pull and try again.", input.ExpectedHeadOid)
	}
	edits := map[string]entry{}
	for _, deletion := range input.FileChanges.Deletions {
		if tip.tree.at(deletion.Path).object == nil {
			return gql.Errorf("UNPROCESSABLE", "A path was requested for deletion which does not exist as of commit oid `%s`", tip.sha)
		}
		edits[deletion.Path] = entry{}
	}
	for _, addition := range input.FileChanges.Additions {
		edits[addition.Path] = entry{mode: fileMode, object: r.git.blob(addition.Contents)}
	}
	if len(edits) != len(input.FileChanges.Additions)+len(input.FileChanges.Deletions) {
		return gql.Errorf("UNPROCESSABLE", "Paths must be unique across additions and deletions")
	}
	made := r.commitTree(r.git.edit(tip.tree, edits), c.account, strings.TrimSpace(input.Message.Headline+"\n\n"+input.Message.Body), tip)
	made.signed = true
	r.move(input.Branch.BranchName, made)
	return gql.Fields("CreateCommitOnBranchPayload", map[string]gql.Value{"commit": r.commitNode(made)})
}

func (c *call) pullByNode(id string) *Pull {
	for _, r := range c.hub.repos {
		if found := find(r.pulls, func(p *Pull) bool { return p.nodeID() == id }); found != nil {
			return found
		}
	}
	return nil
}

func noSuchNode(id string) gql.Value {
	return gql.Errorf("NOT_FOUND", "Could not resolve to a node with the global id of '%s'.", id)
}

type commentInput struct{ ID, SubjectID, Body string }

func (c *call) refusedComment(on *Issue, body string) *gql.Error {
	if !(commentRequest{body}).valid() {
		return gql.Errorf("UNPROCESSABLE", "Body is blank or too long (maximum is 65536 characters)")
	}
	return c.refusedWrite(on.repo, "pull-requests")
}

func (c *call) addComment(input commentInput) gql.Value {
	p := c.pullByNode(input.SubjectID)
	if p == nil {
		return noSuchNode(input.SubjectID)
	}
	if refusal := c.refusedComment(p.Issue, input.Body); refusal != nil {
		return refusal
	}
	p.comment(c.account, c.app, input.Body)
	return gql.Fields("AddCommentPayload", map[string]gql.Value{"subject": p.node()})
}

func (c *call) editComment(input commentInput) gql.Value {
	for _, r := range c.hub.repos {
		if found := find(r.comments, func(m *Comment) bool { return m.nodeID() == input.ID }); found != nil {
			if refusal := c.refusedComment(found.issue, input.Body); refusal != nil {
				return refusal
			}
			found.edit(c.account, input.Body)
			return gql.Fields("UpdateIssueCommentPayload", map[string]gql.Value{"clientMutationId": nil})
		}
	}
	return noSuchNode(input.ID)
}

type enqueueInput struct{ PullRequestID, ExpectedHeadOid string }

func (c *call) enqueuePull(input enqueueInput) gql.Value {
	p := c.pullByNode(input.PullRequestID)
	if p == nil {
		return noSuchNode(input.PullRequestID)
	}
	if refusal := c.refusedWrite(p.repo, "contents"); refusal != nil {
		return refusal
	}
	if why := p.whyNotQueued(input.ExpectedHeadOid); why != "" {
		return gql.Errorf("UNPROCESSABLE", "%s", why)
	}
	p.enqueue(c.account)
	entry := gql.Fields("MergeQueueEntry", map[string]gql.Value{"position": gql.Scalar(len(p.repo.queues[p.baseBranch]))})
	return gql.Fields("EnqueuePullRequestPayload", map[string]gql.Value{"mergeQueueEntry": entry})
}

func (p *Pull) whyNotQueued(head string) string {
	_, clean := p.mergeEdits()
	switch {
	case !p.repo.hasQueue(p.baseBranch):
		return "Merge queues are not enabled for this branch"
	case head != "" && head != p.head.sha:
		return "Head branch was modified. Review and try again."
	case p.isQueued():
		return "Pull request is already in the queue"
	case !p.isOpen() || p.draft || !clean:
		return "Pull request is not mergeable"
	case p.unmetCheck() != "":
		return "Pull request Required status check \"" + p.unmetCheck() + "\" is expected."
	case spend(&p.repo.quirks.racingMerges):
		return "Pull request mergeability check has not yet completed"
	}
	return ""
}
