// Package action is wiggum as a step of a GitHub Actions workflow.
package action

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/rules"
)

// CLI runs one wiggum command line, less the program's name, and returns its exit status.
// An error means that the command could not run. Run also asks it which commands there are.
type CLI func(ctx context.Context, args []string, stdout, stderr io.Writer) (status int, err error)

// Run performs the step that the runner's environment describes, and returns its exit status.
// Everything that it has to say, errors included, goes to log. The command input is run by cli.
func Run(ctx context.Context, log io.Writer, cli CLI) int {
	runner := newRunner(log)
	status, err := perform(ctx, runner, cli)
	if err != nil {
		runner.annotate(annotation{severity: severityError, title: "wiggum could not run", message: err.Error()})
		return int(exit.CouldNotRun)
	}
	return int(status)
}

// step is one use of the Action.
type step struct {
	*runner
	repo    string // OWNER/REPO
	token   string
	secrets supervisor.Secrets
	fail    bool // whether the step's status follows the verdict
	// wait is how long it may stay for what starts no workflow when it ends.
	wait time.Duration
}

func perform(ctx context.Context, runner *runner, cli CLI) (exit.Status, error) {
	s := step{runner: runner, repo: os.Getenv("GITHUB_REPOSITORY")}
	if s.repo == "" {
		return 0, errors.New("GITHUB_REPOSITORY is not set: `wiggum action` runs in a workflow; elsewhere, use `wiggum check`")
	}
	s.token = cmp.Or(s.input("token"), os.Getenv("GITHUB_TOKEN"), os.Getenv("GH_TOKEN"))
	s.secrets = supervisor.EnvironmentSecrets()
	s.secrets.NotifyURL, s.secrets.WakeToken = cmp.Or(s.input("notify-url"), s.secrets.NotifyURL), cmp.Or(s.input("wake-token"), s.secrets.WakeToken)
	switch fail := s.input("fail"); strings.ToLower(fail) {
	case "true":
		s.fail = true
	case "false", "":
	default:
		return 0, fmt.Errorf("the fail input is %s; set it to true or false", rules.Code(fail))
	}
	var err error
	if s.wait, err = parseWait(s.input("wait")); err != nil {
		return 0, err
	}

	// A command may bring its first arguments along, as in `command: status claude`.
	words, err := splitWords(s.input("command") + " " + s.input("args"))
	switch {
	case err != nil:
		return 0, fmt.Errorf("the args input %w", err)
	case len(words) == 0:
		return s.handleEvent(ctx)
	case s.input("command") == "":
		return 0, errors.New("the args input is set but the command input is not; name a command, or remove args")
	case !strings.EqualFold(words[0], sweepCommand):
		return s.runCommand(ctx, cli, strings.ToLower(words[0]), words[1:])
	case len(words) > 1:
		return 0, errors.New("the sweep command takes no arguments; remove the args input")
	}
	return s.sweep(ctx)
}
