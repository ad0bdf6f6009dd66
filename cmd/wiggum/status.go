package main

import (
	"cmp"
	"errors"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/status"
)

func statusCommand() *cobra.Command {
	var flags surveyFlags
	cmd := &cobra.Command{
		Use:   "status [AGENT]",
		Short: "Say what needs you, or whether an agent's output may be used",
		Long: "Prints two lines when nothing needs you, and otherwise what does, each with its one action. Several\n" +
			"repositories are listed worst first. It writes nothing to GitHub.\n\n" +
			"Exit status: 0, or 2 if something could not be read. With an agent: 0 its output may be used,\n" +
			"3 requalifying, 4 suspended or paused, 2 unknown.",
		Example: "  wiggum status --repo acme/shop\n  wiggum status --org acme --html morning.html\n  wiggum status summariser --dir state && ./publish",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) > 0 && (flags.several() || flags.html != ""):
				return errors.New("an agent's status is that of one repository, and has no page; leave out the agent, or --org, --html and every --repo but one")
			case flags.several() && flags.dir != "":
				return errors.New("the state has one home; give --dir or repositories, not both")
			case flags.several():
				return printRepositories(cmd, &flags)
			}
			home, err := flags.open(cmd)
			switch {
			case err != nil:
				return err
			case len(args) == 0 && home.supervisor != nil:
				return printRepositories(cmd, &flags)
			}
			return printBreakers(cmd, &flags, home, args)
		},
	}
	flags.addFolder(cmd)
	flags.add(cmd)
	return cmd
}

func printRepositories(cmd *cobra.Command, flags *surveyFlags) error {
	survey := status.Survey{Status: true}
	if flags.html != "" {
		survey.Days = reportDays
	}
	all, err := flags.survey(cmd, &survey)
	if err != nil {
		return err
	}
	several := status.OfSeveral(all)
	if flags.several() {
		err = printState(cmd, flags.stateFlags, several)
	} else {
		err = printState(cmd, flags.stateFlags, all[0].Report)
	}
	return cmp.Or(err, flags.savePage(survey, all), several.Err())
}

// printBreakers reports on one component or, with none named, on all of a folder's.
func printBreakers(cmd *cobra.Command, flags *surveyFlags, home stateHome, named []string) error {
	policy, err := home.policy(cmd)
	if err != nil {
		return err
	}
	book, err := home.store.View(cmd.Context())
	if err != nil {
		return err
	}
	state, err := book.Amygdala(cmd.Context())
	if err != nil {
		return err
	}
	if len(named) == 0 {
		history, err := status.History(cmd.Context(), book)
		if err != nil {
			return err
		}
		folder := status.Surveyed{Report: status.OfState(policy, state, history), History: history}
		survey := status.Survey{Now: home.now, Status: true, Days: reportDays}
		return cmp.Or(printState(cmd, flags.stateFlags, folder.Report), flags.savePage(survey, []status.Surveyed{folder}))
	}
	name, err := status.Find(policy, named[0])
	if err != nil {
		return err
	}
	component := status.Of(state, name)
	if err := printState(cmd, flags.stateFlags, component); err != nil {
		return err
	}
	return component.Exit()
}
