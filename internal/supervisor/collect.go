package supervisor

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

const (
	// forgotten is the age at which a pull request that closed unseen is none of wiggum's business.
	forgotten     = 7 * day
	olderPulls    = 5
	maxReferences = 50
)

var errNoSuchPull = errors.New("there is no such pull request, or the token may not see it")

// dossier is all that has been read of one pull request, and its verdict.
type dossier struct {
	pull      github.Pull
	facts     rules.Facts
	mergeBase string
	basis     string // the source of the record that it was collected with
	comments  []github.Comment
	head      headChecks
	ownJobs   []Job
	reports   *reportMemory
	// published holds the findings that stood before this pass.
	published map[string]health.Sighting

	result health.Result
	// unfinished marks work that a later sweep must take up again.
	unfinished   bool
	merged       bool
	commentCount int // as of the last look around publishing
	// notMerged says why a merge that was ordered did not happen.
	notMerged string
}

// record returns what is remembered of a pull request, with this draft's changes.
func (d *draft) record(ctx context.Context, number int) (*record, error) {
	if d.records[number] == nil {
		read, err := d.readRecord(ctx, number)
		if err != nil {
			return nil, err
		}
		d.records[number] = &read
	}
	return d.records[number], nil
}

// collectAll makes a dossier for each pull request that needs one. Those that fail are left undone.
func (d *draft) collectAll(ctx context.Context, numbers []int) {
	type collected struct {
		record  record
		dossier *dossier
		err     error
	}
	results, _ := each(numbers, batch, func(number int) (c collected, _ error) {
		if c.dossier, c.err = d.dossiers[number], d.broken[number]; c.err != nil {
			return c, nil
		}
		var pull github.Pull
		c.err = together(
			func() (err error) { c.record, err = d.readRecord(ctx, number); return err },
			func() (err error) {
				if c.dossier == nil {
					pull, err = d.readPull(ctx, number)
				}
				return err
			},
		)
		if c.err != nil || (c.dossier != nil && (c.dossier.basis == c.record.source || d.records[number] != nil)) {
			return c, nil
		}
		if c.dossier != nil { // Another run has judged it meanwhile, on facts that may be newer.
			d.comments.forget()
			d.jobs.forget()
			pull, c.err = d.readPull(ctx, number)
		}
		if c.err == nil {
			c.dossier, c.err = d.collect(ctx, pull, c.record)
		}
		return c, nil
	})
	for i, number := range numbers {
		c := results[i]
		delete(d.dossiers, number) // It comes back unless another run has settled it meanwhile.
		switch {
		case errors.Is(c.err, errNoSuchPull) && !slices.Contains(d.asked, number):
			delete(d.index.Pulls, number) // GitHub has removed it.
		case c.err != nil:
			d.broken[number], d.undone[number] = c.err, c.err
			d.markUndone(number)
		case c.dossier != nil:
			d.dossiers[number] = c.dossier
			if d.records[number] == nil {
				if pull := c.dossier.pull; d.isPast(pull, c.record) { // A command is answered, and nothing more.
					c.record.Ended, c.record.Merge = pull.ClosedAt, &mergeMemory{Closed: true}
				}
				d.records[number], c.dossier.published = &c.record, c.record.Published
			}
		case d.index.Pulls[number].isOpen():
			delete(d.index.Pulls, number) // It needs nothing more.
		}
	}
}

// markUndone has the next sweep judge a pull request that this pass could not.
func (d *draft) markUndone(number int) {
	if e, known := d.index.Pulls[number]; known {
		e.Restless = true
		d.index.Pulls[number] = e
	}
}

func (p *pass) readPull(ctx context.Context, number int) (github.Pull, error) {
	pull, err := p.repo.Pull(ctx, number)
	if github.IsNotFound(err) {
		return pull, errNoSuchPull
	}
	return pull, err
}

// collect reads a pull request's facts. It returns nil for a closed one that needs nothing more.
func (d *draft) collect(ctx context.Context, pull github.Pull, record record) (*dossier, error) {
	if idle, err := d.isIdle(ctx, pull, record); idle || err != nil {
		return nil, err
	}
	dos := &dossier{pull: pull, basis: record.source, facts: rules.Facts{
		Repo: pull.Base.Repo.FullName, Number: pull.Number, Title: pull.Title, Body: pull.Body, Author: pull.User.Login,
		Labels: pull.LabelNames(), Draft: pull.Draft, Fork: pull.IsFork(),
		Branch: pull.Head.Ref, Base: pull.Base.Ref, DefaultBranch: pull.Base.Repo.DefaultBranch, HeadSHA: pull.Head.SHA,
	}}
	var commits []github.Commit
	var changed []github.ChangedFile
	var branchRuns []github.Run
	err := together(
		func() (err error) { commits, err = d.repo.PullCommits(ctx, pull); return err },
		func() (err error) { changed, err = d.repo.PullFiles(ctx, pull.Number); return err },
		func() (err error) { dos.head, branchRuns, err = d.readHead(ctx, pull); return err },
		func() (err error) { dos.comments, err = d.commentsOn(ctx, pull.Number); return err },
		func() (err error) { dos.facts.Issues, err = d.readIssues(ctx, pull.Body); return err },
		func() (err error) { dos.facts.Older, err = d.readOlder(ctx, pull); return err },
		func() (err error) { dos.facts.Closed, err = d.readClosing(ctx, pull); return err },
	)
	if err != nil {
		return nil, err
	}
	dos.addCommits(commits)
	var runs ciRuns
	err = together(
		func() (err error) { dos.facts.Files, err = d.readFiles(ctx, dos, changed); return err },
		func() (err error) { runs, err = d.readCI(ctx, dos, commits, branchRuns); return err },
	)
	if err != nil {
		return nil, err
	}
	reports := &reportReader{pass: d.pass, dossier: dos}
	defer reports.close()
	if err := reports.readHead(ctx, runs.onHead, record.Reports); err != nil {
		return nil, err
	}
	if dos.facts.Iterations, err = d.readIterations(ctx, reports, runs, record.Iterations); err != nil {
		return nil, err
	}
	return dos, d.readTexts(ctx, dos)
}

// isIdle reports whether a closed pull request is settled, or long past, and has no command waiting.
func (d *draft) isIdle(ctx context.Context, pull github.Pull, record record) (bool, error) {
	if pull.IsOpen() || d.readOnly {
		return false, nil
	}
	settled := record.Settled == claimOf(pull) && (record.Merge == nil || record.Merge.Closed)
	if !settled && !d.isPast(pull, record) {
		return false, nil
	}
	comments, err := d.commentsOn(ctx, pull.Number)
	return !slices.ContainsFunc(comments, d.awaitsAnswer), err
}

// isPast reports whether a pull request closed long ago, without wiggum ever seeing it.
func (d *draft) isPast(pull github.Pull, record record) bool {
	_, indexed := d.index.Pulls[pull.Number]
	return !pull.IsOpen() && !indexed && record.Head == "" &&
		d.now.Sub(pull.ClosedAt) > forgotten && pull.ClosedAt.Before(d.index.closedSince(d.now))
}

// addCommits takes in the commits, and finds the merge base: the parent from outside that the
// latest of them builds on.
func (dos *dossier) addCommits(commits []github.Commit) {
	pull, facts := dos.pull, &dos.facts
	own := map[string]bool{}
	for _, commit := range commits {
		own[commit.SHA] = true
	}
	dos.mergeBase, facts.TreeSHA = pull.Base.SHA, pull.Head.SHA
	for _, commit := range commits {
		facts.Commits.Value = append(facts.Commits.Value, rules.Commit{SHA: commit.SHA, Tree: commit.Git.Tree.SHA, Message: commit.Git.Message})
		if commit.SHA == pull.Head.SHA {
			facts.TreeSHA = commit.Git.Tree.SHA
		}
		for _, parent := range commit.Parents {
			if !own[parent.SHA] {
				dos.mergeBase = parent.SHA
			}
		}
	}
	if len(commits) == pull.Commits && (len(commits) == 0 || own[pull.Head.SHA]) {
		facts.Commits.Sight = rules.Seen
	} else {
		facts.Commits.Why = fmt.Sprintf("GitHub listed %d of %d commits, or not those of this head.", len(commits), pull.Commits)
	}
	describeByCommits(facts)
}

func (p *pass) readIssues(ctx context.Context, body string) (map[rules.Reference]rules.Fact[rules.Issue], error) {
	references := rules.ClosingReferences(body)
	facts, err := each(references[:min(len(references), maxReferences)], wide, func(reference rules.Reference) (rules.Fact[rules.Issue], error) {
		home, elsewhere := p.repo, reference.Repo != "" && !strings.EqualFold(reference.Repo, p.repo.FullName())
		if elsewhere {
			other, misnamed := p.repo.Repo(reference.Repo)
			if misnamed != nil {
				return rules.Known(rules.Issue{}), nil //nolint:nilerr // No repository has that name, so no issue does.
			}
			home = other
		}
		issue, err := home.Issue(ctx, reference.Number)
		if github.HasStatus(err, http.StatusNotFound, http.StatusGone) || (elsewhere && isLastingRefusal(err)) {
			return rules.Known(rules.Issue{}), nil
		}
		return rules.Known(rules.Issue{Exists: true, IsPull: issue.Pull != nil, Closed: !issue.IsOpen()}), err
	})
	issues := map[rules.Reference]rules.Fact[rules.Issue]{}
	for i, reference := range references {
		issues[reference] = rules.Fact[rules.Issue]{Sight: rules.Unknowable, Why: fmt.Sprintf("The description closes more than %d issues.", maxReferences)}
		if i < len(facts) {
			issues[reference] = facts[i]
		}
	}
	return issues, err
}

// readOlder takes the paths of older pull requests from the index where it can.
func (d *draft) readOlder(ctx context.Context, pull github.Pull) (rules.Fact[[]rules.OpenPull], error) {
	if !pull.IsOpen() {
		return rules.Absent[[]rules.OpenPull]("the pull request is closed"), nil
	}
	open, err := d.open()
	if err != nil || d.policy.Policy.Rules.Levels["serial-branches"] == rules.Off {
		return rules.Fact[[]rules.OpenPull]{}, err
	}
	older := keep(open, func(other github.Pull) bool { return other.Number < pull.Number })
	slices.SortFunc(older, func(a, b github.Pull) int { return b.Number - a.Number })
	pulls, err := each(older[:min(len(older), olderPulls)], wide, func(other github.Pull) (rules.OpenPull, error) {
		if e := d.index.Pulls[other.Number]; e.Head == other.Head.SHA && len(e.Paths) < keptPaths {
			return rules.OpenPull{Number: other.Number, Paths: e.Paths}, nil
		}
		paths, err := d.paths.get(other.Number, func() ([]string, error) {
			files, err := d.repo.PullFiles(ctx, other.Number)
			var paths []string
			for _, file := range files {
				paths = append(paths, file.Path)
			}
			return paths, err
		})
		return rules.OpenPull{Number: other.Number, Paths: paths}, err
	})
	return rules.Known(pulls), err
}

func (p *pass) readClosing(ctx context.Context, pull github.Pull) (*rules.Closing, error) {
	if pull.IsOpen() {
		return nil, nil
	}
	closing := &rules.Closing{At: pull.ClosedAt, Merged: pull.IsMerged()}
	if !closing.Merged || pull.MergedBy.Login == "" || p.readOnly {
		return closing, nil
	}
	var err error
	closing.ByMaintainer, err = p.isMaintainer(ctx, pull.MergedBy)
	return closing, err
}
