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

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/gitrepo"
	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/textfile"
	"github.com/wiggum/wiggum/rules"
)

// Clone judges changes in a local clone, with no GitHub.
type Clone struct {
	Repo   *gitrepo.Repo
	Config string        // a policy file to use in place of the repository's
	Remote config.Remote // for `extends`; nil with no token
}

// Base is the commit that a change is judged against, with its policy.
type Base struct {
	gitrepo.Ref
	config.Loaded
	broken error // what is wrong with the policy, which only a change that mends it gets past
}

// Base finds the base of that name, or for "" the default branch, and reads its policy.
func (c Clone) Base(ctx context.Context, name string) (base Base, err error) {
	if name == "" {
		base.Ref, err = c.Repo.DefaultBase(ctx)
	} else {
		base.Ref, err = c.Repo.Resolve(name)
	}
	if err != nil {
		return base, err
	}
	base.Loaded, err = c.Policy(ctx, base.SHA)
	if _, invalid := errors.AsType[*config.Invalid](err); invalid && c.Config == "" {
		base.broken = fmt.Errorf("the policy on %s is broken; mend it in a change of its own:\n%w", base.Name, err)
		return base, nil
	}
	return base, err
}

// Broken says what is wrong with the base's policy, if anything is.
func (b Base) Broken() error { return b.broken }

// Policy reads the policy as of a commit, unless Config stands in for it.
func (c Clone) Policy(ctx context.Context, commit string) (config.Loaded, error) {
	if c.Config == "" {
		list := func(folder string) ([]string, error) { return c.Repo.Folder(commit, folder) }
		return config.Load(c.reader(ctx, commit), list, c.Remote)
	}
	return config.LoadFile(c.Config, c.Remote)
}

func (c Clone) reader(ctx context.Context, commit string) config.Reader {
	return func(path string) ([]byte, error) { return c.Repo.ReadFile(ctx, commit, path) }
}

// Collect adds to facts what the clone knows of the change from base to their tree.
// With an error, it returns as much as it had read.
func (c Clone) Collect(ctx context.Context, base string, facts rules.Facts, options rules.Options) (rules.Facts, error) {
	return c.collect(ctx, base, facts, options, DescribeByCommits)
}

// collect lets settle amend the files and the description before the rules are asked what else they want.
func (c Clone) collect(ctx context.Context, base string, facts rules.Facts, options rules.Options, settle func(*rules.Facts)) (rules.Facts, error) {
	tip := cmp.Or(facts.TreeSHA, facts.HeadSHA)
	const why = "it needs GitHub"
	facts.CI, facts.Older, facts.Gate = rules.Absent[rules.CI](why), rules.Absent[[]rules.OpenPull](why), rules.Absent[[]rules.GateCheck](why)
	facts.Evidence = rules.Absent[rules.Evidence]("no report was given")
	files, err := c.Repo.Diff(ctx, base, tip)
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
	settle(&facts)
	if facts.PolicyProblems, err = PolicyProblems(files, c.reader(ctx, tip), c.Remote); err != nil {
		return facts, err
	}
	facts.Parsed = change.NewCache()
	commitOf := map[bool]string{true: base, false: tip}
	var sources []rules.Source
	facts.Texts, sources, err = Unfold(rules.Wants(facts, options), func(folder string, base bool) ([]string, error) {
		return c.Repo.Folder(commitOf[base], folder)
	})
	if err != nil {
		return facts, err
	}
	for _, source := range sources {
		data, err := c.Repo.ReadFile(ctx, commitOf[source.Base], source.Path)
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
	var misnamed []string
	for _, f := range files {
		if f.Change != rules.Removed && policyfile.IsNear(f.Path) {
			misnamed = append(misnamed, f.Path)
		}
	}
	if len(misnamed) == 0 && !slices.ContainsFunc(files, func(f rules.File) bool { return policyfile.Is(f.Path) || policyfile.Is(f.OldPath) }) {
		return nil, nil
	}
	_, err := config.Load(head, func(string) ([]string, error) { return misnamed, nil }, remote)
	if invalid, ok := errors.AsType[*config.Invalid](err); ok {
		return invalid.Problems, nil
	}
	return nil, err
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
