// Package lanes tells what the agent in each window of a tmux session is doing. It only reads.
package lanes

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// State is what a lane is doing. Only positive evidence gives Free.
type State string

// The states, in the order in which they are tried.
const (
	Supervisor  State = "supervisor"
	Scrolled    State = "scrolled"
	Broken      State = "broken"
	Service     State = "service"
	Stale       State = "stale"
	Dead        State = "dead"
	MenuBlocked State = "menu-blocked"
	TextBlocked State = "text-blocked"
	Hung        State = "hung"
	Busy        State = "busy"
	Unsent      State = "unsent"
	Free        State = "free"
	NeverBusy   State = "never-busy"
	Unknown     State = "unknown"
)

// NeedsPerson reports whether a lane in this state stays in it until someone acts.
func (s State) NeedsPerson() bool {
	return slices.Contains([]State{Broken, Stale, Dead, MenuBlocked, TextBlocked, Hung, Unsent, NeverBusy}, s)
}

const (
	hungAfter      = 3 * time.Minute
	neverBusyAfter = 20 * time.Minute
	// startUp is how long after an agent its lasting helpers start, such as MCP servers.
	startUp = 30 * time.Second
	// dialogLines is how far from the bottom an option or a banner still counts.
	dialogLines = 6
)

// Pane is the active pane of a window, which is where keys would go.
type Pane struct {
	Window         int
	WindowID, Name string
	Command        string
	PID            int
	IsSupervisor   bool
	InMode, Exited bool
	FolderGone     bool
	LastOutput     time.Time
	// Screen is what is visible, with its colours. The scrollback would hold markers that are long past.
	Screen string
}

// Process is a row of the process table.
type Process struct {
	PID, Parent int
	Age         time.Duration
	Foreground  bool
	Args        []string
}

// Classifier gives panes their states.
type Classifier struct {
	Profiles []Profile
	// Services names the scripts, and their windows, that are no agents.
	Services []string
}

var (
	taskName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z]+\d+-`) })
	enterTo  = sync.OnceValue(func() marker { return marker{regexp.MustCompile(`(?i)enter to \pL`)} })
)

// Classify returns the state of a pane. It depends on its arguments alone.
func (c Classifier) Classify(p Pane, table []Process, now time.Time) State {
	switch {
	case p.IsSupervisor:
		return Supervisor
	case p.Exited && slices.Contains(c.Services, p.Name):
		return Service
	case p.Exited: // tmux still reports the command that it had.
		return Dead
	case p.InMode:
		return Scrolled
	case p.FolderGone:
		return Broken
	}
	tree := family(table, p.PID)
	if isShell(p.Command) && c.isService(p, tree) {
		return Service
	}
	quiet := now.Sub(p.LastOutput)
	profile, agent := c.findAgent(p, tree)
	state := Unknown
	switch {
	case profile != nil:
		state = profile.read(p.Screen)
	case isShell(p.Command) && taskName().MatchString(p.Name):
		return Stale
	case isShell(p.Command):
		return Dead
	}
	switch {
	case state == Busy && quiet >= hungAfter && !waitsOnWork(table, agent):
		return Hung
	case state == Unknown && quiet >= neverBusyAfter:
		return NeverBusy
	}
	return state
}

// read returns the state that a screen shows.
func (p *Profile) read(screen string) State {
	rows := readScreen(screen)
	lines := rows.lines()
	switch {
	case p.Dialog.inLast(1, lines), p.Option.inLast(1, lines), p.Limit.inLast(dialogLines, lines):
		// Text typed into a menu moves its selection, so whatever is in doubt is a menu.
		if !enterTo().inLast(1, lines) && !p.Option.inLast(dialogLines, lines) && p.Question.inLast(1, lines) {
			return TextBlocked
		}
		return MenuBlocked
	case p.Busy.inLast(max(p.BusyLines, 1), lines):
		return Busy
	case rows.holdsInput(p.InputBox):
		return Unsent
	case p.Ready.inLast(1, lines):
		return Free
	}
	return Unknown
}

func isShell(command string) bool {
	return slices.Contains([]string{"bash", "zsh", "sh", "dash", "fish", "login"}, strings.TrimPrefix(command, "-"))
}

// isService looks at the pane's first process only: any lane may once have run a service's script.
func (c Classifier) isService(p Pane, tree []Process) bool {
	return slices.ContainsFunc(c.Services, func(service string) bool {
		return service == p.Name || len(tree) > 0 && slices.ContainsFunc(tree[0].Args, func(arg string) bool { return path.Base(arg) == service })
	})
}

// findAgent returns the profile and process of a pane's agent, which a shell or Node may have started.
func (c Classifier) findAgent(p Pane, tree []Process) (profile *Profile, agent Process) {
	profile = c.claims(p.Command)
	launches := isShell(p.Command) || p.Command == "node"
	for _, process := range tree {
		// A suspended agent is not in the foreground, and its pane is a shell again.
		if own := c.claims(process.program()); own != nil && process.Foreground && process.program() != "node" && (launches || own == profile) {
			return own, process
		}
	}
	if i := slices.IndexFunc(tree, func(process Process) bool { return path.Base(process.Args[0]) == p.Command }); i >= 0 {
		agent = tree[i]
	}
	return profile, agent
}

func (c Classifier) claims(command string) *Profile {
	if i := slices.IndexFunc(c.Profiles, func(p Profile) bool { return slices.Contains(p.Commands, command) }); i >= 0 {
		return &c.Profiles[i]
	}
	return nil
}

// program returns the name of what a process runs: its script's, if it is a shell or Node.
func (p Process) program() string {
	name := path.Base(p.Args[0])
	if (isShell(name) || name == "node") && len(p.Args) > 1 {
		return path.Base(p.Args[1])
	}
	return name
}

// family returns a process and then its descendants, the nearest first.
func family(table []Process, pid int) (tree []Process) {
	children := map[int][]Process{}
	for _, p := range table {
		if p.PID == pid {
			tree = append(tree, p)
		} else {
			children[p.Parent] = append(children[p.Parent], p)
		}
	}
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].PID]...)
	}
	return tree
}

// waitsOnWork reports whether an agent has started something since its start-up that still runs, such as its tests.
func waitsOnWork(table []Process, agent Process) bool {
	return slices.ContainsFunc(family(table, agent.PID), func(p Process) bool { return agent.Age-p.Age > startUp })
}
