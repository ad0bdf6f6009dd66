package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/prove"
	"github.com/wiggum/wiggum/internal/safefile"
)

func proveCommand() *cobra.Command {
	var request prove.Request
	var out string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "prove [-C DIR] --base REF [--deep] [--out FILE] -- COMMAND...",
		Short: "Show that a branch's tests fail without its change",
		Long: "Run a test command in scratch trees: with HEAD's committed test files on the base's source,\n" +
			"where it must fail, and on HEAD, where it must pass. The clone is only read.\n" +
			"With --deep, also run the base's tests on HEAD, and HEAD's without each hunk of source.\n" +
			"This runs the branch's code, so do it in a job that has no secrets.",
		Example: "  wiggum prove --base main -- go test ./...\n" +
			"  wiggum prove --base origin/main --out proof.json -- sh -c 'npm ci && npm test'",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("give the test command after --, as in `wiggum prove --base main -- go test ./...`")
			}
			if cmd.Flags().Changed("max-hunks") && !request.Deep {
				return errors.New("--max-hunks needs --deep")
			}
			if request.MaxHunks < 0 {
				return fmt.Errorf("--max-hunks is %d; give 0 or more", request.MaxHunks)
			}
			request.Command, request.Log, request.Remote = args, cmd.ErrOrStderr(), remotePolicies(cmd.Context())
			proof, err := prove.Run(cmd.Context(), request)
			if err != nil {
				return err
			}
			if err := writeProof(out, proof); err != nil {
				return fmt.Errorf("--out: %w", err)
			}
			if asJSON {
				err = printJSON(cmd, proof)
			} else {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), prove.Describe(proof))
			}
			if err == nil && (!proof.FailsOnBase || !proof.PassesOnHead) {
				return exit.Author
			}
			return err
		},
	}
	cmd.Flags().StringVarP(&request.Dir, "directory", "C", ".", "run as if started in `DIR`")
	cmd.Flags().StringVar(&request.Base, "base", "", "the `REF` that the branch goes to (default: the default branch)")
	cmd.Flags().StringVar(&out, "out", "", "write a report to `FILE`, for --report or an artifact")
	cmd.Flags().BoolVar(&request.Deep, "deep", false, "also find rewritten expectations, and hunks that no test needs")
	cmd.Flags().IntVar(&request.MaxHunks, "max-hunks", 20, "with --deep, take back at most `N` hunks, largest first")
	jsonFlag(cmd, &asJSON)
	return cmd
}

func writeProof(path string, proof evidence.Proof) error {
	if path == "" {
		return nil
	}
	data, err := json.MarshalIndent(proof, "", "  ")
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return safefile.Replace(path, append(data, '\n'))
}
