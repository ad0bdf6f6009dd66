package collect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/wiggum/wiggum/internal/evidence"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	artifactLimit   = 256 << 20
	downloadsAtOnce = 4
)

// unreadableReport is a fault in an artifact itself, which trying again will not mend.
type unreadableReport struct{ why string }

func (u *unreadableReport) Error() string { return u.why }

// reportReader reads the reports in a pull request's artifacts. It keeps what it downloads until it is closed.
type reportReader struct {
	co        *Collector
	pull      *Pull
	latest    parallel.Memo[struct{}, github.RecentArtifacts]
	brokeOff  bool // a run on the head did not pass
	listed    parallel.Memo[int64, []github.Artifact]
	downloads parallel.Memo[int64, github.Download]
	mu        sync.Mutex
	files     []github.Download
}

func (r *reportReader) close() {
	for _, file := range r.files {
		_ = file.Close() // It was only read; the system clears what is left of a temporary file.
	}
}

// readHead fills in the evidence, once every run on the head has finished.
func (r *reportReader) readHead(ctx context.Context, runs []github.Run, remembered *state.ReportMemory) error {
	pull := r.pull
	runs = lists.Keep(withoutReplaced(runs), func(run github.Run) bool { return !r.co.policy.Rules.Ignores(run.Name) })
	attempts := append([]string{pull.Header.Head.SHA, pull.mergeBase, fmt.Sprint(pull.Facts.Files.Sight)}, r.co.policy.Artifacts...)
	for _, run := range runs {
		if run.Status != "completed" && r.awaits(run) {
			pull.Facts.Evidence, pull.Reports = rules.Absent[rules.Evidence]("CI has not finished"), remembered
			return nil
		}
		attempts = append(attempts, fmt.Sprint(run.ID, " ", run.Attempt, " ", run.Conclusion))
	}
	pull.Reports = remembered
	if remembered == nil || remembered.Attempts != state.Digest(attempts...) {
		fact, err := r.headEvidence(ctx, runs)
		if err != nil {
			return err
		}
		pull.Reports = &state.ReportMemory{Attempts: state.Digest(attempts...), Evidence: fact}
	}
	pull.Facts.Evidence = pull.Reports.Evidence
	return nil
}

// awaits reports whether the verdict waits for an unfinished run: not if only ignored jobs are left.
func (r *reportReader) awaits(run github.Run) bool {
	left := lists.Keep(r.pull.Facts.CI.Value.Checks, func(c rules.Check) bool { return c.RunID == run.ID && c.Conclusion == rules.Unfinished })
	return len(left) == 0 || slices.ContainsFunc(left, func(c rules.Check) bool { return !r.co.policy.Rules.Ignores(c.Name) })
}

func (r *reportReader) headEvidence(ctx context.Context, runs []github.Run) (rules.Fact[rules.Evidence], error) {
	artifacts, err := r.newest(ctx, runs, time.Time{})
	if err != nil {
		return rules.Fact[rules.Evidence]{}, err
	}
	r.brokeOff = !allPassed(runs)
	found, err := r.tally(ctx, artifacts, r.pull.mergeBase)
	if unreadable, ok := errors.AsType[*unreadableReport](err); ok {
		return rules.Fact[rules.Evidence]{Sight: rules.Unknowable, Why: unreadable.why}, nil
	}
	if err != nil || found.TestReports+found.LintReports+len(found.Proofs) == 0 {
		return rules.Absent[rules.Evidence]("no artifact of CI holds a report"), err
	}
	// A run that broke off leaves tests out for that reason.
	if r.brokeOff {
		found.Vanished, found.VanishedCount, found.UnrunPackages, found.UnrunTests = nil, 0, nil, 0
	}
	// CI ran on a merge with the base as it was then, where a test may have been removed.
	if tip := r.pull.Header.Base.SHA; found.VanishedCount > 0 && tip != r.pull.mergeBase {
		again, err := r.tally(ctx, artifacts, tip)
		if err != nil {
			return rules.Fact[rules.Evidence]{}, err
		}
		if again.Compared && len(again.Vanished) == again.VanishedCount {
			found.Vanished = lists.Keep(found.Vanished, func(test rules.Test) bool { return slices.Contains(again.Vanished, test) })
			found.VanishedCount = len(found.Vanished)
		}
	}
	return rules.Known(found), nil
}

func allPassed(runs []github.Run) bool {
	return !slices.ContainsFunc(latestRuns(runs), func(run github.Run) bool { return run.Conclusion != string(rules.Success) })
}

// latestRuns returns the last run of each workflow and event that was not skipped as a whole.
func latestRuns(runs []github.Run) []github.Run {
	var latest []github.Run
	for _, run := range slices.Backward(runs) {
		again := func(later github.Run) bool { return later.Path == run.Path && later.Event == run.Event }
		if run.Conclusion != string(rules.NotRun) && !slices.ContainsFunc(latest, again) {
			latest = append(latest, run)
		}
	}
	return latest
}

// tally adds up some artifacts, and compares their tests with those of a base commit unless that is empty.
func (r *reportReader) tally(ctx context.Context, artifacts []github.Artifact, base string) (rules.Evidence, error) {
	tally := evidence.NewTally(r.pull.Header.Head.SHA, r.pull.Facts.Files.Value)
	if err := r.feed(ctx, artifacts, tally, tally.AddHead); err != nil {
		return rules.Evidence{}, err
	}
	alone := tally.Evidence()
	if base == "" || alone.TestReports == 0 {
		return alone, nil
	}
	runs, err := r.co.source.Runs(ctx, base, "push")
	if err == nil && len(runs) == 0 { // After a merge by GITHUB_TOKEN, CI is dispatched.
		runs, err = r.co.source.Runs(ctx, base, "workflow_dispatch")
	}
	if err != nil {
		return alone, err
	}
	runs = lists.Keep(withoutReplaced(oldestFirst(runs)), func(run github.Run) bool { return run.Status == "completed" && !namedForWiggum(run.Path) })
	if r.brokeOff && allPassed(runs) { // Then no test counts as gone, and the base has no failure to share.
		return alone, nil
	}
	theirs, err := r.newest(ctx, runs, time.Time{})
	if err != nil {
		return alone, err
	}
	// The base may run suites that pull requests do not.
	theirs = lists.Keep(theirs, func(b github.Artifact) bool {
		return !b.Expired && slices.ContainsFunc(artifacts, func(h github.Artifact) bool { return artifactKind(h) == artifactKind(b) })
	})
	err = r.feed(ctx, theirs, tally, tally.AddBase)
	if _, unreadable := errors.AsType[*unreadableReport](err); unreadable {
		return alone, nil // There is nothing to compare with, which is not this change's fault.
	}
	return tally.Evidence(), err
}

var serialNumbers = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[0-9a-f]{7,}|\d{3,}`) })

// artifactKind is an artifact's name without the run's number or the commit in it.
func artifactKind(artifact github.Artifact) string {
	return serialNumbers().ReplaceAllString(artifact.Name, "#")
}

// newest returns, for each workflow and event, the newest artifact of each name that the policy
// calls evidence; with a moment, as of then.
func (r *reportReader) newest(ctx context.Context, runs []github.Run, asOf time.Time) ([]github.Artifact, error) {
	runs = lists.Keep(runs, func(run github.Run) bool {
		return run.Conclusion != string(rules.NotRun) && run.Conclusion != string(rules.AwaitingApproval)
	})
	lists, err := r.list(ctx, runs)
	var newest []github.Artifact
	position := map[string]int{}
	for i, run := range runs {
		for _, artifact := range lists[i] {
			if !r.isWanted(artifact) || (!asOf.IsZero() && artifact.CreatedAt.After(asOf)) {
				continue
			}
			key := state.Digest(run.Path, run.Event, artifact.Name)
			if at, seen := position[key]; !seen {
				position[key], newest = len(newest), append(newest, artifact)
			} else if artifact.ID > newest[at].ID {
				newest[at] = artifact
			}
		}
	}
	return newest, err
}

func (r *reportReader) isWanted(artifact github.Artifact) bool {
	return evidence.ReadsArtifact(r.co.policy.Artifacts, artifact.Name)
}

// list returns each run's artifacts. The repository's own list often answers for all of them, the base's included.
func (r *reportReader) list(ctx context.Context, runs []github.Run) ([][]github.Artifact, error) {
	if len(runs) == 0 || len(r.co.policy.Artifacts) == 0 {
		return make([][]github.Artifact, len(runs)), nil
	}
	var latest github.RecentArtifacts
	unlisted := func(run github.Run) bool { _, listed := r.listed.Peek(run.ID); return !listed }
	if slices.ContainsFunc(runs, unlisted) {
		var err error
		if latest, err = r.ofRepository(ctx); err != nil {
			return make([][]github.Artifact, len(runs)), err
		}
	}
	doubted := r.doubted(runs, latest)
	return parallel.Each(runs, parallel.Wide, func(run github.Run) ([]github.Artifact, error) {
		if unlisted(run) && run.CreatedAt.After(latest.Since) && !slices.Contains(doubted, run) {
			return latest.Of(run, r.isWanted), nil
		}
		return r.ofRun(ctx, run)
	})
}

func (r *reportReader) ofRepository(ctx context.Context) (github.RecentArtifacts, error) {
	return r.latest.Get(struct{}{}, func() (github.RecentArtifacts, error) { return r.co.repo.LatestArtifacts(ctx) })
}

func (r *reportReader) ofRun(ctx context.Context, run github.Run) ([]github.Artifact, error) {
	return r.listed.Get(run.ID, func() ([]github.Artifact, error) { return r.co.repo.Artifacts(ctx, run.ID) })
}

// listAhead starts on the artifacts of a head whose CI has just ended, beside its patches. Where CI has never
// left a report, a lone run would be doubted anyway, and is asked at once. Each error comes back where it is used.
func (r *reportReader) listAhead(ctx context.Context, record *state.Record, index *state.Index) {
	header := r.pull.Header
	head, _ := r.co.source.HeadAtHand(header.Number)
	runs := lists.Keep(head.withoutAgents().Runs, func(run github.Run) bool { return !ownJobs(index.OwnJobs).inWorkflow(run.Path) })
	switch {
	case len(runs) == 0, len(r.co.policy.Artifacts) == 0, record.Reports != nil && record.Head == header.Head.SHA:
	case slices.ContainsFunc(runs, func(run github.Run) bool { return !tells(conclusionOf(run.Status, run.Conclusion)) }):
	case len(runs) == 1 && !index.HasReports:
		_, _ = r.ofRun(ctx, runs[0])
	default:
		_, _ = r.ofRepository(ctx)
	}
}

// doubted picks the runs of the head that are asked themselves, since the repository's list can lag:
// those of which it shows no report, or perhaps only an earlier attempt's. Requests allow a few, and
// fewer once there are reports to download, so runs with a test job come first and then the latest.
func (r *reportReader) doubted(runs []github.Run, latest github.RecentArtifacts) []github.Run {
	const withReports, withNone = 2, 5
	runs = lists.Keep(runs, func(run github.Run) bool { return run.HeadSHA == r.pull.Header.Head.SHA })
	doubted := lists.Keep(runs, func(run github.Run) bool { return run.Attempt > 1 || len(latest.Of(run, r.isWanted)) == 0 })
	testJobs := map[int64]int{}
	for _, check := range r.pull.Facts.CI.Value.Checks {
		if testWord().MatchString(check.Name) {
			testJobs[check.RunID] = 1
		}
	}
	slices.SortStableFunc(doubted, func(a, b github.Run) int {
		return cmp.Or(testJobs[a.ID]-testJobs[b.ID], a.UpdatedAt.Compare(b.UpdatedAt))
	})
	if len(doubted) < len(runs) {
		return lists.Last(doubted, withReports)
	}
	return lists.Last(doubted, withNone)
}

var testWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(^|[^a-z])tests?($|[^a-z])`) })

// feed downloads artifacts side by side, and reads them in turn.
func (r *reportReader) feed(ctx context.Context, artifacts []github.Artifact, tally *evidence.Tally, add func(string, io.Reader) error) error {
	files, err := parallel.Each(artifacts, downloadsAtOnce, func(artifact github.Artifact) (github.Download, error) { return r.download(ctx, artifact) })
	if err != nil {
		return err
	}
	for i, file := range files {
		if _, err := file.Seek(0, io.SeekStart); err != nil {
			return err
		}
		tally.BeginArtifact()
		if err := evidence.Unpack(file.File, add); err != nil {
			return &unreadableReport{fmt.Sprintf("The artifact %s cannot be read: %s", rules.Code(artifacts[i].Name), rules.Code(err.Error()))}
		}
	}
	return nil
}

func (r *reportReader) download(ctx context.Context, artifact github.Artifact) (github.Download, error) {
	return r.downloads.Get(artifact.ID, func() (file github.Download, err error) {
		if !artifact.Expired && artifact.Size <= artifactLimit {
			file, err = r.co.source.Artifact(ctx, artifact.ID, artifactLimit)
		}
		switch name := rules.Code(artifact.Name); {
		case artifact.Expired, github.HasStatus(err, http.StatusGone):
			return file, &unreadableReport{fmt.Sprintf("The artifact %s expired before it was read; run its workflow again.", name)}
		case artifact.Size > artifactLimit, errors.Is(err, github.ErrTooLarge):
			return file, &unreadableReport{fmt.Sprintf("The artifact %s is larger than %d MB; upload the reports in one of their own.", name, artifactLimit>>20)}
		case err != nil:
			return file, err
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.files = append(r.files, file)
		return file, nil
	})
}
