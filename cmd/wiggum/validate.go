package main

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

type validation struct {
	Valid    bool            `json:"valid"`
	Path     string          `json:"path"`
	Problems []rules.Problem `json:"problems"`
	Notes    []string        `json:"notes"`
}

func validateCommand() *cobra.Command {
	var asJSON, schema bool
	cmd := &cobra.Command{
		Use:   "validate [FILE]",
		Short: "Check a policy, and list every problem with its line",
		Long: "Checks FILE, or else the amygdala.yml of the clone that you are in.\n" +
			"Exits 0 if it is valid, and 2 if not.",
		Example: "  wiggum validate\n  wiggum validate draft.yml --json\n  wiggum validate --schema > amygdala.schema.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if schema {
				encoded, err := config.Schema()
				if err == nil {
					_, err = cmd.OutOrStdout().Write(encoded)
				}
				return err
			}
			place := append(args, "")[0]
			loaded, _, err := policyAtHand(cmd, place)
			if policyfile.IsNear(filepath.Base(place)) && loaded.Path == place {
				// Valid words are no use in a file that nothing reads.
				if beside, fault := config.LoadDir(filepath.Dir(place), nil); beside.Path == filepath.Base(place) {
					err = fault
				}
			}
			result := validation{Valid: err == nil, Path: loaded.Path, Problems: []rules.Problem{}, Notes: append([]string{}, loaded.Notes...)}
			if invalid, ok := errors.AsType[*config.Invalid](err); ok {
				result.Problems = invalid.Problems
			} else if err != nil {
				return err
			}
			return printValidation(cmd, result, asJSON)
		},
	}
	cmd.Flags().BoolVar(&schema, "schema", false, "print the policy's JSON Schema, for editors")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func printValidation(cmd *cobra.Command, result validation, asJSON bool) (err error) {
	switch out := cmd.OutOrStdout(); {
	case asJSON:
		err = printJSON(cmd, result)
	case result.Path == "":
		fmt.Fprintln(out, "There is no amygdala.yml here, so the defaults apply. `wiggum init` writes one.")
	case result.Valid:
		fmt.Fprintln(out, render.Plain(result.Path), "is valid.")
	default:
		for _, problem := range result.Problems {
			fmt.Fprintln(cmd.ErrOrStderr(), render.Plain(config.Describe(problem)))
		}
	}
	if err == nil && !result.Valid {
		return exit.CouldNotRun
	}
	return err
}
