//go:build unix

package lanes

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// server is a real tmux on a private socket, where a link to cat stands in for claude.
type server struct {
	Session
	t   *testing.T
	dir string
}

func startServer(t *testing.T) server {
	dir, err := os.MkdirTemp("", "lanes") // A socket's path must be short.
	if err != nil {
		t.Fatal(err)
	}
	s := server{Session{Name: "lab", Socket: filepath.Join(dir, "socket")}, t, dir}
	t.Setenv("LC_ALL", "C")
	t.Setenv("TMUX", "")
	t.Setenv("TMUX_PANE", "")
	t.Setenv("SHELL", "/bin/sh")
	cat, err := exec.LookPath("cat")
	if err != nil || os.Symlink(cat, filepath.Join(dir, "claude")) != nil {
		t.Fatal("cannot make a stand-in: ", err)
	}
	s.do("-f", os.DevNull, "new-session", "-d", "-s", s.Name, "-n", "shell", "exec sh")
	t.Cleanup(func() {
		if out, err := exec.Command("tmux", "-S", s.Socket, "kill-server").CombinedOutput(); err != nil || os.RemoveAll(dir) != nil {
			t.Errorf("cleaning up: %v: %s", err, out)
		}
	})
	return s
}

func (s server) do(args ...string) string {
	out, err := s.tmux(s.t.Context(), args...)
	if err != nil {
		s.t.Fatal(err)
	}
	return strings.TrimSpace(out)
}

// window opens one that runs a command, in which %s is an agent that shows a screen. It returns its pane.
func (s server) window(name, screen, command string) string {
	folder := filepath.Join(s.dir, name)
	if err := os.Mkdir(folder, 0o700); err != nil || os.WriteFile(folder+".screen", []byte(screen), 0o600) != nil {
		s.t.Fatal("cannot write a screen: ", err)
	}
	agent := fmt.Sprintf("%s/claude '%s.screen' -", s.dir, folder)
	return s.do("new-window", "-d", "-P", "-F", "#{pane_id}", "-n", name, "-c", folder, strings.ReplaceAll(command, "%s", agent))
}

// await waits until the windows, which start and draw in their own time, have these states.
func (s server) await(after time.Duration, want map[string]State) {
	s.t.Helper()
	for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		lanes, err := s.Read(s.t.Context(), classifier(s.t), time.Now().Add(after))
		got := map[string]State{}
		for _, lane := range lanes {
			if want[lane.Name] != "" {
				got[lane.Name] = lane.State
			}
		}
		if maps.Equal(got, want) {
			return
		}
		if err != nil || time.Now().After(deadline) {
			s.t.Fatalf("got %v (error %v), want %v", got, err, want)
		}
	}
}

func TestARealTmux(t *testing.T) {
	s := startServer(t)
	s.do("set-option", "-g", "remain-on-exit", "on")
	s.window("first", idle, "exec %s")
	own := s.window("frei für dich", idle, "exec %s")
	s.window("busy", busy, "exec %s")
	s.window("typed", rule+"❯\u00a0\x1b[38;2;2;2;2mfix it\x1b[0m\n"+rule+footer, "exec %s")
	s.window("wrapped", idle, "%s; exit")
	s.window("ended", idle, "exit")
	s.do("copy-mode", "-t", s.window("scrolled", idle, "exec %s"))
	s.do("split-window", "-t", s.window("split", idle, "exec %s"), "exec sh")
	s.window("moved", idle, "rmdir \"$PWD\"; exec %s")
	s.await(0, map[string]State{
		"shell": Dead, "first": Supervisor, "frei für dich": Free, "busy": Busy, "typed": Unsent, "wrapped": Free,
		"ended": Dead, "scrolled": Scrolled, "split": Dead, "moved": Broken,
	})
	s.await(time.Hour, map[string]State{"busy": Hung})

	t.Setenv("TMUX_PANE", own)
	s.await(0, map[string]State{"first": Free, "frei für dich": Supervisor})
	t.Setenv("TMUX", "/another/server,1,0")
	s.await(0, map[string]State{"first": Supervisor, "frei für dich": Free})
	s.Supervisor = "@0"
	s.await(0, map[string]State{"shell": Supervisor, "first": Free})

	for fault, session := range map[string]Session{
		`the session "la"`:    {Name: "la", Socket: s.Socket},
		`the session "lab"`:   {Name: "lab", Socket: s.Socket + "-absent"},
		`has no window "@99"`: {Name: "lab", Socket: s.Socket, Supervisor: "@99"},
	} {
		if _, err := session.Read(t.Context(), Classifier{}, time.Now()); err == nil || !strings.Contains(err.Error(), fault) {
			t.Errorf("got %v, want %s", err, fault)
		}
	}
}

func TestAges(t *testing.T) {
	for text, want := range map[string]time.Duration{"01:02": 62 * time.Second, "2-03:00:01": 51*time.Hour + time.Second} {
		if got, err := parseAge(text); got != want || err != nil {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}
