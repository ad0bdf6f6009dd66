package prove

import (
	"context"
	"errors"
	"fmt"
	"os/exec"

	"github.com/wiggum/wiggum/internal/process"
)

// The statuses by which a shell says that it could not start a program.
const (
	shellCannotExecute = 126
	shellNotFound      = 127
)

const committedOnly = "a scratch tree holds only committed files, so let the command install what it needs"

// execute runs the command to its end and returns its exit status, which is -1 after a signal.
func execute(ctx context.Context, dir string, request Request) (int, error) {
	cmd := exec.Command(request.Command[0], request.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, request.Log, request.Log
	cmd.Env = withoutRepository(cmd.Environ())
	// This ends its children too: a server left by the first run would answer for the second.
	exit, err := process.Run(ctx, cmd, 0)
	if errors.Is(err, process.ErrNotStarted) {
		err = fmt.Errorf("the command %w; %s", err, committedOnly)
	}
	return exit.Status, err
}
