package collect

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/local"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// ErrNoSuchPull is a pull request that GitHub does not show.
var ErrNoSuchPull = errors.New("there is no such pull request, or the token may not see it")

// Pull is all that has been read of one pull request.
type Pull struct {
	Header   github.Pull
	Facts    rules.Facts // but for the gate
	Comments []github.Comment
	Head     Checks
	Opinions string      // a digest of its reviews
	OwnJobs  []state.Job // the job that this process runs in, if that is news
	Reports  *state.ReportMemory
	Extras   Extras
	// NoPast is set once it is known that its branch had no run on another commit before it was opened.
	NoPast bool
	Lapsed []string // as in its record

	mergeBase string
}

// Header is what a pull request says of itself. Its record is fetched too, if it may have one.
func Header(number int, recorded bool) Need[github.Pull] {
	return Need[github.Pull]{fmt.Sprint("the header of #", number), func(ctx context.Context, co *Collector) (header github.Pull, err error) {
		var record []byte
		readHeader := func() (err error) {
			if header, err = co.source.Header(ctx, number); github.IsNotFound(err) {
				return ErrNoSuchPull
			}
			return err
		}
		if err = readHeader(); err == nil && recorded { // GraphQL has brought the record along.
			record, err = co.book.Read(ctx, state.RecordFile(number))
		}
		if err == nil && co.forgetIfJudgedSince(number, record) {
			err = readHeader()
		}
		return header, err
	}}
}

// forgetIfJudgedSince drops what was read of a pull request if another run has since written its
// record, on facts that may be newer.
func (co *Collector) forgetIfJudgedSince(number int, record []byte) bool {
	co.mu.Lock()
	defer co.mu.Unlock()
	earlier := co.records[number]
	if co.records[number] = state.Digest(string(record)); !co.collected[number] || earlier == co.records[number] {
		return false
	}
	co.source.Forget()
	co.pulls.Drop(number)
	delete(co.collected, number)
	return true
}

// Facts is all that judging a pull request takes. What the record and the index remember is not read again.
func Facts(header github.Pull, record *state.Record, index *state.Index) Need[Pull] {
	return Need[Pull]{fmt.Sprint("the facts of #", header.Number), func(ctx context.Context, co *Collector) (Pull, error) {
		return co.pulls.Get(header.Number, func() (Pull, error) {
			pull := Pull{Header: header}
			err := co.fill(ctx, &pull, record, index)
			co.mu.Lock()
			defer co.mu.Unlock()
			co.collected[header.Number] = err == nil
			return pull, err
		})
	}}
}

func (co *Collector) headerFacts(header github.Pull) rules.Facts {
	return rules.Facts{
		Repo: header.Base.Repo.FullName, Number: header.Number, Title: header.Title, Body: header.Body, Author: header.User.Login,
		Labels: state.OthersLabels(header, co.policy), Draft: header.Draft, Fork: header.IsFork(),
		Branch: header.Head.Ref, Base: header.Base.Ref, DefaultBranch: header.Base.Repo.DefaultBranch, HeadSHA: header.Head.SHA,
	}
}

func (co *Collector) fill(ctx context.Context, pull *Pull, record *state.Record, index *state.Index) error {
	header := pull.Header
	pull.Facts = co.headerFacts(header)
	pull.Facts.Conflict, pull.Facts.Closed = conflicts(header, index.Pulls[header.Number]), co.closingOf(header)
	pull.Extras = co.source.Extras(header.Number)
	reports := &reportReader{co: co, pull: pull}
	defer reports.close()
	var parts PullParts
	err := parallel.Together(
		func() error { reports.listAhead(ctx, record, index); return nil },
		func() (err error) { parts, err = co.source.Pull(ctx, header, record); return err },
		func() (err error) {
			pull.Facts.Issues, err = co.readIssues(ctx, header.Body, pull.Extras.Closes)
			return err
		},
		func() (err error) { pull.Facts.Older, err = co.readOlder(ctx, header, index); return err },
	)
	if err != nil {
		return err
	}
	pull.Comments, pull.Head, pull.Opinions = parts.Comments, parts.Head, OpinionsDigest(parts.Talk.Reviews)
	pull.addCommits(parts.Commits)
	pull.addSidebar(record.Sidebar)
	parts.BranchRuns, pull.NoPast = withPast(header, parts, record.NoPast)
	var runs ciRuns
	err = parallel.Together(
		func() (err error) { pull.Facts.Files, err = co.readFiles(ctx, pull, parts.Files); return err },
		func() (err error) { pull.Facts.Reviews, err = co.readReviews(ctx, header, parts.Talk); return err },
		func() (err error) { runs, err = co.readCI(ctx, pull, parts, index.OwnJobs); return err },
	)
	if err != nil {
		return err
	}
	if err := reports.readHead(ctx, runs.onHead, record.Reports); err != nil {
		return err
	}
	if pull.Facts.Iterations, err = co.readIterations(ctx, reports, runs, record.Iterations); err != nil {
		return err
	}
	if err := co.readReworded(ctx, pull, runs, record); err != nil {
		return err
	}
	if err := co.readTexts(ctx, pull); err != nil {
		return err
	}
	return co.readAuthor(ctx, pull)
}

// conflicts goes by the last judgement of the same head while GitHub is working it out again.
func conflicts(header github.Pull, last state.Entry) bool {
	if header.IsOpen() && header.MergeableState == "unknown" {
		return last.Conflict && last.Head == header.Head.SHA
	}
	return header.IsOpen() && header.HasConflicts()
}

// withPast returns the branch's runs that count. Those from before the pull request, on commits that it does not
// hold, can only matter beside a result on its head; and GraphQL cannot list them.
func withPast(header github.Pull, parts PullParts, knownEmpty bool) (runs []github.Run, empty bool) {
	since := lists.Keep(parts.BranchRuns, func(run github.Run) bool {
		return !run.CreatedAt.Before(header.CreatedAt) || slices.ContainsFunc(parts.Commits, func(c github.Commit) bool { return c.SHA == run.HeadSHA })
	})
	if !parts.Head.hasResult() {
		return since, knownEmpty
	}
	return parts.BranchRuns, len(since) == len(parts.BranchRuns)
}

// addCommits takes in the commits, and finds the merge base: the parent from outside that the
// latest of them builds on.
func (pull *Pull) addCommits(commits []github.Commit) {
	header, facts := pull.Header, &pull.Facts
	own := map[string]bool{}
	for _, commit := range commits {
		own[commit.SHA] = true
	}
	pull.mergeBase, facts.TreeSHA = header.Base.SHA, header.Head.SHA
	for _, commit := range commits {
		facts.Commits.Value = append(facts.Commits.Value, rules.Commit{SHA: commit.SHA, Tree: commit.Git.Tree.SHA, Message: commit.Git.Message})
		if commit.SHA == header.Head.SHA {
			facts.TreeSHA = commit.Git.Tree.SHA
		}
		for _, parent := range commit.Parents {
			if !own[parent.SHA] {
				pull.mergeBase = parent.SHA
			}
		}
	}
	if len(commits) == header.Commits && (len(commits) == 0 || own[header.Head.SHA]) {
		facts.Commits.Sight = rules.Seen
	} else {
		facts.Commits.Why = fmt.Sprintf("GitHub listed %d of %d commits, or not those of this head.", len(commits), header.Commits)
	}
	local.DescribeByCommits(facts)
}
