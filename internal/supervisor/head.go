package supervisor

import (
	"context"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// actionsApp is the app that workflow jobs are check runs of.
const actionsApp = "github-actions"

// headChecks is what GitHub shows of CI on one commit, newest first, wiggum's own part included.
type headChecks struct {
	runs      []github.Run
	checkRuns []github.CheckRun
	statuses  []github.Status
}

// readCommit reads CI on any commit.
func (s *Supervisor) readCommit(ctx context.Context, sha string) (headChecks, error) {
	return s.readChecks(ctx, sha, func() ([]github.Run, error) { return s.repo.RunsOnCommit(ctx, sha, "") })
}

// readHead reads CI on a pull request's head, and the runs of its branch, which nearly always
// include the head's. They reach back a day before it, since a failure there may be on the same tree.
func (s *Supervisor) readHead(ctx context.Context, pull github.Pull) (head headChecks, branchRuns []github.Run, err error) {
	event := ""
	if pull.IsFork() { // Its branch may be named like one of ours.
		event = "pull_request"
	}
	head, err = s.readChecks(ctx, pull.Head.SHA, func() ([]github.Run, error) {
		runs, err := s.repo.RunsOnBranch(ctx, pull.Head.Ref, event, pull.CreatedAt.Add(-day))
		branchRuns = keep(runs, func(run github.Run) bool { return run.HeadRepo.FullName == pull.Head.Repo.FullName })
		return keep(runs, func(run github.Run) bool { return run.HeadSHA == pull.Head.SHA }), err
	})
	stray := func(c github.CheckRun) bool {
		return c.App.Slug == actionsApp && !slices.ContainsFunc(head.runs, func(run github.Run) bool { return run.SuiteID == c.Suite.ID })
	}
	if err == nil && (pull.IsFork() || slices.ContainsFunc(head.checkRuns, stray)) {
		head.runs, err = s.repo.RunsOnCommit(ctx, pull.Head.SHA, "")
	}
	return head, branchRuns, err
}

func (s *Supervisor) readChecks(ctx context.Context, sha string, runs func() ([]github.Run, error)) (head headChecks, err error) {
	err = together(
		func() (err error) { head.runs, err = runs(); return err },
		func() (err error) { head.checkRuns, err = s.repo.CheckRuns(ctx, sha, ""); return err },
		func() (err error) { head.statuses, err = s.repo.Statuses(ctx, sha); return err },
	)
	return head, err
}

// checkRunsDigest changes when a check run does, other than one of wiggum's.
func (h headChecks) checkRunsDigest(own []Job) string {
	var parts []string
	for _, run := range h.checkRuns {
		if run.Name != checkName && !slices.ContainsFunc(own, func(job Job) bool { return job.Name == run.Name }) {
			parts = append(parts, fmt.Sprint(run.ID, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	slices.Sort(parts)
	return digest(parts...)
}

func (h headChecks) statusesDigest() string {
	var parts []string
	for _, status := range h.statuses {
		if status.Context != checkName {
			parts = append(parts, fmt.Sprint(status.ID))
		}
	}
	return digest(parts...)
}

// digest changes when anything does that a verdict rests on.
func (h headChecks) digest(own ownJobs) string {
	parts := []string{h.checkRunsDigest(own), h.statusesDigest()}
	for _, run := range h.runs {
		if !own.inWorkflow(run.Path) {
			parts = append(parts, fmt.Sprint(run.ID, " ", run.Attempt, " ", conclusionOf(run.Status, run.Conclusion)))
		}
	}
	return digest(parts...)
}

func conclusionOf(status, conclusion string) rules.Conclusion {
	if status != "completed" {
		return rules.Unfinished
	}
	return rules.Conclusion(conclusion)
}

func statusConclusion(state string) rules.Conclusion {
	switch state {
	case "pending":
		return rules.Unfinished
	case "success":
		return rules.Success
	}
	return rules.Failure
}
