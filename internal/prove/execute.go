package prove

import (
	"context"
	"fmt"
	"os/exec"
	"time"
)

// The statuses by which a shell says that it could not start a program.
const (
	shellCannotExecute = 126
	shellNotFound      = 127
)

const committedOnly = "a scratch tree holds only committed files, so let the command install what it needs"

// execute runs the command to its end and returns its exit status, which is -1 after a signal.
func execute(ctx context.Context, dir string, request Request) (int, error) {
	cmd := exec.CommandContext(ctx, request.Command[0], request.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, request.Log, request.Log
	cmd.Env = withoutRepository(cmd.Environ())
	cmd.WaitDelay = 2 * time.Second
	endChildren := isolate(cmd)
	if err := cmd.Start(); err != nil {
		return 0, fmt.Errorf("the command cannot start: %w; %s", err, committedOnly)
	}
	// A server left by the first run would answer for the second.
	defer endChildren()
	if err := cmd.Wait(); cmd.ProcessState == nil {
		return 0, err
	}
	return cmd.ProcessState.ExitCode(), ctx.Err()
}
