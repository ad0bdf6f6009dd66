// Package agents knows where five coding agents keep their hooks, and reads which of those run wiggum.
package agents

import (
	"path"
	"slices"
	"strings"
)

// Agent is a coding agent, as far as its hooks go.
type Agent struct {
	Name string
	// Settings is the file that takes the hooks.
	Settings string
	// Signs lists the paths that show that a repository is used with it.
	Signs []string
	// Events lists when wiggum should run.
	Events []Event
	// Flat is whether an event lists its hooks, and not groups of them.
	Flat bool
}

// Event is a moment at which an agent runs hooks.
type Event struct {
	Name    string
	Matcher string // the tools that it is for
}

// All returns the agents. AGENTS.md is a sign of none, since all of them read it.
func All() []Agent {
	return []Agent{
		{
			Name: "claude", Settings: ".claude/settings.json", Signs: []string{".claude", "CLAUDE.md"},
			Events: []Event{{"PreToolUse", "Bash|PowerShell|Edit|MultiEdit|Write"}, {Name: "Stop"}},
		},
		{
			Name: "codex", Settings: ".codex/hooks.json", Signs: []string{".codex"},
			Events: []Event{{"PreToolUse", "Bash|apply_patch"}, {Name: "Stop"}},
		},
		{
			Name: "cursor", Settings: ".cursor/hooks.json", Signs: []string{".cursor", ".cursorrules", ".cursorignore"}, Flat: true,
			Events: []Event{{Name: "beforeShellExecution"}, {"preToolUse", "Write"}, {Name: "stop"}},
		},
		{
			Name: "gemini", Settings: ".gemini/settings.json", Signs: []string{".gemini", "GEMINI.md", ".geminiignore"},
			Events: []Event{{"BeforeTool", "run_shell_command|write_file|replace"}, {Name: "AfterAgent"}},
		},
		{
			Name: "copilot", Settings: copilotHooks + "/wiggum.json", Flat: true,
			Signs: []string{
				copilotHooks, ".github/copilot-instructions.md", ".github/instructions", ".github/agents", ".github/workflows/copilot-setup-steps.yml",
			},
			Events: []Event{{"preToolUse", "bash|powershell|create|edit|apply_patch"}, {Name: "agentStop"}},
		},
	}
}

const copilotHooks = ".github/hooks"

// Owner returns the name of the agent that reads hooks from a file, or "".
func Owner(file string) string {
	if !strings.HasSuffix(file, ".json") {
		return ""
	}
	if path.Dir(file) == copilotHooks {
		return "copilot"
	}
	// The agents also read the settings of the folder that they start in.
	file = "/" + strings.Replace(file, "settings.local.json", "settings.json", 1)
	all := All()
	if i := slices.IndexFunc(all, func(a Agent) bool { return strings.HasSuffix(file, "/"+a.Settings) }); i >= 0 {
		return all[i].Name
	}
	return ""
}
