package supervisor

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// ThisJob returns the workflow job that the process runs in, if it runs in one of that repository.
func ThisJob(repo string) (state.Job, error) {
	run, home := os.Getenv("GITHUB_RUN_ID"), os.Getenv("GITHUB_REPOSITORY")
	if run == "" || !strings.EqualFold(home, repo) {
		return state.Job{}, nil
	}
	id, err := strconv.ParseInt(run, 10, 64)
	if err != nil {
		return state.Job{}, fmt.Errorf("GITHUB_RUN_ID is %s, which is not a run's number", rules.Code(run))
	}
	workflow, _, _ := strings.Cut(strings.TrimPrefix(os.Getenv("GITHUB_WORKFLOW_REF"), home+"/"), "@refs/")
	return state.Job{RunID: id, Workflow: workflow, Name: os.Getenv("GITHUB_JOB"), Runner: os.Getenv("RUNNER_NAME")}, nil
}
