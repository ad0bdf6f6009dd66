package hook

import (
	"github.com/wiggum/wiggum/internal/hook/event"
)

// Answer is an objection in one agent's own shape. Only that agent's keys are set, since Codex lets
// a call run when the answer has a key that it does not know.
type Answer struct {
	Claude *claudeDenial `json:"hookSpecificOutput,omitempty"`

	Decision string `json:"decision,omitempty"`
	Reason   string `json:"reason,omitempty"`

	CursorPermission   string `json:"permission,omitempty"`
	CursorUserMessage  string `json:"user_message,omitempty"`
	CursorAgentMessage string `json:"agent_message,omitempty"`
	CursorFollowUp     string `json:"followup_message,omitempty"`

	CopilotDecision string `json:"permissionDecision,omitempty"`
	CopilotReason   string `json:"permissionDecisionReason,omitempty"`
}

type claudeDenial struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

func deny(d event.Dialect, reason string) *Answer {
	switch d {
	case event.Cursor:
		return &Answer{CursorPermission: "deny", CursorUserMessage: reason, CursorAgentMessage: reason}
	case event.Gemini:
		return &Answer{Decision: "deny", Reason: reason}
	case event.Copilot:
		return &Answer{CopilotDecision: "deny", CopilotReason: reason}
	}
	return &Answer{Claude: &claudeDenial{Event: "PreToolUse", Decision: "deny", Reason: reason}}
}

func sendBack(d event.Dialect, reason string) *Answer {
	switch d {
	case event.Cursor:
		return &Answer{CursorFollowUp: reason}
	case event.Gemini:
		return &Answer{Decision: "deny", Reason: reason}
	}
	return &Answer{Decision: "block", Reason: reason}
}
