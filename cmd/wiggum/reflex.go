package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/guard"
	"github.com/wiggum/wiggum/internal/hook"
	"github.com/wiggum/wiggum/internal/hook/early"
	"github.com/wiggum/wiggum/rules/reflex"
)

type reflexOptions struct {
	guard             guard.Guard
	packs             []string
	lines, hook, json bool
}

func reflexCommand() *cobra.Command {
	var o reflexOptions
	cmd := &cobra.Command{
		Use:   "reflex [TEXT]",
		Short: "Veto a dangerous command or a prompt injection",
		Long: "Scans TEXT, or else standard input, for dangerous shell commands and manipulative phrases.\n" +
			"It runs nothing, and never repeats what it matched.\n\n" +
			"Exit status: 0 clean, 1 vetoed, 2 the input could not be scanned.",
		Example: "  wiggum reflex 'make clean'\n" +
			"  wiggum reflex --pack work,history 'git reset --hard'\n" +
			"  wiggum reflex --lines < ~/.bash_history\n" +
			"  wiggum reflex --hook --state .git/threat.json",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 1 {
				return errors.New("reflex takes one text; put it in quotes")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			// There is nothing to clean up, so a signal may end a read that is waiting for input.
			signal.Reset(os.Interrupt, syscall.SIGTERM)
			input := cmd.InOrStdin()
			if len(args) == 1 {
				input = strings.NewReader(args[0])
			}
			if o.hook {
				return answerHook(cmd, early.Replay(input), hook.Hook{Guard: o.guard, Packs: o.packs, Phrases: true})
			}
			if o.guard.Scanner, err = o.guard.Scanner.WithPacks(o.packs...); err != nil {
				return err
			}
			if o.lines {
				return o.scanLines(cmd, input)
			}
			return o.scanText(cmd, input)
		},
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.guard.Scanner.Strict, "strict", false, "add the broad patterns, such as rm -rf on any absolute path")
	flags.BoolVar(&o.lines, "lines", false, "take each line as an input, and print only the hits, as JSON Lines")
	flags.StringVar(&o.guard.StateFile, "state", "", "keep the threat level in this `file`")
	flags.BoolVar(&o.hook, "hook", false, "answer an agent's event as hook does, but veto phrases in Claude Code's commands too")
	packFlag(cmd, &o.packs)
	jsonFlag(cmd, &o.json)
	cmd.MarkFlagsMutuallyExclusive("lines", "hook")
	return cmd
}

type reflexReport struct {
	Line        int              `json:"line,omitempty"`
	Veto        bool             `json:"veto"`
	Category    *reflex.Category `json:"category"`
	Pattern     string           `json:"pattern,omitempty"`
	Instead     string           `json:"instead,omitempty"`
	ThreatLevel health.Threat    `json:"threat_level"`
	Threat      string           `json:"threat"`
	Similar     *resemblance     `json:"similar"`
}

type resemblance struct {
	Category reflex.Category `json:"category"`
	Score    float64         `json:"score"`
}

func packFlag(cmd *cobra.Command, names *[]string) {
	cmd.Flags().StringSliceVar(names, "pack", nil, "also veto the commands of the pack with this `name`: "+strings.Join(reflex.Packs(), ", "))
}

func reportReflex(v guard.Verdict) reflexReport {
	report := reflexReport{Veto: v.Veto, ThreatLevel: v.Threat, Threat: v.Threat.String()}
	if v.Veto {
		report.Line, report.Category, report.Pattern, report.Instead = v.Hit.Line, &v.Hit.Category, v.Hit.Pattern, v.Hit.Instead
	}
	if v.Similar.Line > 0 {
		report.Similar = &resemblance{reflex.Manipulation, v.Similar.Score}
	}
	return report
}

func (o reflexOptions) scanText(cmd *cobra.Command, input io.Reader) error {
	v, err := o.guard.Text(cmd.Context(), input)
	if err != nil {
		return err
	}
	if o.json {
		err = printJSON(cmd, reportReflex(v))
	} else {
		outcome := "Clean."
		if v.Veto {
			outcome = strings.TrimSpace(fmt.Sprintf("Veto (%s): line %d holds %s. %s", v.Hit.Category, v.Hit.Line, v.Hit.Summary, v.Hit.Instead))
		} else if v.Similar.Line > 0 {
			outcome = fmt.Sprintf("Clean, though line %d resembles manipulation (%.2f).", v.Similar.Line, v.Similar.Score)
		}
		_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s Threat: %s (%.2f).\n", outcome, v.Threat, float64(v.Threat))
	}
	return cmp.Or(err, vetoStatus(v.Veto))
}

func (o reflexOptions) scanLines(cmd *cobra.Command, input io.Reader) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	encoder := json.NewEncoder(out)
	vetoed := false
	err := o.guard.Lines(cmd.Context(), input, func(verdicts []guard.Verdict) error {
		vetoed = true
		for _, v := range verdicts {
			if err := encoder.Encode(reportReflex(v)); err != nil {
				return err
			}
		}
		return out.Flush()
	})
	return cmp.Or(err, vetoStatus(vetoed))
}

func vetoStatus(vetoed bool) error {
	if vetoed {
		return exit.Author
	}
	return nil
}
