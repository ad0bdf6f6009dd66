package prove

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/wiggum/wiggum/internal/process"
)

// The statuses by which a shell says that it could not start a program.
const (
	shellCannotExecute = 126
	shellNotFound      = 127
)

const committedOnly = "a scratch tree holds only committed files, so let the command install what it needs"

// outcome is how one run of the command ended.
type outcome struct {
	process.Exit
	took  time.Duration
	signs []string // of a broken build, in its output
}

// execute runs the command in a tree, to its end or to a limit that is not zero.
func (p *prover) execute(ctx context.Context, t tree, output io.Writer, limit time.Duration) (outcome, error) {
	dir, err := p.scratch.build(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	var watch buildWatch
	output = io.MultiWriter(&watch, output)
	cmd := exec.Command(p.Command[0], p.Command[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.Env = withoutRepository(cmd.Environ())
	start := time.Now()
	// This ends its children too: a server left by one run would answer for the next.
	exit, err := process.Run(ctx, cmd, limit)
	if errors.Is(err, process.ErrNotStarted) {
		err = fmt.Errorf("the command %w; %s", err, committedOnly)
	}
	return outcome{exit, time.Since(start), watch.end()}, err
}
