//go:build unix

package process

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestHowAProgramEnded(t *testing.T) {
	for script, want := range map[string]string{"exit 0": "exited 0", "exit 3": "exited 3", "kill -9 $$": "was ended by a signal"} {
		if exit, err := Run(t.Context(), Shell(script), 0); err != nil || exit.String() != want || exit.OK() != (want == "exited 0") {
			t.Errorf("%s: %v, %v", script, exit, err)
		}
	}
	if _, err := Run(t.Context(), exec.Command("no-such-program"), 0); !errors.Is(err, ErrNotStarted) {
		t.Errorf("a missing program gives %v", err)
	}
}

// Each script's children hold a pipe, which closes only when the last of them has ended.
func TestNoChildOutlivesItsProgram(t *testing.T) {
	for name, c := range map[string]struct {
		script    string
		limit     time.Duration
		interrupt bool
		want      string // what is printed after the first line
	}{
		"it exits":                  {script: "sleep 600 & echo ready"},
		"it times out":              {script: "sleep 600 & wait", limit: 50 * time.Millisecond},
		"it is asked first":         {script: "trap 'echo tidied; exit 0' TERM; sleep 600 & echo ready; wait", interrupt: true, want: "tidied\n"},
		"it ignores what is polite": {script: "trap '' TERM; sleep 600 & echo ready; wait", interrupt: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			read, write, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			defer read.Close()
			ctx, interrupt := context.WithCancel(t.Context())
			defer interrupt()
			rest := make(chan string)
			go func() {
				lines := bufio.NewReader(read)
				if _, err := lines.ReadString('\n'); err == nil && c.interrupt {
					interrupt()
				}
				text, _ := io.ReadAll(lines)
				rest <- string(text)
			}()
			cmd := Shell(c.script)
			cmd.Stdout = write
			exit, err := Run(ctx, cmd, c.limit)
			if errors.Is(err, context.Canceled) != c.interrupt || exit.TimedOut != c.limit {
				t.Errorf("got %v, %v", exit, err)
			}
			if err := write.Close(); err != nil {
				t.Fatal(err)
			}
			select {
			case got := <-rest:
				if got != c.want {
					t.Errorf("it printed %q, want %q", got, c.want)
				}
			case <-time.After(time.Minute):
				t.Error("a child is still running")
			}
		})
	}
}
