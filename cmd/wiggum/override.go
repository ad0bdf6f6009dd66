package main

import (
	"cmp"
	"errors"
	"fmt"
	"os/user"
	"strings"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/status"
)

// override is a maintainer's order, as a command.
type override struct {
	use, short, example string
	ofComponent         bool
	to                  health.Status
	reason              string // with none, the maintainer must give one
}

func overrideCommands() []*cobra.Command {
	var commands []*cobra.Command
	for _, o := range []override{
		{"suspend AGENT REASON", "Hold an agent's work for a person", "suspend claude 'it loops on the tax tests'", true, health.Suspended, ""},
		{"resume AGENT [REASON]", "End an agent's quarantine", "resume claude", true, health.Active, "resumed by a maintainer"},
		{"pause REASON", "Hold every agent's work for a person", "pause 'a release is going out'", false, health.SystemPaused, ""},
		{"unpause [REASON]", "Lift the pause", "unpause", false, health.Active, "unpaused by a maintainer"},
	} {
		commands = append(commands, o.command())
	}
	return commands
}

func (o override) command() *cobra.Command {
	var flags stateFlags
	cmd := &cobra.Command{
		Use: o.use, Short: o.short, Example: "  wiggum " + o.example,
		Long: o.short + ", as the comment of that name does. It is logged with your name.\nOn GitHub it needs a maintainer's token.",
		RunE: func(cmd *cobra.Command, args []string) error {
			order, err := o.order(args)
			if err != nil {
				return err
			}
			home, err := flags.open(cmd)
			if err != nil {
				return err
			}
			if order.By, err = maintainer(cmd, home); err != nil {
				return err
			}
			var done status.Ticked
			err = home.amend(cmd, func(book *ledger.Book, policy health.Policy) (_ []health.Transition, err error) {
				done, err = status.Override(cmd.Context(), book, policy, order, home.now)
				return done.Changes, err
			})
			if err != nil {
				return err
			}
			return printState(cmd, flags, done)
		},
	}
	flags.add(cmd)
	return cmd
}

func (o override) order(words []string) (health.Override, error) {
	order := health.Override{To: o.to}
	if o.ofComponent {
		if len(words) == 0 || strings.TrimSpace(words[0]) == "" {
			return order, fmt.Errorf("name an agent, as in `wiggum %s`", o.example)
		}
		order.Component, words = words[0], words[1:]
	}
	if order.Reason = cmp.Or(strings.TrimSpace(strings.Join(words, " ")), o.reason); order.Reason == "" {
		return order, fmt.Errorf("give a reason, as in `wiggum %s`", o.example)
	}
	return order, nil
}

// maintainer names who gives an order. Whoever can write to a folder may, and on GitHub only a maintainer.
func maintainer(cmd *cobra.Command, home stateHome) (string, error) {
	if home.repo != nil {
		return home.supervisor.Maintainer(cmd.Context())
	}
	account, err := user.Current()
	if err != nil {
		return "", errors.Join(errors.New("the log must say who gave the order; set USER and HOME"), err)
	}
	return account.Username, nil
}
