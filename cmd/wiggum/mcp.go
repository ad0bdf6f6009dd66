package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/loop"
	"github.com/wiggum/wiggum/internal/mcp"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/supervisor/local"
)

func mcpCommand() *cobra.Command {
	var f mcpFlags
	cmd := &cobra.Command{
		Use:   "mcp",
		Short: "Serve check, step, next, brief and explain to an agent as MCP tools",
		Long: "Speaks the Model Context Protocol on standard input and output. Its check judges the working tree.\n" +
			"Its step runs the commands of these flags or of the base's policy, and never one from the caller.",
		Example: "  wiggum mcp\n  wiggum mcp --test 'go test -json ./...' --component claude",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			defer outlastSignals(cmd)()
			if err := os.Chdir(f.clone.dir); err != nil {
				return fmt.Errorf("-C: %w", err)
			}
			f.clone.dir = "."
			return mcp.Serve(cmd.Context(), f.commands(cmd))
		},
	}
	f.add(cmd, "each command")
	cmd.Flags().StringVar(&f.options.Component, "component", "", "the `name` that the agent has in the policy")
	cmd.Flags().StringVar(&f.repo, "repo", "", "the repository, as `OWNER/REPO` (default: this clone's)")
	return cmd
}

// mcpFlags are the flags of `wiggum mcp`.
type mcpFlags struct {
	stepFlags
	repo string
}

// commands opens the clone anew for each call, since the server outlives many commits.
func (f *mcpFlags) commands(cmd *cobra.Command) mcp.Commands {
	return mcp.Commands{
		Check: func(ctx context.Context, said mcp.Description) (result health.Result, err error) {
			err = f.clone.openFor(ctx, func(clone local.Clone) (err error) {
				var notes []string
				result, notes, err = clone.Check(ctx, local.Branch{Base: f.options.Base, Worktree: true, Title: said.Title, Body: said.Body}, time.Now())
				printNotes(cmd, notes)
				return err
			})
			return result, err
		},
		Step: func(ctx context.Context) (result loop.Result, err error) {
			ctx, cancel := context.WithCancel(ctx)
			defer cancel()
			defer context.AfterFunc(cmd.Context(), cancel)() // A server that is told to stop would wait for the tests.
			err = f.open(ctx, cmd, func(stepper *loop.Stepper) (err error) {
				result, err = stepper.Step(ctx, false)
				return err
			})
			return result, err
		},
		Next: func(ctx context.Context, lane mcp.Lane) (status.Advice, error) {
			return nextAdvice(ctx, cmp.Or(lane.Repo, f.repo), cmp.Or(lane.Component, f.options.Component))
		},
		Brief: func(_ context.Context, lane mcp.Lane) (string, error) {
			report, err := writeBrief(cmd, f.clone.config, cmp.Or(lane.Repo, f.repo), cmp.Or(lane.Component, f.options.Component))
			return report.Brief, err
		},
	}
}
