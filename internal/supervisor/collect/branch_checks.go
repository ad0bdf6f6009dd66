package collect

import (
	"context"
	"slices"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	// nearCommits is how many commits are searched one by one, before the runs are asked where to look.
	nearCommits = 3
	// namedReads is how many checks are asked for by name. Wiggum's own runs crowd the default
	// branch's commits, so the whole list pays only for more.
	namedReads = 2
)

// branchChecks reads the results of some checks on the commits of a base branch.
type branchChecks struct {
	co        *Collector
	names     []string
	checkRuns parallel.Memo[[2]string, []github.CheckRun] // by commit and name
	statuses  parallel.Memo[string, []github.Status]
	runs      parallel.Memo[string, []github.Run] // by commit or by event
	branch    parallel.Memo[struct{}, string]
}

// branchResult is what one commit says of one check.
type branchResult struct {
	state rules.GateState // empty with no finished result
	suite int64
	// open is whether a result may yet come: the check is running, or was cancelled.
	open bool
	// disputed is whether another run on the commit went the other way.
	disputed bool
}

// walk goes back from the tip to the first finished result. It leaps over the commits that an
// earlier walk found to have none.
func (b *branchChecks) walk(ctx context.Context, name string, line []string, known state.GateMemory) (state.GateMemory, error) {
	found := state.GateMemory{State: rules.GateUnknown}
	end := slices.Index(line, known.Through)
	if end >= 0 {
		line = slices.Clone(line[:end+1])
	}
	if known.SHA != "" {
		line = lists.AppendNew(line, known.SHA)
	}
	for i := 0; i < len(line); i++ {
		if i == nearCommits && end < 0 {
			likely, err := b.lastRunCommits(ctx)
			if err != nil {
				return found, err
			}
			line = slices.Insert(line, i, lists.Keep(likely, func(sha string) bool { return !slices.Contains(line[:i], sha) })...)
		}
		sha := line[i]
		result, err := b.read(ctx, sha, name)
		if err == nil && result.disputed && (sha != known.SHA || result.suite != known.Suite || result.state != known.State) {
			result, err = b.resolve(ctx, sha, name)
		}
		if err != nil {
			return found, err
		}
		if i == 0 || (result.open && sha != known.SHA) {
			found.Through = sha
		}
		if result.state != "" {
			found.State, found.SHA, found.Suite = result.state, sha, result.suite
			break
		}
	}
	return found, nil
}

// lastRunCommits returns the commit of each workflow's last finished run on the default branch, newest first.
func (b *branchChecks) lastRunCommits(ctx context.Context) ([]string, error) {
	branch, err := b.defaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	byEvent, err := parallel.Each([]string{"push", "schedule", "workflow_dispatch"}, parallel.Wide, func(event string) ([]github.Run, error) {
		return b.runs.Get(event, func() ([]github.Run, error) { return b.co.repo.LatestRuns(ctx, branch, event) })
	})
	var workflows, commits []string
	for _, run := range slices.Backward(oldestFirst(slices.Concat(byEvent...))) {
		if tells(conclusionOf(run.Status, run.Conclusion)) && !slices.Contains(workflows, run.Path) {
			workflows, commits = append(workflows, run.Path), lists.AppendNew(commits, run.HeadSHA)
		}
	}
	return commits, err
}

func (b *branchChecks) defaultBranch(ctx context.Context) (string, error) {
	return b.branch.Get(struct{}{}, func() (string, error) { return b.co.repo.DefaultBranch(ctx) })
}

// read finds a check's latest result on a commit that tells something.
func (b *branchChecks) read(ctx context.Context, sha, name string) (branchResult, error) {
	runs, err := b.named(ctx, sha, name)
	if err != nil || len(runs) > 0 { // A name belongs to a check run or to a status.
		return latestOf(runs), err
	}
	statuses, err := b.statuses.Get(sha, func() ([]github.Status, error) {
		found, err := b.co.source.Checks(ctx, sha, Wanted{Statuses: true})
		return found.Statuses, err
	})
	var result branchResult
	for _, status := range lists.Keep(statuses, func(s github.Status) bool { return s.Context == name }) {
		if conclusion := statusConclusion(status.State); tells(conclusion) {
			result.state = colour(conclusion)
			break
		}
		result.open = true
	}
	return result, err
}

func (b *branchChecks) named(ctx context.Context, sha, name string) ([]github.CheckRun, error) {
	filter := name
	if len(b.names) > namedReads {
		filter = ""
	}
	runs, err := b.checkRuns.Get([2]string{sha, filter}, func() ([]github.CheckRun, error) {
		found, err := b.co.source.Checks(ctx, sha, Wanted{CheckRuns: true, Name: filter})
		return found.CheckRuns, err
	})
	return lists.Keep(runs, func(run github.CheckRun) bool { return run.Name == name }), err
}

// resolve settles a commit on which runs disagree: other branches' runs do not count, and each
// workflow's latest must be green.
func (b *branchChecks) resolve(ctx context.Context, sha, name string) (result branchResult, err error) {
	var checks []github.CheckRun
	var runs []github.Run
	var branch string
	err = parallel.Together(
		func() (err error) { checks, err = b.named(ctx, sha, name); return err },
		func() (err error) { branch, err = b.defaultBranch(ctx); return err },
		func() (err error) {
			runs, err = b.runs.Get(sha, func() ([]github.Run, error) { return b.co.repo.RunsOnCommit(ctx, sha, "") })
			return err
		},
	)
	var sources []string
	bySource := map[string][]github.CheckRun{}
	for _, check := range checks {
		source := check.App.Slug
		if i := slices.IndexFunc(runs, func(run github.Run) bool { return run.SuiteID == check.Suite.ID }); i >= 0 {
			if source = runs[i].Path; runs[i].HeadBranch != branch {
				continue
			}
		}
		sources, bySource[source] = lists.AppendNew(sources, source), append(bySource[source], check)
	}
	for _, source := range sources {
		if latest := latestOf(bySource[source]); result.state == "" || (latest.state == rules.GateRed && result.state != rules.GateRed) {
			result = latest
		}
	}
	return result, err
}

// latestOf picks the result that finished last, from check runs that are newest first.
func latestOf(runs []github.CheckRun) branchResult {
	var result branchResult
	var latest time.Time
	for _, run := range runs {
		conclusion := conclusionOf(run.Status, run.Conclusion)
		if !tells(conclusion) {
			result.open = result.open || conclusion != rules.NotRun
			continue
		}
		result.disputed = result.disputed || (result.state != "" && result.state != colour(conclusion) && result.suite != run.Suite.ID)
		if result.state == "" || run.CompletedAt.After(latest) {
			latest, result.suite, result.state = run.CompletedAt, run.Suite.ID, colour(conclusion)
		}
	}
	return result
}

// tells reports whether a conclusion says anything about the code.
func tells(conclusion rules.Conclusion) bool {
	return !slices.Contains([]rules.Conclusion{rules.Unfinished, rules.Cancelled, rules.NotRun, "stale"}, conclusion)
}

func colour(conclusion rules.Conclusion) rules.GateState {
	if conclusion == rules.Success {
		return rules.GateGreen
	}
	return rules.GateRed
}

// firstParents leaves out the commits of merged branches, whose checks are not the default branch's.
func firstParents(commits []github.Commit) []string {
	var line []string
	for next := 0; next >= 0 && next < len(commits); {
		commit := commits[next]
		line = append(line, commit.SHA)
		next = slices.IndexFunc(commits, func(c github.Commit) bool { return len(commit.Parents) > 0 && c.SHA == commit.Parents[0].SHA })
	}
	return line
}

// failingOnBase names the checks that fail on the head and on the base that it was tested with.
func (co *Collector) failingOnBase(ctx context.Context, pull *Pull, checks []rules.Check) ([]string, error) {
	latest := map[string]rules.Check{}
	for _, check := range checks {
		latest[check.Name] = check
	}
	var names []string
	for _, check := range checks {
		if latest[check.Name] == check && check.Conclusion.Failed() {
			names = append(names, check.Name)
		}
	}
	base := &branchChecks{co: co, names: names}
	red, err := parallel.Each(names, parallel.Wide, func(name string) (string, error) {
		for _, sha := range lists.AppendNew([]string{pull.Header.Base.SHA}, pull.mergeBase) {
			result, err := base.read(ctx, sha, name)
			if err == nil && result.state == "" && result.open { // What came before it must tell.
				result, err = co.before(ctx, base, sha, name)
			}
			if err != nil || result.state == rules.GateRed {
				return name, err
			}
		}
		return "", nil
	})
	return lists.Keep(red, func(name string) bool { return name != "" }), err
}

// before returns a check's latest finished result on the few commits of the default branch before one.
func (co *Collector) before(ctx context.Context, base *branchChecks, sha, name string) (result branchResult, err error) {
	commits, err := co.latestCommits(ctx)
	line := firstParents(commits)
	at := slices.Index(line, sha)
	for i := at + 1; at >= 0 && i < min(len(line), at+1+nearCommits) && result.state == "" && err == nil; i++ {
		result, err = base.read(ctx, line[i], name)
	}
	return result, err
}
