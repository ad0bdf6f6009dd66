package supervisor

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/rules"
)

// forgotten is the age at which a pull request that closed unseen is none of wiggum's business.
const forgotten = 7 * day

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
	// twins are the other open pull requests with the same head, which share its check.
	twins []github.Pull
	// unfinished marks work that a later sweep must take up again.
	unfinished   bool
	merged       bool
	commentCount *int // as of the last look around publishing, if there was one
	// notMerged says why a merge that was ordered did not happen.
	notMerged string
}

func (dos *dossier) hasComments(count int) bool {
	return dos.commentCount != nil && *dos.commentCount == count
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

type collected struct {
	dossier *dossier
	record  record
	err     error
}

// collectOne returns the dossier of an earlier attempt at the commit, unless another run has judged
// the pull request since, on facts that may be newer.
func (d *draft) collectOne(ctx context.Context, number int) (dos *dossier, r record, err error) {
	if err := d.broken[number]; err != nil {
		return nil, r, err
	}
	if dos = d.dossiers[number]; dos != nil {
		if r, err = d.readRecord(ctx, number); err != nil || dos.basis == r.source || d.records[number] != nil {
			return dos, r, err
		}
		d.pulls.forget()
		d.comments.forget()
		d.jobs.forget()
	}
	var pull github.Pull
	err = together(
		func() (err error) { r, err = d.readRecord(ctx, number); return err },
		func() (err error) { pull, err = d.readPull(ctx, number); return err },
	)
	if err == nil {
		dos, err = d.collect(ctx, pull, r)
	}
	return dos, r, err
}

// collectAll makes a dossier for each pull request that needs one. Those that fail are left undone.
func (d *draft) collectAll(ctx context.Context, numbers []int) {
	results, _ := each(numbers, batch, func(number int) (c collected, _ error) { // Each keeps its own error.
		c.dossier, c.record, c.err = d.collectOne(ctx, number)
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
	pull, err := p.pulls.get(number, func() (github.Pull, error) { return p.repo.Pull(ctx, number) })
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
	local.DescribeByCommits(facts)
}
