package lanes

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const (
	rule   = "────────\n"
	footer = "  ⏵⏵ bypass permissions on (shift+tab to cycle)"
	idle   = rule + "❯\u00a0\x1b[2mTry \"fix the tests\"\x1b[0m\n" + rule + footer + "\n\n"
	busy   = rule + "❯\u00a0and then the docs\n" + rule + footer + " · esc to interrupt\n"
	codex  = "  gpt-5 high · ~/shop\n"
)

func classifier(t testing.TB) Classifier {
	profiles, err := Profiles("")
	if err != nil {
		t.Fatal(err)
	}
	return Classifier{Profiles: profiles, Services: []string{"inbox.sh"}}
}

func TestScreens(t *testing.T) {
	c := classifier(t)
	box := func(text string) string { return rule + "❯\u00a0" + text + "\n" + rule + footer }
	for name, row := range map[string]struct {
		command, screen string
		want            State
	}{
		"a dim suggestion":           {"claude", idle, Free},
		"a bare prompt":              {"claude.exe", "❯ \n", Free},
		"the marker further up":      {"claude", "grep 'esc to interrupt'\n" + idle, Free},
		"typing ahead":               {"claude", busy, Busy},
		"a background shell":         {"claude", footer + " · ↓ to manage", Busy},
		"a subagent":                 {"claude", idle + "◯ Explore 2m · ↓ 243.4k tokens", Busy},
		"typed text":                 {"claude", box("fix it"), Unsent},
		"text on the second row":     {"claude", box("\n  fix it"), Unsent},
		"a colour with a 2 in it":    {"claude", box("\x1b[38;2;2;2;2;48;5;2mfix it"), Unsent},
		"text after dim ends":        {"claude", box("\x1b[2mTry\x1b[22m it"), Unsent},
		"dim across rows":            {"claude", box("\x1b[1;2mTry\nthis\x1b[m"), Free},
		"an echoed prompt":           {"claude", "❯ fix it\n" + rule + footer, Free},
		"a box with no end":          {"claude", "❯\u00a0fix it\n" + footer, Free},
		"a menu":                     {"claude", "❯ 1. Yes\n  2. No\nEnter to select · Esc to cancel", MenuBlocked},
		"an option last":             {"claude", "Trust this folder?\n❯ 1. Yes", MenuBlocked},
		"a question":                 {"claude", "Type the name · Esc to cancel", TextBlocked},
		"a question under an option": {"claude", "❯ 1. Yes\nType the name · Esc to cancel", MenuBlocked},
		"another permission mode":    {"claude", "⏵⏵ accept edits on", Unknown},
		"nothing yet":                {"claude", "", Unknown},
		"Codex at home":              {"codex", codex, Free},
		"Codex above its footer":     {"codex", "• Working (5s • esc to interrupt)\n\n› Ask\n\n" + codex, Busy},
		"a usage limit":              {"codex", "You've hit your usage limit.\n› Ask\n" + codex, MenuBlocked},
		"Codex asks for trust":       {"codex", "› 1. Yes\nPress enter to continue", MenuBlocked},
		"Copilot at rest":            {"node", "← open sidebar", Free},
		"Copilot at work":            {"node", "← open sidebar · esc interrupt", Busy},
		"another program":            {"vim", idle, Unknown},
	} {
		if got := c.Classify(Pane{Command: row.command, Screen: row.screen}, nil, time.Time{}); got != row.want {
			t.Errorf("%s: got %s, want %s", name, got, row.want)
		}
	}
}

// chain returns processes of which each starts the next, the first an hour ago. Each is written as
// its arguments; "late" marks one that started long after, and "stopped" one in the background.
func chain(commands ...string) (table []Process) {
	for i, command := range commands {
		p := Process{PID: i + 1, Parent: i, Age: time.Hour - time.Duration(i)*time.Second, Args: strings.Fields(command)}
		if p.Foreground = !strings.HasSuffix(command, "stopped"); strings.HasSuffix(command, "late") {
			p.Age = 10 * time.Minute
		}
		table = append(table, p)
	}
	return table
}

func TestPanes(t *testing.T) {
	c, now := classifier(t), time.Unix(1e9, 0)
	for name, row := range map[string]struct {
		pane  Pane
		table []Process
		quiet time.Duration
		want  State
	}{
		"the supervisor first":       {Pane{IsSupervisor: true, Exited: true}, nil, 0, Supervisor},
		"a pane that remains":        {Pane{Command: "claude", Screen: idle, Exited: true, InMode: true}, nil, 0, Dead},
		"copy mode":                  {Pane{Command: "claude", Screen: idle, InMode: true, FolderGone: true}, nil, 0, Scrolled},
		"no folder":                  {Pane{Command: "claude", Screen: idle, FolderGone: true}, nil, 0, Broken},
		"a service":                  {Pane{Command: "bash"}, chain("bash /srv/inbox.sh"), 0, Service},
		"a service that is down":     {Pane{Command: "bash", Name: "inbox.sh"}, chain("-bash"), 0, Service},
		"a shell that ran one":       {Pane{Command: "bash"}, chain("-bash", "bash inbox.sh"), 0, Dead},
		"an old task's name":         {Pane{Command: "zsh", Name: "fix12-rounding"}, chain("-zsh"), 0, Stale},
		"a shell is never busy":      {Pane{Command: "zsh", Name: "lane-2", Screen: busy}, chain("-zsh"), 0, Dead},
		"an agent under a shell":     {Pane{Command: "bash", Screen: idle}, chain("bash -c claude;", "claude"), 0, Free},
		"a suspended agent":          {Pane{Command: "zsh", Screen: "❯ "}, chain("-zsh", "claude stopped"), 0, Dead},
		"Codex under Node":           {Pane{Command: "node", Screen: codex}, chain("-zsh", "node /bin/codex"), 0, Free},
		"not quiet for long":         {Pane{Command: "claude", Screen: busy}, chain("claude"), hungAfter - time.Second, Busy},
		"only an MCP server":         {Pane{Command: "claude", Screen: busy}, chain("claude", "wiggum mcp"), hungAfter, Hung},
		"started long after":         {Pane{Command: "claude", Screen: busy}, chain("-zsh", "claude late"), hungAfter, Hung},
		"waiting for its tests":      {Pane{Command: "claude", Screen: busy}, chain("claude", "go test late"), time.Hour, Busy},
		"free however quiet":         {Pane{Command: "claude", Screen: idle}, chain("claude"), time.Hour, Free},
		"unknown for twenty minutes": {Pane{Command: "gemini"}, chain("gemini"), neverBusyAfter, NeverBusy},
	} {
		row.pane.PID, row.pane.LastOutput = 1, now.Add(-row.quiet)
		if got := c.Classify(row.pane, row.table, now); got != row.want {
			t.Errorf("%s: got %s, want %s", name, got, row.want)
		}
	}
}

func TestAFilesProfilesComeFirst(t *testing.T) {
	for text, fault := range map[string]string{
		"\uFEFF- commands: [claude]\r\n  ready: accept edits on\r\n": "",
		"- commands: [claude]\n  redy: x":                            "line 2: field redy",
		"- commands: [claude]\n  ready: (":                           "line 2: error parsing",
		"- commands: [claude]\n  ready: [a]":                         "line 2: a marker must be",
		"- name: claude":                                             "profile 1 has no commands",
	} {
		file := filepath.Join(t.TempDir(), "profiles.yml")
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		profiles, err := Profiles(file)
		state := Classifier{Profiles: profiles}.Classify(Pane{Command: "claude", Screen: "accept edits on"}, nil, time.Time{})
		if fault == "" && state != Free || fault != "" && (err == nil || !strings.Contains(err.Error(), fault)) {
			t.Errorf("%q: got %s and error %v", text, state, err)
		}
	}
}

func FuzzScreen(f *testing.F) {
	f.Add(idle)
	f.Add("\x1b[38m\x1b]8;;x\x1b\\")
	c := classifier(f)
	f.Fuzz(func(t *testing.T, screen string) {
		if got := c.Classify(Pane{Command: "claude", Screen: screen + "\x07\nesc to interrupt"}, nil, time.Time{}); got != Busy {
			t.Errorf("got %s", got)
		}
	})
}
