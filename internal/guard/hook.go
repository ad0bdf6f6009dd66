package guard

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// Denial is the answer that makes Claude Code refuse a tool call.
type Denial struct {
	Output struct {
		Event    string `json:"hookEventName"`
		Decision string `json:"permissionDecision"`
		Reason   string `json:"permissionDecisionReason"`
	} `json:"hookSpecificOutput"`
}

// Hook scans the command in a PreToolUse event. It returns nil when it has no objection, which
// leaves the decision to the agent's own permissions.
func (g Guard) Hook(ctx context.Context, r io.Reader) (*Denial, error) {
	data, err := readAll(r)
	if err != nil {
		return nil, err
	}
	var event struct {
		Tool  string `json:"tool_name"`
		Input *struct {
			Command json.RawMessage `json:"command"`
		} `json:"tool_input"`
	}
	if err := json.Unmarshal(data, &event); err != nil {
		return nil, fmt.Errorf("the input is no PreToolUse event in JSON: %w", err)
	}
	if event.Input == nil {
		return nil, errors.New("the input has no tool_input; use --hook for PreToolUse events")
	}
	var command *string
	if err := json.Unmarshal(event.Input.Command, &command); err != nil || command == nil {
		if event.Tool == "Bash" || event.Tool == "" {
			return nil, errors.New("the event's tool_input.command is missing or no string")
		}
		return nil, nil // The tool is no shell.
	}
	v, err := g.judge(ctx, *command)
	if err != nil || !v.Veto {
		return nil, err
	}
	var denial Denial
	denial.Output.Event, denial.Output.Decision = "PreToolUse", "deny"
	denial.Output.Reason = fmt.Sprintf("wiggum vetoed this command (%s): line %d holds %s. Do the task another way, or ask a person.",
		v.Hit.Category, v.Hit.Line, v.Hit.Summary)
	return &denial, nil
}
