package github_test

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/sandbox"
)

func TestALogThatStorageLostIsNotFound(t *testing.T) {
	s := newScene(t)
	run := s.propose().Run(sandbox.Job{Name: "test", Conclusion: "failure", LogLost: true})
	job := must(s.repo.Jobs(t.Context(), run.ID))[0]
	s.hub.ResetRequests()
	_, err := s.repo.DownloadLog(t.Context(), job.ID, 100)
	if !github.IsNotFound(err) || len(s.hub.Requests()) != 2 {
		t.Errorf("after %d requests: %v", len(s.hub.Requests()), err)
	}
}

func TestATransferredIssueKeepsTheNumberThatWasAsked(t *testing.T) {
	s := newScene(t)
	s.shop.OpenIssue(sandbox.IssueSpec{Title: "A bystander"})
	s.shop.OpenIssue(sandbox.IssueSpec{Title: "Moved"}).Transfer(s.hub.NewRepo("acme/billing", nil))
	moved := must(s.repo.Issue(t.Context(), 2))
	equal(t, moved.Number, 2)
	equal(t, moved.MovedTo, github.IssueAddress{Repo: "acme/billing", Number: 1})
	equal(t, must(s.repo.Issue(t.Context(), 1)).MovedTo, github.IssueAddress{})
}

func TestACommitNotFoundYetIsNoAbsentFile(t *testing.T) {
	s := newScene(t)
	head := s.shop.Head("main")
	s.shop.LagReads(2)
	if content, err := s.repo.File(t.Context(), head, "cart.py", 1000); len(content) == 0 || err != nil {
		t.Errorf("after a short lag: %q, %v", content, err)
	}
	if _, err := s.repo.File(t.Context(), head, "absent", 100); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("an absent file: %v", err)
	}
	s.shop.LagReads(sandbox.Always)
	if _, err := s.repo.File(t.Context(), head, "cart.py", 1000); err == nil || errors.Is(err, fs.ErrNotExist) || github.IsNotFound(err) {
		t.Errorf("during a long lag: %v", err)
	}
}

func TestAnInstallationsPermissionsAreUnknown(t *testing.T) {
	s := newScene(t)
	s.shop.SetRole("reader", "read")
	equal(t, must(s.as(s.hub.NewApp("judge").Install(s.shop).Token()).repo.Access(t.Context())).Permissions, nil)
	equal(t, must(s.as(s.hub.Token("reader")).repo.Access(t.Context())).Permissions, &github.Permissions{Push: false})
}

func TestAFreePlanIsNotBlamedOnTheToken(t *testing.T) {
	s := newScene(t)
	s.shop.UseFreePlan()
	_, err := s.repo.Protection(t.Context(), "main")
	if said := fmt.Sprint(err); !strings.Contains(said, "Upgrade") || strings.Contains(said, "token") {
		t.Error(said)
	}
	equal(t, github.NeedsPaidPlan(err), true)
	equal(t, must(s.repo.HasMergeQueue(t.Context(), "main")), false)
}

func TestADispatchStartsOneRun(t *testing.T) {
	for name, fault := range map[string]sandbox.Fault{
		"its answer is a fault": {Status: http.StatusBadGateway, Applied: true},
		"its answer is lost":    {Applied: true},
		"it never arrived":      {Status: http.StatusBadGateway},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.shop.RunDispatches()
			s.shop.RunWorkflow("main", sandbox.RunSpec{Event: "workflow_dispatch"})
			s.hub.Advance(time.Minute)
			earlier := must(s.repo.LatestRuns(t.Context(), "main", "workflow_dispatch"))[0]
			fault.Path = "/dispatches"
			s.hub.Inject(fault)
			equal(t, s.repo.Dispatch(t.Context(), earlier.WorkflowID, "main"), nil)
			equal(t, len(s.shop.Dispatches()), 1)
		})
	}
}
