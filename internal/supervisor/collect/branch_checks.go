package collect

import (
	"context"
	"fmt"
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
	// searchedSuites is how many workflows are asked for a check that no commit shows.
	searchedSuites = 5
)

// branchChecks reads the results of some checks on the commits of a base branch.
type branchChecks struct {
	co        *Collector
	names     []string
	checkRuns parallel.Memo[[2]string, []github.CheckRun] // by commit and name, or by suite
	statuses  parallel.Memo[string, []github.Status]
	runs      parallel.Memo[string, []github.Run] // by commit or by event
	branch    parallel.Memo[struct{}, string]
	// known is where each check was last found.
	known map[string]state.GateMemory
}

// branchResult is what one commit says of one check.
type branchResult struct {
	state rules.GateState // empty with no finished result
	suite int64
	// open is whether a result may yet come: the check is running, or was cancelled.
	open bool
	// disputed is whether another run on the commit went the other way.
	disputed bool
	// provisional is whether it failed in a run that may yet end as cancelled.
	provisional bool
	// oncePassed is whether any run on the commit was green.
	oncePassed bool
}

// walk goes back from the tip to the first finished result. It leaps over the commits that an
// earlier walk found to have none.
func (b *branchChecks) walk(ctx context.Context, name string, line []string) (state.GateMemory, error) {
	known, found := b.known[name], state.GateMemory{State: rules.GateUnknown}
	end := slices.Index(line, known.Through)
	if line = slices.Clone(line); end >= 0 { // Other checks are walked at the same time.
		line = line[:end+1]
	}
	if known.SHA != "" {
		line = lists.AppendNew(line, known.SHA)
	}
	for i := 0; i < len(line); i++ {
		if i == nearCommits && end < 0 {
			last, err := b.lastRuns(ctx)
			if err != nil {
				return found, err
			}
			var likely []string
			for _, run := range lists.Keep(last, func(run github.Run) bool { return !slices.Contains(line[:i], run.HeadSHA) }) {
				likely = lists.AppendNew(likely, run.HeadSHA)
			}
			line = slices.Insert(line, i, likely...)
		}
		sha := line[i]
		result, err := b.read(ctx, sha, name)
		if err == nil && result.state == "" && sha == known.SHA && known.Suite != 0 {
			result, err = b.readSuite(ctx, known.Suite, name)
		}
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
			return result.remembered(found.Through, sha), nil
		}
	}
	if end >= 0 && known.SHA == "" { // The suites were searched before.
		return found, nil
	}
	return b.searchSuites(ctx, name, found)
}

func (r branchResult) remembered(through, sha string) state.GateMemory {
	memory := state.GateMemory{State: r.state, SHA: sha, Suite: r.suite, Through: through}
	if r.provisional {
		memory.Suite = 0 // so that its run is asked again
	}
	return memory
}

// searchSuites looks in each workflow's last run for a check that no commit shows. GitHub searches
// only a commit's newest suites, and wiggum's own runs can push all others out of those.
func (b *branchChecks) searchSuites(ctx context.Context, name string, none state.GateMemory) (state.GateMemory, error) {
	last, err := b.lastRunsToSearch(ctx)
	for i := 0; i < len(last) && err == nil; i++ {
		var result branchResult
		if result, err = b.readSuite(ctx, last[i].SuiteID, name); result.state != "" {
			return result.remembered(none.Through, last[i].HeadSHA), err
		}
	}
	return none, err
}

func (b *branchChecks) lastRunsToSearch(ctx context.Context) ([]github.Run, error) {
	last, err := b.lastRuns(ctx)
	last = lists.Keep(last, func(run github.Run) bool { return !namedForWiggum(run.Path) })
	return last[:min(len(last), searchedSuites)], err
}

func (b *branchChecks) inSuite(ctx context.Context, suite int64) ([]github.CheckRun, error) {
	runs, err := b.checkRuns.Get([2]string{"", fmt.Sprint(suite)}, func() ([]github.CheckRun, error) { return b.co.repo.SuiteCheckRuns(ctx, suite) })
	if github.IsNotFound(err) { // Its run was deleted.
		return nil, nil
	}
	return runs, err
}

func (b *branchChecks) readSuite(ctx context.Context, suite int64, name string) (branchResult, error) {
	runs, err := b.inSuite(ctx, suite)
	if err != nil {
		return branchResult{}, err
	}
	return b.latestOf(ctx, lists.Keep(runs, func(run github.CheckRun) bool { return run.Name == name }))
}

// lastRuns returns each workflow's last finished run on the default branch, newest first.
func (b *branchChecks) lastRuns(ctx context.Context) ([]github.Run, error) {
	branch, err := b.defaultBranch(ctx)
	if err != nil {
		return nil, err
	}
	byEvent, err := parallel.Each([]string{"push", "schedule", "workflow_dispatch"}, parallel.Wide, func(event string) ([]github.Run, error) {
		return b.runs.Get(event, func() ([]github.Run, error) { return b.co.repo.LatestRuns(ctx, branch, event) })
	})
	var last []github.Run
	for _, run := range slices.Backward(oldestFirst(slices.Concat(byEvent...))) {
		if tells(conclusionOf(run.Status, run.Conclusion)) && !slices.ContainsFunc(last, func(later github.Run) bool { return later.Path == run.Path }) {
			last = append(last, run)
		}
	}
	return last, err
}

func (b *branchChecks) defaultBranch(ctx context.Context) (string, error) {
	return b.branch.Get(struct{}{}, func() (string, error) { return b.co.repo.DefaultBranch(ctx) })
}

// read finds a check's latest result on a commit that tells something.
func (b *branchChecks) read(ctx context.Context, sha, name string) (branchResult, error) {
	runs, err := b.named(ctx, sha, name)
	if err != nil {
		return branchResult{}, err
	}
	if len(runs) > 0 { // A name belongs to a check run or to a status.
		return b.latestOf(ctx, runs)
	}
	statuses, err := b.statusesOn(ctx, sha)
	var result branchResult
	for _, status := range lists.Keep(statuses, func(s github.Status) bool { return s.Context == name }) {
		conclusion := statusConclusion(status.State)
		result.oncePassed = result.oncePassed || conclusion == rules.Success
		switch {
		case result.state != "":
		case tells(conclusion):
			result.state = colour(conclusion)
		default:
			result.open = true
		}
	}
	return result, err
}

func (b *branchChecks) statusesOn(ctx context.Context, sha string) ([]github.Status, error) {
	return b.statuses.Get(sha, func() ([]github.Status, error) {
		found, err := b.co.source.Checks(ctx, sha, Wanted{Statuses: true})
		return found.Statuses, err
	})
}

func (b *branchChecks) named(ctx context.Context, sha, name string) ([]github.CheckRun, error) {
	filter := name
	if len(b.names) > namedReads || slices.ContainsFunc(b.names, isGlob) {
		filter = ""
	}
	runs, err := b.onCommit(ctx, sha, filter)
	return lists.Keep(runs, func(run github.CheckRun) bool { return run.Name == name }), err
}

// onCommit reads the check runs of one name, or with none of all.
func (b *branchChecks) onCommit(ctx context.Context, sha, name string) ([]github.CheckRun, error) {
	return b.checkRuns.Get([2]string{sha, name}, func() ([]github.CheckRun, error) {
		found, err := b.co.source.Checks(ctx, sha, Wanted{CheckRuns: true, Name: name})
		return found.CheckRuns, err
	})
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
	if err != nil {
		return result, err
	}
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
		latest, err := b.latestOf(ctx, bySource[source])
		if err != nil {
			return result, err
		}
		if result.state == "" || (latest.state == rules.GateRed && result.state != rules.GateRed) {
			result = latest
		}
	}
	return result, nil
}

// latestOf passes over the failures of cancelled runs. It asks about a failure until that is remembered.
func (b *branchChecks) latestOf(ctx context.Context, runs []github.CheckRun) (branchResult, error) {
	runs = slices.Clone(runs)
	for {
		result := lastFinished(runs)
		ofActions := func(run github.CheckRun) bool { return run.Suite.ID == result.suite && run.App.Slug == actionsApp }
		if result.state != rules.GateRed || !slices.ContainsFunc(runs, ofActions) {
			return result, nil
		}
		if known := b.known[runs[0].Name]; known.State == rules.GateRed && known.Suite == result.suite {
			return result, nil
		}
		cancelled, final, err := b.co.cancelledIn(ctx, result.suite, runs)
		if err != nil || len(cancelled) == 0 {
			result.provisional = !final
			return result, err
		}
		for i, run := range runs {
			if slices.Contains(cancelled, run.ID) {
				runs[i].Conclusion = string(rules.Cancelled)
			}
		}
	}
}

// lastFinished picks the result that finished last, from check runs that are newest first.
func lastFinished(runs []github.CheckRun) branchResult {
	var result branchResult
	var latest time.Time
	for _, run := range runs {
		conclusion := conclusionOf(run.Status, run.Conclusion)
		if !tells(conclusion) {
			result.open = result.open || conclusion != rules.NotRun
			continue
		}
		result.oncePassed = result.oncePassed || conclusion == rules.Success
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
