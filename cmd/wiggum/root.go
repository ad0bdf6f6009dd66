package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/version"
)

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "wiggum",
		Short: "Merge coding agents' pull requests without reading the diffs",
		Long: "wiggum holds each pull request to the merge standards, gives one verdict, and\n" +
			"quarantines an agent that keeps failing. It calls no model.\n\n" +
			"Exit status: 0 proceed, 1 the author must act, 2 could not run, 3 wait, 4 needs a person.",
		Example:       "  wiggum demo\n  wiggum check\n  wiggum check --pr acme/shop#12 --wait 10m",
		Version:       version.String(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("wiggum {{.Version}}\n")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see `%s --help`", err, cmd.CommandPath())
	})
	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Judge", inAction(checkCommand()), inAction(mergeCommand()), inAction(replayCommand()), inAction(verdictCommand()))

	group("Work with an agent", loopCommand(), stepCommand(), inAction(nextCommand()), inAction(explainCommand()), mcpCommand())

	group("Inspect", inAction(evidenceCommand()), proveCommand(), inAction(reflexCommand()), hookCommand(), lanesCommand())

	group("Supervise", inAction(tickCommand()), inAction(recordCommand()), askedInAction(statusCommand()), inAction(reportCommand()), inAction(gateCommand()), inAction(briefCommand()))

	group("Override", overrideCommands()...)

	group("Set up", demoCommand(), initCommand(), inAction(validateCommand()), inAction(doctorCommand()), appCommand())

	group("Run", actionCommand(), serveCommand())
	return root
}

// withBuiltins adds the commands that Cobra would add by itself, but with examples.
func withBuiltins(root *cobra.Command) *cobra.Command {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, command := range root.Commands() {
		switch command.Name() {
		case "help":
			command.Example = "  wiggum help check"
		case "completion":
			command.Example = "  source <(wiggum completion bash)"
		}
	}
	return root
}
