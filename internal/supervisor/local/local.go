// Package local collects the facts of a change from a clone, and judges it with no GitHub.
package local

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

// Clone judges changes in a local clone, with no GitHub.
type Clone struct {
	Repo   *gitrepo.Repo
	Config string        // a policy file to use in place of the repository's
	Remote config.Remote // for `extends`; nil with no token
}

// Branch is a local branch with what its pull request would say.
type Branch struct {
	Base        string // empty to find it
	Head        string
	Title       string
	Body        string
	Labels      []string
	Reports     []string // files, folders or globs
	BaseReports []string
}

// Check judges a branch against its merge base, by the base's policy. The notes are for the user.
func (c Clone) Check(ctx context.Context, branch Branch, now time.Time) (result health.Result, notes []string, err error) {
	facts, base, mergeBase, err := c.locate(ctx, branch)
	if err != nil {
		return result, nil, err
	}
	loaded, broken := c.Policy(ctx, base.SHA)
	if _, invalid := errors.AsType[*config.Invalid](broken); broken != nil && (!invalid || c.Config != "") {
		return result, nil, broken
	}
	if facts, err = c.Collect(ctx, mergeBase, facts, loaded.Policy.Rules); err != nil {
		return result, nil, err
	}
	if broken != nil && !health.RepairsPolicy(facts) {
		return result, nil, fmt.Errorf("the policy on %s is broken; mend it in a change of its own:\n%w", base.Name, broken)
	}
	if facts.Evidence, err = readReports(branch, facts); err != nil {
		return result, nil, err
	}
	notes = loaded.Notes
	if mergeBase == facts.HeadSHA {
		notes = append(notes, fmt.Sprintf("%s has no commit that %s lacks. Only commits are judged: commit your work "+
			"on a branch, or name another --base.", branch.Head, base.Name))
	}
	result, _ = health.Judge(facts, loaded.Policy, health.State{}, now)
	return result, notes, nil
}

// locate finds a branch's commits, and returns the facts that say where it is and what it claims.
func (c Clone) locate(ctx context.Context, branch Branch) (facts rules.Facts, base gitrepo.Ref, mergeBase string, err error) {
	head, err := c.Repo.Resolve(branch.Head)
	if err != nil {
		return facts, base, "", err
	}
	if branch.Base == "" {
		base, err = c.Repo.DefaultBase(ctx)
	} else {
		base, err = c.Repo.Resolve(branch.Base)
	}
	if err != nil {
		return facts, base, "", err
	}
	facts = rules.Facts{
		Title: branch.Title, Body: branch.Body, Labels: branch.Labels,
		Base: base.Name, DefaultBranch: base.Name, HeadSHA: head.SHA, TreeSHA: head.Tree,
	}
	if facts.Branch, err = c.Repo.Branch(ctx, head); err != nil {
		return facts, base, "", err
	}
	mergeBase, err = c.Repo.MergeBase(ctx, base, head)
	return facts, base, mergeBase, err
}

// Policy reads the policy as of a commit, unless Config stands in for it.
func (c Clone) Policy(ctx context.Context, commit string) (config.Loaded, error) {
	if c.Config == "" {
		return config.Load(c.reader(ctx, commit), c.Remote)
	}
	return config.LoadFile(c.Config, c.Remote)
}

func (c Clone) reader(ctx context.Context, commit string) config.Reader {
	return func(path string) ([]byte, error) { return c.Repo.ReadFile(ctx, commit, path) }
}

// Collect adds to facts what the clone knows of the change from base to their head.
// With an error, it returns as much as it had read.
func (c Clone) Collect(ctx context.Context, base string, facts rules.Facts, options rules.Options) (rules.Facts, error) {
	const why = "it needs GitHub"
	facts.CI, facts.Older, facts.Gate = rules.Absent[rules.CI](why), rules.Absent[[]rules.OpenPull](why), rules.Absent[[]rules.GateCheck](why)
	facts.Evidence = rules.Absent[rules.Evidence]("no report was given")
	files, err := c.Repo.Diff(ctx, base, facts.HeadSHA)
	if err != nil {
		return facts, err
	}
	if facts.Commits.Sight != rules.Seen {
		commits, err := c.Repo.Commits(ctx, base, facts.HeadSHA)
		if err != nil {
			return facts, err
		}
		facts.Commits = rules.Known(commits)
	}
	facts.Files = rules.Known(files)
	DescribeByCommits(&facts)
	if facts.PolicyProblems, err = PolicyProblems(files, c.reader(ctx, facts.HeadSHA), c.Remote); err != nil {
		return facts, err
	}
	facts.Texts = map[rules.Source]rules.Fact[string]{}
	for _, source := range rules.Wants(facts, options) {
		commit := facts.HeadSHA
		if source.Base {
			commit = base
		}
		data, err := c.Repo.ReadFile(ctx, commit, source.Path)
		if facts.Texts[source], err = TextFact(source.Path, data, err); err != nil {
			return facts, err
		}
	}
	return facts, nil
}

// DescribeByCommits lets the commit messages stand in for a missing title or description.
func DescribeByCommits(facts *rules.Facts) {
	var messages []string
	for _, commit := range facts.Commits.Value {
		messages = append(messages, commit.Message)
	}
	story := strings.Join(messages, "\n\n")
	subject, _, _ := strings.Cut(story, "\n")
	facts.Title = cmp.Or(facts.Title, subject)
	if strings.TrimSpace(facts.Body) == "" {
		facts.Body = story
	}
}

// PolicyProblems lists what is wrong with the policy at the head, if the change touches it.
func PolicyProblems(files []rules.File, head config.Reader, remote config.Remote) ([]rules.Problem, error) {
	if !slices.ContainsFunc(files, func(f rules.File) bool { return config.IsPolicyPath(f.Path) || config.IsPolicyPath(f.OldPath) }) {
		return nil, nil
	}
	_, err := config.Load(head, remote)
	if invalid, ok := errors.AsType[*config.Invalid](err); ok {
		return invalid.Problems, nil
	}
	return nil, err
}

func readReports(branch Branch, facts rules.Facts) (rules.Fact[rules.Evidence], error) {
	if len(branch.Reports) == 0 {
		if len(branch.BaseReports) > 0 {
			return facts.Evidence, errors.New("--base-report has nothing to be compared with; give the branch's own with --report")
		}
		return facts.Evidence, nil
	}
	tally := evidence.NewTally(facts.HeadSHA, facts.Files.Value)
	for _, pattern := range branch.Reports {
		if err := evidence.Walk(pattern, tally.AddHead); err != nil {
			return facts.Evidence, fmt.Errorf("--report: %w", err)
		}
	}
	for _, pattern := range branch.BaseReports {
		if err := evidence.Walk(pattern, tally.AddBase); err != nil {
			return facts.Evidence, fmt.Errorf("--base-report: %w", err)
		}
	}
	return rules.Known(tally.Evidence()), nil
}

// TextFact turns the reading of a whole file into a fact. An absent file is seen, and empty.
func TextFact(path string, data []byte, err error) (rules.Fact[string], error) {
	switch {
	case err == nil, errors.Is(err, fs.ErrNotExist):
		return rules.Known(string(textfile.Decode(data))), nil
	case errors.Is(err, github.ErrTooLarge), errors.Is(err, gitrepo.ErrTooLarge):
		return rules.Fact[string]{Sight: rules.Unknowable, Why: gitrepo.WhyUnread(path)}, nil
	}
	return rules.Fact[string]{}, err
}
