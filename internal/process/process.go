// Package process runs other people's programs so that none of their children outlives them.
package process

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"
)

// grace is how long a program has to tidy up once asked to end, and to close its output once it has ended.
const grace = 2 * time.Second

// ErrNotStarted marks a program that is missing or cannot be executed.
var ErrNotStarted = errors.New("cannot start")

// Exit is how a program ended.
type Exit struct {
	Status   int           // -1 after a signal
	TimedOut time.Duration // the limit, if it ran past it
}

// OK reports whether the program succeeded.
func (e Exit) OK() bool { return e == Exit{} }

func (e Exit) String() string {
	switch {
	case e.TimedOut > 0:
		return fmt.Sprintf("timed out after %v", e.TimedOut)
	case e.Status < 0:
		return "was ended by a signal"
	}
	return fmt.Sprintf("exited %d", e.Status)
}

// Run runs a command in a process group of its own, and ends that group when the command ends, when it
// runs past a limit that is not zero, or when the context is done. The last of these is an error.
func Run(ctx context.Context, cmd *exec.Cmd, limit time.Duration) (Exit, error) {
	if err := ctx.Err(); err != nil {
		return Exit{}, err
	}
	isolate(cmd)
	cmd.WaitDelay = grace // A child left in the background may keep the output open.
	if err := cmd.Start(); err != nil {
		return Exit{}, fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	var expired <-chan time.Time
	if limit > 0 {
		expired = time.After(limit)
	}
	waited := make(chan error, 1)
	go func() { waited <- cmd.Wait() }()

	var exit Exit
	var err error
	interrupted := false
	select {
	case err = <-waited:
		endLeftovers(cmd.Process.Pid)
	case <-expired:
		exit.TimedOut = limit
		endGroup(cmd.Process.Pid)
		err = <-waited
	case <-ctx.Done():
		interrupted = true
		endGroup(cmd.Process.Pid)
		err = <-waited
	}
	if interrupted {
		return exit, ctx.Err()
	}
	if _, failed := errors.AsType[*exec.ExitError](err); failed || errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	exit.Status = cmd.ProcessState.ExitCode()
	return exit, err
}
