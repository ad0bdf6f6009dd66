package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	gh "github.com/google/go-github/v88/github"
)

// Reason is why GitHub would not merge a pull request or update its branch.
type Reason string

// The reasons, by what cures them.
const (
	Passing   Reason = "passing"    // trying again; the base may have moved, so judge first
	HeadMoved Reason = "head moved" // judging the new head
	Conflict  Reason = "conflict"   // the author
	QueueOnly Reason = "queue only" // the merge queue
	Lasting   Reason = "lasting"    // a person: a branch rule, a setting or a permission forbids it
)

// Refused is GitHub's no to a merge or a branch update. An outage or a spent limit is not one.
type Refused struct {
	Reason Reason
	Answer *Error
}

func (e *Refused) Error() string { return e.Answer.Error() }

func (e *Refused) Unwrap() error { return e.Answer }

// refusal gives a refusal its reason, by GitHub's words and the pull request as it was read after it, if it was.
func refusal(err error, after Pull) error {
	said, _ := errors.AsType[*Error](err)
	switch {
	case !HasStatus(err, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusConflict, http.StatusUnprocessableEntity):
		return err
	case said.Status == http.StatusConflict, says(err, "expected head sha", "head branch was modified"):
		return &Refused{HeadMoved, said}
	case says(err, "merge queue"):
		return &Refused{QueueOnly, said}
	case says(err, "merge conflict"), after.HasConflicts():
		return &Refused{Conflict, said}
	case says(err, "base branch was modified", "in progress", "not yet completed"), says(err, "not mergeable") && after.MergeableState == "unknown",
		says(err, `status check "wiggum" is`): // GitHub has yet to take in the green that was just posted.
		return &Refused{Passing, said}
	}
	return &Refused{Lasting, said}
}

// QueueRefusal gives its reason to what a merge queue said on refusing a pull request.
func QueueRefusal(message string) error {
	return refusal(&Error{Method: http.MethodPost, Path: "the merge queue", Status: http.StatusUnprocessableEntity, Message: message}, Pull{})
}

// Merge merges exactly one head commit. A refusal is a *Refused.
func (r *Repo) Merge(ctx context.Context, number int, head, method string) error {
	result, err := answer(r.api().PullRequests.Merge(ctx, r.owner, r.name, number, "", &gh.PullRequestOptions{SHA: head, MergeMethod: method}))
	if err == nil && result.GetMerged() {
		return nil
	}
	// An attempt whose answer was lost may have merged it.
	pull, readErr := r.Pull(ctx, number)
	if readErr == nil && pull.IsMerged() && pull.Head.SHA == head {
		return nil
	}
	if err == nil {
		err = &Error{Method: http.MethodPut, Path: fmt.Sprintf("/repos/%s/pulls/%d/merge", r.FullName(), number), Status: http.StatusMethodNotAllowed, Message: result.GetMessage()}
	}
	return refusal(err, pull)
}

// UpdateBranch asks GitHub to merge the base into exactly one head commit, which it does a moment later.
// A head that has the base already is no error. A refusal is a *Refused.
func (r *Repo) UpdateBranch(ctx context.Context, number int, head string) error {
	_, response, err := r.api().PullRequests.UpdateBranch(ctx, r.owner, r.name, number, &gh.PullRequestBranchUpdateOptions{ExpectedHeadSHA: &head})
	if _, accepted := errors.AsType[*gh.AcceptedError](err); accepted {
		return nil
	}
	if err = explain(response, err); says(err, "no new commits") {
		return nil
	}
	return refusal(err, Pull{})
}

// HasMergeQueue reports whether a ruleset gives the branch a merge queue. REST does not tell of one in
// classic protection: there a merge is refused as QueueOnly.
func (r *Repo) HasMergeQueue(ctx context.Context, branch string) (bool, error) {
	protection, err := r.rulesets(ctx, branch)
	if NeedsPaidPlan(err) || IsNotFound(err) { // An older Enterprise Server has no rulesets either.
		return false, nil
	}
	return slices.Contains(protection.Rules, "merge_queue"), err
}

// Landing returns the commit that brought a merged pull request to the default branch, or "" if none has.
func (r *Repo) Landing(ctx context.Context, pull Pull) (string, error) {
	branch := pull.Base.Repo.DefaultBranch
	landed, err := r.Contains(ctx, branch, pull.MergeCommitSHA)
	switch {
	case err != nil:
		return "", err
	case landed:
		return pull.MergeCommitSHA, nil
	case pull.Base.Ref == branch:
		return "", nil
	}
	// Its base may have been squashed onto the default branch in turn.
	carriers, err := r.PullsWithCommit(ctx, pull.MergeCommitSHA)
	for _, carrier := range carriers {
		if carrier.IsMerged() && carrier.Base.Ref == branch && carrier.Head.Ref == pull.Base.Ref {
			return carrier.MergeCommitSHA, nil
		}
	}
	return "", err
}
