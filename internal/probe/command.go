package probe

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/process"
	"github.com/wiggum/wiggum/rules"
)

var errNotStarted = errors.New("the shell could not be started")

// run runs a shell command. Its error ends with the last line of the output, which usually says why.
func run(ctx context.Context, command, dir string) error {
	var output tail
	cmd := process.Shell(command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	exit, err := process.Run(ctx, cmd, 0)
	if errors.Is(err, process.ErrNotStarted) {
		return fmt.Errorf("%w: %w", errNotStarted, err)
	}
	if err != nil || exit.OK() {
		return err
	}
	err = errors.New(cmd.ProcessState.String())
	if line := output.lastLine(); line != "" {
		return fmt.Errorf("%w, %s", err, rules.Code(line))
	}
	return err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 4096
	*t = append(*t, data...)
	*t = (*t)[max(0, len(*t)-kept):]
	return len(data), nil
}

func (t *tail) lastLine() string {
	text := strings.TrimSpace(string(*t))
	return text[strings.LastIndexAny(text, "\r\n")+1:]
}
