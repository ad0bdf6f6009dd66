// Package event reads the hook events of five coding agents.
package event

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Dialect is the shape of answer that an agent reads. Codex reads Claude Code's.
type Dialect int

// The dialects.
const (
	Claude Dialect = iota
	Cursor
	Gemini
	Copilot
)

// Moment is when an event happens.
type Moment int

// The moments.
const (
	OtherMoment Moment = iota
	BeforeTool
	EndOfTurn
)

// Event holds the keys that matter of all five agents' events.
type Event struct {
	Name           string   `json:"hook_event_name"`
	Dir            string   `json:"cwd"`
	WorkspaceRoots []string `json:"workspace_roots"`

	Session        string `json:"session_id"`
	CursorSession  string `json:"conversation_id"`
	CopilotSession string `json:"sessionId"`
	CursorVersion  string `json:"cursor_version"`

	Tool          string          `json:"tool_name"`
	Input         json.RawMessage `json:"tool_input"`
	CursorCommand json.RawMessage `json:"command"`
	CopilotTool   string          `json:"toolName"`
	CopilotInput  json.RawMessage `json:"toolArgs"`

	// Copilot names no event. These tell the ones that follow a tool, and a subagent's end.
	CopilotResult   json.RawMessage `json:"toolResult"`
	CopilotError    json.RawMessage `json:"error"`
	CopilotStop     string          `json:"stopReason"`
	CopilotSubagent string          `json:"agentName"`

	CursorStatus    string            `json:"status"`
	BackgroundTasks []json.RawMessage `json:"background_tasks"`
	Timers          []json.RawMessage `json:"session_crons"`
}

// Parse reads an event. With an error it still returns the keys that it could read.
func Parse(data []byte) (e Event, err error) {
	err = json.Unmarshal(data, &e)
	switch named := cmp.Or(e.Name, e.Tool, e.CopilotTool, e.CopilotSession, e.CopilotStop) != "" || e.Input != nil; {
	case named && e.Moment() == OtherMoment:
		return e, nil // Its keys may mean anything.
	case err != nil:
		return e, fmt.Errorf("the input is no hook event in JSON: %w", err)
	case !named:
		return e, errors.New("the input is no hook event: it has no hook_event_name, tool_input or sessionId")
	}
	return e, nil
}

// Dialect goes by the event, since Cursor and Copilot also run the hooks in Claude Code's settings.
func (e Event) Dialect() Dialect {
	switch {
	case e.CursorVersion != "", e.Name == "beforeShellExecution":
		return Cursor
	case e.Name == "BeforeTool", e.Name == "AfterAgent":
		return Gemini
	case e.CopilotTool != "", e.CopilotSession != "":
		return Copilot
	}
	return Claude
}

// Moment says when the event happens.
func (e Event) Moment() Moment {
	switch strings.ToLower(e.Name) {
	case "pretooluse", "beforetool", "beforeshellexecution":
		return BeforeTool
	case "stop", "afteragent", "agentstop":
		return EndOfTurn
	case "":
		if e.CopilotStop != "" && e.CopilotSubagent == "" {
			return EndOfTurn
		}
		if (e.Tool != "" || e.CopilotTool != "" || e.Input != nil) && e.CopilotResult == nil && e.CopilotError == nil {
			return BeforeTool
		}
	}
	return OtherMoment
}

// Finished reports whether the agent ended its turn as done, and was neither stopped nor is waiting.
func (e Event) Finished() bool {
	return (e.CursorStatus == "" || e.CursorStatus == "completed") && len(e.BackgroundTasks)+len(e.Timers) == 0
}

// SessionID names the agent's session.
func (e Event) SessionID() string { return cmp.Or(e.CursorSession, e.Session, e.CopilotSession) }

// Folder returns where the agent works, or "" if the event does not say.
func (e Event) Folder() string {
	if e.Dir == "" && len(e.WorkspaceRoots) > 0 {
		return e.WorkspaceRoots[0]
	}
	return e.Dir
}

// Call holds the keys that matter of the agents' shell and file tools.
type Call struct {
	Command *string `json:"command"`
	Patch   string  `json:"patch"`
	Text    string  `json:"input"`

	GeminiDir string `json:"dir_path"`
	CursorDir string `json:"working_directory"`

	File      string `json:"file_path"`
	OtherFile string `json:"path"`

	Content        string `json:"content"`
	CursorContent  string `json:"contents"`
	CopilotContent string `json:"file_text"`

	Edit
	Edits      []Edit `json:"edits"`
	CopilotOld string `json:"old_str"`
	CopilotNew string `json:"new_str"`
	GeminiAll  bool   `json:"allow_multiple"`
}

func (e Event) tool() string { return strings.ToLower(cmp.Or(e.Tool, e.CopilotTool)) }

func (e Event) runsShell() bool {
	switch e.tool() {
	case "", "bash", "shell", "powershell", "run_shell_command":
		return true
	}
	return false
}

// WritesFiles reports whether the tool is one that writes files.
func (e Event) WritesFiles() bool {
	switch e.tool() {
	case "write", "edit", "multiedit", "strreplace", "write_file", "replace", "create", "str_replace_editor", "apply_patch", "applypatch":
		return true
	}
	return false
}

// Call returns what the tool is about to do. Of a tool that is unknown, only a plain command is read.
func (e Event) Call() (call Call, err error) {
	input := e.Input
	if input == nil {
		input = e.CopilotInput
	}
	var text string
	switch {
	case input == nil && e.CursorCommand != nil:
		err = json.Unmarshal(e.CursorCommand, &call.Command)
	case json.Unmarshal(input, &text) != nil:
		err = json.Unmarshal(input, &call)
	case IsPatch(text):
		call.Patch = text
	default: // Copilot sends a string that holds JSON.
		err = json.Unmarshal([]byte(text), &call)
	}
	switch {
	case e.runsShell() && (err != nil || call.Command == nil):
		return call, errors.New("the event's command is missing or no string")
	case e.WritesFiles() && err != nil:
		return call, fmt.Errorf("the event does not say what would be written: %w", err)
	}
	return call, nil
}

// Within returns a path that may be relative to a folder, or that folder for none.
func Within(dir, path string) string {
	// An event may come from Windows while wiggum runs under WSL, and the reverse.
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") || len(path) > 1 && path[1] == ':' {
		return path
	}
	return filepath.Join(dir, path)
}

// Edit replaces some text, or with no Old adds to the end.
type Edit struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

// IsPatch reports whether a text is in the format of the apply_patch tool.
func IsPatch(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), "*** ") }

// Script returns the command of a call that has one, and the folder that it starts in.
func (e Event) Script(call Call) (command, dir string) {
	if command = *call.Command; e.tool() == "powershell" {
		command = strings.ReplaceAll(command, `\`, "/") // It is read as shell, where a backslash would escape.
	}
	return command, Within(e.Folder(), cmp.Or(call.GeminiDir, call.CursorDir))
}

// Clone returns the top of the clone that the agent works in or, if there is none, its folder.
func (e Event) Clone() (root string, found bool) {
	start, err := filepath.Abs(e.Folder())
	if err != nil {
		return e.Folder(), false
	}
	for root = start; ; root = filepath.Dir(root) {
		if _, err := os.Lstat(filepath.Join(root, ".git")); !errors.Is(err, os.ErrNotExist) {
			return root, true
		}
		if root == filepath.Dir(root) {
			return start, false
		}
	}
}
