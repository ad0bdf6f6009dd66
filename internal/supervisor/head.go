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

func (s *Supervisor) readHead(ctx context.Context, sha string) (head headChecks, err error) {
	err = together(
		func() (err error) { head.runs, err = s.repo.RunsOnCommit(ctx, sha, ""); return err },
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
