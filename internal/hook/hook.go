// Package hook answers the hook events of Claude Code, Codex, Cursor, Gemini CLI and Copilot.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/guard"
	"github.com/wiggum/wiggum/internal/hook/event"
	"github.com/wiggum/wiggum/rules"
)

// Hook answers events.
type Hook struct {
	Guard guard.Guard
	Packs []string // beside the policy's
	// Phrases makes a manipulative phrase count in a command that Claude Code is about to run.
	Phrases bool
	// Misuse is what is wrong with the command line. It is an error, except at the end of a turn.
	Misuse error
	// Remote reads the policy that another extends, at the end of a turn.
	Remote config.Remote
	// Warn is told of a fault that must not hold the agent.
	Warn func(error)
}

// Answer reads one event. It returns nil when it has no objection, which leaves the decision to the
// agent's own permissions.
func (h Hook) Answer(ctx context.Context, input io.Reader) (*Answer, error) {
	data, err := guard.Read(input)
	if err != nil {
		return nil, cmp.Or(h.Misuse, err)
	}
	e, err := event.Parse(data)
	err = cmp.Or(h.Misuse, err)
	if e.Moment() == event.EndOfTurn {
		var answer *Answer
		if err == nil {
			answer, err = h.endTurn(ctx, e)
		}
		// Three agents take exit status 2 for an order to keep working.
		if err != nil {
			h.Warn(fmt.Errorf("this turn's work was not judged: %w", err))
		}
		return answer, nil
	}
	if err != nil || e.Moment() != event.BeforeTool {
		return nil, err
	}
	reason, err := h.objection(ctx, e)
	if reason == "" {
		return nil, err
	}
	return deny(e.Dialect(), reason), nil
}

// objection says why a tool may not run, or nothing.
func (h Hook) objection(ctx context.Context, e event.Event) (string, error) {
	call, err := e.Call()
	switch {
	case err != nil:
		return "", err
	case e.WritesFiles():
		root, _ := e.Clone()
		return scanWrites(root, e.Folder(), writesOf(call), h.policy(root))
	case call.Command != nil:
		return h.scanCommand(ctx, e, call)
	}
	return "", nil
}

func (h Hook) scanCommand(ctx context.Context, e event.Event, call event.Call) (_ string, err error) {
	root, _ := e.Clone()
	policy, g := h.policy(root).Reflex, h.Guard
	if g.Scanner, err = g.Scanner.WithPacks(slices.Concat(h.Packs, policy.Packs)...); err != nil {
		return "", err
	}
	var command string
	command, g.Scanner.Dir = e.Script(call)
	g.Patterns, g.CommandsOnly = policy.Patterns, !h.Phrases || e.Dialect() != event.Claude
	v, err := g.Judge(ctx, command)
	if !v.Veto {
		return "", err
	}
	if err != nil {
		h.Warn(err)
	}
	return fmt.Sprintf("wiggum vetoed this command (%s): line %d holds %s. %s",
		v.Hit.Category, v.Hit.Line, v.Hit.Summary, cmp.Or(v.Hit.Instead, "Do the task another way, or ask a person.")), nil
}

// policy reads the working tree's policy, since to start git or to ask GitHub would take longer than all the rest.
// Of a broken one it returns what could be read: to deny everything would also deny its repair.
func (h Hook) policy(root string) rules.Options {
	loaded, err := config.LoadDir(root, nil)
	if err != nil {
		h.Warn(fmt.Errorf("the policy applies only as far as it could be read: %w", err))
	}
	return loaded.Policy.Rules
}
