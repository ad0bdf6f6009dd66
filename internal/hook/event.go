package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// dialect is the shape of answer that an agent reads. Codex reads Claude Code's.
type dialect int

const (
	claude dialect = iota
	cursor
	gemini
	copilot
)

// moment is when an event happens.
type moment int

const (
	otherMoment moment = iota
	beforeTool
	endOfTurn
)

// event holds the keys that matter of all five agents' events.
type event struct {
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

// parseEvent reads an event. With an error it still returns the keys that it could read.
func parseEvent(data []byte) (e event, err error) {
	err = json.Unmarshal(data, &e)
	switch named := cmp.Or(e.Name, e.Tool, e.CopilotTool, e.CopilotSession, e.CopilotStop) != "" || e.Input != nil; {
	case named && e.moment() == otherMoment:
		return e, nil // Its keys may mean anything.
	case err != nil:
		return e, fmt.Errorf("the input is no hook event in JSON: %w", err)
	case !named:
		return e, errors.New("the input is no hook event: it has no hook_event_name, tool_input or sessionId")
	}
	return e, nil
}

// dialect goes by the event, since Cursor and Copilot also run the hooks in Claude Code's settings.
func (e event) dialect() dialect {
	switch {
	case e.CursorVersion != "", e.Name == "beforeShellExecution":
		return cursor
	case e.Name == "BeforeTool", e.Name == "AfterAgent":
		return gemini
	case e.CopilotTool != "", e.CopilotSession != "":
		return copilot
	}
	return claude
}

func (e event) moment() moment {
	switch strings.ToLower(e.Name) {
	case "pretooluse", "beforetool", "beforeshellexecution":
		return beforeTool
	case "stop", "afteragent", "agentstop":
		return endOfTurn
	case "":
		if e.CopilotStop != "" && e.CopilotSubagent == "" {
			return endOfTurn
		}
		if (e.Tool != "" || e.CopilotTool != "" || e.Input != nil) && e.CopilotResult == nil && e.CopilotError == nil {
			return beforeTool
		}
	}
	return otherMoment
}

// finished reports whether the agent ended its turn as done, and was neither stopped nor is waiting.
func (e event) finished() bool {
	return (e.CursorStatus == "" || e.CursorStatus == "completed") && len(e.BackgroundTasks)+len(e.Timers) == 0
}

func (e event) session() string { return cmp.Or(e.CursorSession, e.Session, e.CopilotSession) }

// folder returns where the agent works, or "" if the event does not say.
func (e event) folder() string {
	if e.Dir == "" && len(e.WorkspaceRoots) > 0 {
		return e.WorkspaceRoots[0]
	}
	return e.Dir
}

// toolCall holds the keys that matter of the agents' shell and file tools.
type toolCall struct {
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

	edit
	Edits      []edit `json:"edits"`
	CopilotOld string `json:"old_str"`
	CopilotNew string `json:"new_str"`
	GeminiAll  bool   `json:"allow_multiple"`
}

func (e event) tool() string { return strings.ToLower(cmp.Or(e.Tool, e.CopilotTool)) }

func (e event) runsShell() bool {
	switch e.tool() {
	case "", "bash", "shell", "powershell", "run_shell_command":
		return true
	}
	return false
}

func (e event) writesFiles() bool {
	switch e.tool() {
	case "write", "edit", "multiedit", "strreplace", "write_file", "replace", "create", "str_replace_editor", "apply_patch", "applypatch":
		return true
	}
	return false
}

// call returns what the tool is about to do. Of a tool that is unknown, only a plain command is read.
func (e event) call() (call toolCall, err error) {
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
	case isPatch(text):
		call.Patch = text
	default: // Copilot sends a string that holds JSON.
		err = json.Unmarshal([]byte(text), &call)
	}
	switch {
	case e.runsShell() && (err != nil || call.Command == nil):
		return call, errors.New("the event's command is missing or no string")
	case e.writesFiles() && err != nil:
		return call, fmt.Errorf("the event does not say what would be written: %w", err)
	}
	return call, nil
}

// within returns a path that may be relative to a folder, or that folder for none.
func within(dir, path string) string {
	// An event may come from Windows while wiggum runs under WSL, and the reverse.
	if filepath.IsAbs(path) || strings.HasPrefix(path, "/") || len(path) > 1 && path[1] == ':' {
		return path
	}
	return filepath.Join(dir, path)
}
