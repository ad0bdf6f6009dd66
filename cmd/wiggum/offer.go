package main

import (
	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/offer"
)

const (
	actionAnnotation = "action"
	asStep           = "step"
	asQuestion       = "question"
)

// inAction lets the Action's command input name a command. It is not for one that sets wiggum up,
// serves, or runs a pull request's code.
func inAction(command *cobra.Command) *cobra.Command { return offered(command, asStep) }

// askedInAction is inAction for a question, whose answer does not fail the step.
func askedInAction(command *cobra.Command) *cobra.Command { return offered(command, asQuestion) }

func offered(command *cobra.Command, as string) *cobra.Command {
	if command.Annotations == nil {
		command.Annotations = map[string]string{}
	}
	command.Annotations[actionAnnotation] = as
	return command
}

// offers tells from each such command's flags how it is pointed at a pull request or a repository.
func offers(root *cobra.Command) map[string]offer.Command {
	all := map[string]offer.Command{}
	for _, command := range root.Commands() {
		as := command.Annotations[actionAnnotation]
		if as == "" {
			continue
		}
		own := offer.Command{Asks: as == asQuestion}
		var instead []string
		switch {
		case command.Flag("pr") != nil:
			own.Flag, instead = "--pr", []string{"directory", "base", "head", "worktree"}
		case command.Flag("repo") != nil:
			own.Flag, instead = "--repo", []string{"dir", "org"}
		}
		for _, name := range instead {
			if flag := command.Flag(name); flag != nil {
				if own.Instead = append(own.Instead, "--"+name); flag.Shorthand != "" {
					own.Instead = append(own.Instead, "-"+flag.Shorthand)
				}
			}
		}
		all[command.Name()] = own
	}
	return all
}
