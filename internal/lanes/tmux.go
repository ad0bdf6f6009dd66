package lanes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Session is a tmux session.
type Session struct {
	Name   string
	Socket string // empty for tmux's default
	// Supervisor is the id of the window that hands out the work, such as @3.
	Supervisor string
}

// Lane is a window with its state.
type Lane struct {
	Window      int    `json:"window"`
	WindowID    string `json:"window_id"`
	Name        string `json:"name"`
	Command     string `json:"command"`
	State       State  `json:"state"`
	IdleSeconds int    `json:"idle_seconds"`
}

// Read gives each window of a session its state. It sends no key.
func (s Session) Read(ctx context.Context, c Classifier, now time.Time) ([]Lane, error) {
	panes, err := s.panes(ctx)
	if err != nil {
		return nil, err
	}
	table, err := processes(ctx)
	if err != nil {
		return nil, err
	}
	lanes := []Lane{}
	for _, p := range panes {
		idle := max(now.Sub(p.LastOutput), 0)
		lanes = append(lanes, Lane{p.Window, p.WindowID, p.Name, p.Command, c.Classify(p, table, now), int(idle.Seconds())})
	}
	return lanes, nil
}

// panes returns each window's active pane.
func (s Session) panes(ctx context.Context) ([]Pane, error) {
	rows, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	supervisor, err := s.supervisor(rows)
	if err != nil {
		return nil, err
	}
	var panes []Pane
	for _, row := range slices.DeleteFunc(rows, func(row listed) bool { return !row.active }) {
		if row.Screen, err = s.tmux(ctx, "capture-pane", "-p", "-e", "-t", row.id); err != nil {
			if later, again := s.list(ctx); again == nil && !slices.ContainsFunc(later, func(other listed) bool { return other.id == row.id }) {
				continue // It has closed since.
			}
			return nil, fmt.Errorf("reading window %s: %w", row.WindowID, err)
		}
		row.IsSupervisor = row.WindowID == supervisor || supervisor == "" && row.Window == 1
		panes = append(panes, row.Pane)
	}
	return panes, nil
}

// supervisor returns the id of the window that was named, or else of the caller's own, or "".
func (s Session) supervisor(rows []listed) (string, error) {
	server, _, _ := strings.Cut(os.Getenv("TMUX"), ",")
	for _, row := range rows {
		isOwn := row.id == os.Getenv("TMUX_PANE") && cmp.Or(server, row.socket) == row.socket
		if row.WindowID == s.Supervisor || s.Supervisor == "" && isOwn {
			return row.WindowID, nil
		}
	}
	if s.Supervisor != "" {
		return "", fmt.Errorf("the session has no window %q; name the supervisor by an id such as @3, which `tmux list-windows` shows", s.Supervisor)
	}
	return "", nil
}

// listed is any pane, as tmux lists it.
type listed struct {
	Pane
	id, socket string
	active     bool
}

func (s Session) list(ctx context.Context) (rows []listed, err error) {
	// tmux rewrites control characters, differently by version and locale.
	const separator = "|<wiggum>|"
	names := []string{
		"window_index", "pane_pid", "window_activity", "window_id", "window_name", "pane_current_command",
		"pane_in_mode", "pane_dead", "pane_current_path", "pane_id", "socket_path", "pane_active",
	}
	// Without "=", a session whose name only starts so would do.
	out, err := s.tmux(ctx, "list-panes", "-s", "-t", "="+s.Name+":", "-F", "#{"+strings.Join(names, "}"+separator+"#{")+"}"+separator)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("tmux is not on the PATH; install it")
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the session %q; `tmux list-sessions` shows those that exist: %w", s.Name, err)
	}
	for record := range strings.SplitSeq(strings.TrimSuffix(out, separator+"\n"), separator+"\n") {
		f := strings.Split(record, separator)
		var p Pane
		var activity int64
		if len(f) != len(names) {
			return nil, fmt.Errorf("tmux listed a pane as %q", record)
		}
		if _, err := fmt.Sscan(strings.Join(f[:3], " "), &p.Window, &p.PID, &activity); err != nil {
			return nil, fmt.Errorf("tmux listed a pane as %q: %w", record, err)
		}
		p.LastOutput, p.WindowID, p.Name, p.Command = time.Unix(activity, 0), f[3], f[4], f[5]
		p.InMode, p.Exited, p.FolderGone = f[6] != "0", f[7] == "1", isGone(f[8])
		rows = append(rows, listed{p, f[9], f[10], f[11] == "1"})
	}
	return rows, nil
}

// isGone reports whether a folder is known and does not exist. Linux reports a removed one as "PATH (deleted)".
func isGone(folder string) bool {
	_, err := os.Stat(folder)
	return folder != "" && errors.Is(err, fs.ErrNotExist)
}

func (s Session) tmux(ctx context.Context, args ...string) (string, error) {
	global := []string{"-u"} // With no locale, tmux would replace all that is not ASCII.
	if s.Socket != "" {
		global = append(global, "-S", s.Socket)
	}
	return output(ctx, "tmux", append(global, args...)...)
}

func output(ctx context.Context, program string, args ...string) (string, error) {
	out, err := exec.CommandContext(ctx, program, args...).Output()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s: %s (%w)", program, strings.TrimSpace(string(failed.Stderr)), err)
	}
	return string(out), err
}

func processes(ctx context.Context) (table []Process, err error) {
	out, err := output(ctx, "ps", "-A", "-ww", "-o", "pid=", "-o", "ppid=", "-o", "etime=", "-o", "stat=", "-o", "args=")
	if err != nil {
		return nil, fmt.Errorf("reading the process table, which needs ps: %w", err)
	}
	for line := range strings.Lines(out) {
		f := strings.Fields(line)
		if len(f) < 5 || strings.HasPrefix(f[3], "Z") {
			continue // It has ended, or has no command.
		}
		p := Process{Foreground: strings.Contains(f[3], "+"), Args: f[4:]}
		_, badID := fmt.Sscan(f[0]+" "+f[1], &p.PID, &p.Parent)
		if p.Age, err = parseAge(f[2]); err != nil || badID != nil {
			return nil, fmt.Errorf("ps listed a process as %q: %w", strings.Join(f[:4], " "), cmp.Or(err, badID))
		}
		table = append(table, p)
	}
	return table, nil
}

// parseAge reads [[days-]hours:]minutes:seconds.
func parseAge(text string) (age time.Duration, err error) {
	parts := strings.FieldsFunc(text, func(r rune) bool { return r == '-' || r == ':' })
	slices.Reverse(parts)
	for i, unit := range []time.Duration{time.Second, time.Minute, time.Hour, 24 * time.Hour}[:min(len(parts), 4)] {
		n, err := strconv.Atoi(parts[i])
		if err != nil {
			return 0, err
		}
		age += time.Duration(n) * unit
	}
	return age, nil
}
