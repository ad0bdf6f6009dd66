package probe

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/wiggum/wiggum/rules"
)

var errNotStarted = errors.New("the shell could not be started")

// run runs a shell command. Its error ends with the last line of the output, which usually says why.
func run(ctx context.Context, command, dir string) error {
	var output tail
	cmd := shell(ctx, command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, &output, &output
	cmd.WaitDelay = time.Second // A process left in the background may keep the output open.
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("%w: %w", errNotStarted, err)
	}
	err := cmd.Wait()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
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
