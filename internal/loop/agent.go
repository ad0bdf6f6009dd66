package loop

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/process"
)

// Turn is what an agent is given for one round.
type Turn struct {
	Input       string
	Iteration   int
	Mode        Mode
	VerdictFile string // empty in the first round
	Output      io.Writer
}

// Agent works for one round. An error ends the loop, and a failed exit does not.
type Agent func(context.Context, Turn) (process.Exit, error)

// Program returns the agent that a command line starts.
func Program(args []string, dir string, limit time.Duration) Agent {
	return func(ctx context.Context, turn Turn) (process.Exit, error) {
		cmd := exec.Command(args[0], args[1:]...)
		cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = dir, strings.NewReader(turn.Input), turn.Output, turn.Output
		// A loop inside another must not hand on the outer one's verdict.
		cmd.Env = slices.DeleteFunc(cmd.Environ(), func(v string) bool { return strings.HasPrefix(v, "WIGGUM_VERDICT=") })
		cmd.Env = append(cmd.Env, "WIGGUM_ITERATION="+strconv.Itoa(turn.Iteration), "WIGGUM_MODE="+string(turn.Mode))
		if turn.VerdictFile != "" {
			cmd.Env = append(cmd.Env, "WIGGUM_VERDICT="+turn.VerdictFile)
		}
		exit, err := process.Run(ctx, cmd, limit)
		if errors.Is(err, process.ErrNotStarted) {
			err = fmt.Errorf("the agent %w; give its program and each argument as a word of its own, after --", err)
		}
		return exit, err
	}
}
