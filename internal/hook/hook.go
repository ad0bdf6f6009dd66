// Package hook answers the hook events of Claude Code, Codex, Cursor, Gemini CLI and Copilot.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/guard"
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
	e, err := parseEvent(data)
	err = cmp.Or(h.Misuse, err)
	if e.moment() == endOfTurn {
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
	if err != nil || e.moment() != beforeTool {
		return nil, err
	}
	reason, err := h.objection(ctx, e)
	if reason == "" {
		return nil, err
	}
	return e.dialect().deny(reason), nil
}

// objection says why a tool may not run, or nothing.
func (h Hook) objection(ctx context.Context, e event) (string, error) {
	call, err := e.call()
	switch {
	case err != nil:
		return "", err
	case e.writesFiles():
		root := cloneRoot(e.folder())
		return scanWrites(root, e.folder(), call.writes(), h.policy(root))
	case call.Command != nil:
		return h.scanCommand(ctx, e, call)
	}
	return "", nil
}

func (h Hook) scanCommand(ctx context.Context, e event, call toolCall) (_ string, err error) {
	policy := h.policy(cloneRoot(e.folder())).Reflex
	g, command := h.Guard, *call.Command
	if g.Scanner, err = g.Scanner.WithPacks(slices.Concat(h.Packs)...); err != nil {
		return "", err
	}
	g.Scanner.Dir = within(e.folder(), cmp.Or(call.GeminiDir, call.CursorDir))
	g.Patterns, g.CommandsOnly = policy.Patterns, !h.Phrases || e.dialect() != claude
	if e.tool() == "powershell" {
		command = strings.ReplaceAll(command, `\`, "/") // It is read as shell, where a backslash would escape.
	}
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

// cloneRoot returns the top of the clone that holds a folder, or else that folder.
func cloneRoot(dir string) string {
	root, _ := findClone(dir)
	return root
}

func findClone(dir string) (root string, found bool) {
	start, err := filepath.Abs(dir)
	if err != nil {
		return dir, false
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
