package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/internal/textfile"
)

// maxBody is well past the 65,536 characters that GitHub takes.
const maxBody = 1 << 20

func checkCommand() *cobra.Command {
	var (
		clone  cloneFlags
		pull   pullFlags
		branch local.Branch
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Judge a branch as its pull request would be judged",
		Long: "Judges the commits of a local branch against its merge base, by the base's policy and with no token.\n" +
			"Rules that need GitHub are skipped. With no title or body, the commit messages stand in.\n" +
			"With --worktree it judges uncommitted and untracked work too.\n" +
			"With --pr it judges a pull request on GitHub by every rule, and writes nothing.\n\n" +
			"Exit status: 0 proceed, 1 the author must act, 2 could not run, 3 wait, 4 needs a person.",
		Example: "  wiggum check\n  wiggum check --worktree\n  wiggum check --title 'Round prices' --body-file pr.md --report junit.xml\n  wiggum check --pr acme/shop#12 --wait 10m",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if pull.name != "" {
				return pull.check(cmd, asJSON)
			}
			if pull.wait != 0 {
				return errors.New("--wait is for a pull request; name one with --pr OWNER/REPO#N")
			}
			if branch.Body, err = readBody(cmd, branch.BodyFile); err != nil {
				return err
			}
			return clone.open(cmd, func(clone local.Clone) error {
				result, notes, err := clone.Check(cmd.Context(), branch, time.Now())
				if err != nil {
					return err
				}
				printNotes(cmd, notes)
				return printHeaded(cmd, result, local.Headline(result), asJSON)
			})
		},
	}
	clone.add(cmd)
	flags := cmd.Flags()
	flags.StringVar(&branch.Base, "base", "", "the `ref` that the branch would merge into (default: the default branch)")
	flags.StringVar(&branch.Head, "head", "HEAD", "the `ref` to judge")
	flags.BoolVar(&branch.Worktree, "worktree", false, "judge uncommitted and untracked work too")
	flags.StringVar(&branch.Title, "title", "", "the pull request's `title`")
	flags.StringVar(&branch.BodyFile, "body-file", "", "a `file` with the pull request's description; - for standard input")
	flags.StringArrayVar(&branch.Labels, "label", nil, "a `label` of the pull request; repeat for more")
	flags.StringArrayVar(&branch.Reports, "report", nil, "the branch's test or lint reports: a `file`, folder or glob; repeat for more")
	flags.StringArrayVar(&branch.BaseReports, "base-report", nil, "the base's test reports: a `file`, folder or glob; repeat for more")
	pull.add(cmd)
	for _, local := range []string{"base", "head", "worktree", "title", "body-file", "label", "report", "base-report", "config"} {
		cmd.MarkFlagsMutuallyExclusive("pr", local)
	}
	cmd.MarkFlagsMutuallyExclusive("head", "worktree")
	jsonFlag(cmd, &asJSON)
	return cmd
}

// pullFlags are the flags of the commands that judge a pull request on GitHub.
type pullFlags struct {
	name string
	wait time.Duration
}

func (f *pullFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.name, "pr", "", "a pull request on GitHub: `OWNER/REPO#N`, its URL, or its number in this clone's repository")
	cmd.Flags().DurationVar(&f.wait, "wait", 0, "how long to keep asking while the verdict is to wait, such as 10m")
}

func (f *pullFlags) check(cmd *cobra.Command, asJSON bool) error {
	overseer, number, err := openPull(cmd.Context(), f.name)
	if err != nil {
		return err
	}
	result, err := overseer.Await(cmd.Context(), number, f.wait)
	if err != nil {
		return err
	}
	return printVerdict(cmd, result, asJSON)
}

// cloneFlags are the flags of the commands that judge a local clone.
type cloneFlags struct{ dir, config string }

func (f *cloneFlags) add(cmd *cobra.Command) {
	cmd.Flags().StringVarP(&f.dir, "directory", "C", ".", "a `folder` of the clone")
	cmd.Flags().StringVar(&f.config, "config", "", "a policy `file` to use in place of the repository's")
}

func (f *cloneFlags) open(cmd *cobra.Command, work func(local.Clone) error) error {
	return f.openFor(cmd.Context(), work)
}

func (f *cloneFlags) openFor(ctx context.Context, work func(local.Clone) error) error {
	repo, err := gitrepo.Open(ctx, f.dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	return work(local.Clone{Repo: repo, Config: f.config, Remote: remotePolicies(ctx)})
}

func readBody(cmd *cobra.Command, file string) (string, error) {
	if file == "" {
		return "", nil
	}
	source := cmd.InOrStdin()
	if file != "-" {
		opened, err := os.Open(file)
		if err != nil {
			return "", fmt.Errorf("--body-file: %w", err)
		}
		defer opened.Close()
		source = opened
	}
	body, err := io.ReadAll(io.LimitReader(source, maxBody+1))
	if err != nil {
		return "", fmt.Errorf("--body-file: %w", err)
	}
	if len(body) > maxBody {
		return "", fmt.Errorf("--body-file: %s is larger than the limit of %d MB; shorten it", file, maxBody>>20)
	}
	return string(textfile.Decode(body)), nil
}

func printNotes(cmd *cobra.Command, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(cmd.ErrOrStderr(), "wiggum:", render.Plain(note))
	}
}

// printVerdict prints a result, and returns the exit status that it calls for.
func printVerdict(cmd *cobra.Command, result health.Result, asJSON bool) error {
	return printHeaded(cmd, result, "", asJSON)
}

// printHeaded is printVerdict with a headline, if it is not empty, in place of a pull request's.
func printHeaded(cmd *cobra.Command, result health.Result, headline string, asJSON bool) error {
	if err := writeVerdict(cmd, result, result, headline, asJSON); err != nil {
		return err
	}
	return exit.For(result.Next)
}

// writeVerdict writes a result as text, or as JSON the whole that it is part of.
func writeVerdict[T any](cmd *cobra.Command, result health.Result, whole T, headline string, asJSON bool) error {
	if asJSON {
		return printJSON(cmd, whole)
	}
	return render.TerminalHeaded(cmd.OutOrStdout(), result, headline, useColour())
}
