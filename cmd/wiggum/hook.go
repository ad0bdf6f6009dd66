package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/wiggum/wiggum/internal/hook"
	"github.com/wiggum/wiggum/internal/hook/early"
)

func hookCommand() *cobra.Command {
	var h hook.Hook
	cmd := &cobra.Command{
		Use:   "hook",
		Short: "Answer a coding agent's hook event",
		Long: "Reads one event of Claude Code, Codex, Cursor, Gemini CLI or Copilot on standard input. It vetoes a\n" +
			"dangerous command or script, and at the end of a turn sends the agent back to cure its findings.\n" +
			"With no objection it prints nothing. `wiggum init --agents` installs it.\n\n" +
			"Exit status: 0 answered, 2 the event could not be read.",
		Example: "  wiggum hook < event.json\n  wiggum hook --pack work,history < event.json",
		Args:    cobra.ArbitraryArgs, // They are refused once the event is known.
		RunE: func(cmd *cobra.Command, args []string) error {
			h.Misuse = cobra.NoArgs(cmd, args)
			return answerHook(cmd, early.Replay(cmd.InOrStdin()), h)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		h.Misuse = cmd.Parent().FlagErrorFunc()(cmd, err)
		return answerHook(cmd, early.Replay(cmd.InOrStdin()), h)
	})
	packFlag(cmd, &h.Packs)
	return cmd
}

func answerHook(cmd *cobra.Command, input io.Reader, h hook.Hook) error {
	if input == io.Reader(os.Stdin) && term.IsTerminal(int(os.Stdin.Fd())) {
		return cmp.Or(h.Misuse, errors.New("an agent runs this with an event on standard input; `wiggum init --agents` sets that up"))
	}
	h.Remote = remotePolicies(cmd.Context())
	h.Warn = func(err error) { fmt.Fprintln(cmd.ErrOrStderr(), "wiggum:", err) }
	answer, err := h.Answer(cmd.Context(), input)
	if answer == nil {
		return err
	}
	return printJSON(cmd, answer)
}
