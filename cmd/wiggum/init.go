package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/hook/install"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/setup"
	"github.com/wiggum/wiggum/internal/version"
)

func initCommand() *cobra.Command {
	var (
		options setup.InitOptions
		hooks   []string
		asJSON  bool
	)
	cmd := &cobra.Command{
		Use:   "init",
		Short: "Write a policy and a workflow for this repository",
		Long: "Writes amygdala.yml in observe mode, with this repository's own job names, and the workflow that\n" +
			"runs wiggum. It needs no token, and never overwrites a file: to AGENTS.md and the agents'\nsettings it only adds.",
		Example: "  wiggum init --action acme/wiggum@v1\n  wiggum init --template --agents\n  wiggum init --hooks claude,codex",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			root, inClone := setup.Root(".")
			if !inClone {
				return errors.New("this folder is in no git clone; run `wiggum init` in one, or `git init` first")
			}
			options.Root, options.Repo = root, remoteRepository(cmd.Context())
			if options.Branch, err = setup.DefaultBranch(cmd.Context(), root); err != nil {
				return err
			}
			if options.RunsOn == "" && strings.Contains(os.Getenv("GITHUB_API_URL"), "/api/v3") {
				options.RunsOn = "self-hosted" // Enterprise Server has no other kind.
			}
			chosen, err := install.Choose(root, hooks)
			if err != nil {
				return err
			}
			done, err := setup.Init(options)
			if err == nil && (options.Agents || len(hooks) > 0) {
				var added install.Done
				added, err = install.Into(root, chosen)
				done.Written, done.Kept = append(done.Written, added.Written...), append(done.Kept, added.Kept...)
				done.Notes = append(done.Notes, added.Notes...)
			}
			if err != nil && len(done.Written) == 0 {
				return err
			}
			if asJSON {
				return cmp.Or(err, printJSON(cmd, done))
			}
			printInitialised(cmd.OutOrStdout(), done)
			return err
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Action, "action", version.Action(), "where wiggum's action is, as `OWNER/REPO@REF`")
	flags.StringVar(&options.RunsOn, "runs-on", "", "the `label` of the workflow's runner (default: the cheapest that can run the action)")
	flags.BoolVar(&options.Template, "template", false, "also write a pull request template")
	flags.BoolVar(&options.Agents, "agents", false, "also add a paragraph to AGENTS.md, and hooks to the settings of the agents in use here")
	flags.StringSliceVar(&hooks, "hooks", nil, "add hooks for these `agents`: "+strings.Join(install.Names(), ", "))
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printInitialised(out io.Writer, done setup.Initialised) {
	for _, path := range done.Written {
		fmt.Fprintln(out, "Wrote", path)
	}
	for _, path := range done.Kept {
		fmt.Fprintln(out, "Kept ", render.Plain(path), "as it was")
	}
	for _, note := range done.Notes {
		fmt.Fprintf(out, "\n%s\n", render.Plain(note))
	}
	for _, suggestion := range done.Suggestions {
		fmt.Fprintf(out, "\n%s\n\n  %s\n", suggestion.Why, strings.Join(suggestion.Lines, "\n  "))
	}
	fmt.Fprintln(out, "\nNext:")
	for i, step := range done.Next {
		fmt.Fprintf(out, "  %d. %s\n", i+1, render.Plain(step))
	}
}
