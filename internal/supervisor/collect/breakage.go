package collect

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/revert"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// tracedCommits is how many commits are asked when a red check was last green, before the memory is trusted.
const tracedCommits = 10

// Breakage is what lies between a green gate and a red one.
type Breakage struct {
	// Red lists the checks that have failed for certain.
	Red []string
	// Green is the last commit on which they all passed, or "" if none is in sight.
	Green string
	// Suspects were merged after Green and before the checks failed, and Later since. Both are oldest first.
	Suspects, Later []int
	// Sole is the suspect that is all that lies between green and red, or zero.
	Sole int
}

// BreakageOf traces some red checks of the gate back to where they were green.
func BreakageOf(red map[string]state.GateMemory) Need[Breakage] {
	names := slices.Sorted(maps.Keys(red))
	return Need[Breakage]{"what broke " + strings.Join(names, ", "), func(ctx context.Context, co *Collector) (Breakage, error) {
		commits, err := co.latestCommits(ctx)
		if err != nil {
			return Breakage{}, err
		}
		branch, line := &branchChecks{co: co, names: names}, firstParents(commits)
		var breakage Breakage
		whole := turn{firstRed: len(line)}
		for _, name := range names {
			switch cancelling, err := branch.mayBeCancelling(ctx, name, red[name]); {
			case err != nil:
				return Breakage{}, err
			case cancelling:
				continue
			}
			own, err := branch.trace(ctx, name, red[name], line)
			if err != nil {
				return Breakage{}, err
			}
			breakage.Red, whole = append(breakage.Red, name), turn{max(whole.green, own.green), min(whole.firstRed, own.firstRed)}
		}
		if len(breakage.Red) > 0 && whole.green < len(line) {
			err = breakage.findMerges(ctx, co.repo, commits, whole)
		}
		return breakage, err
	}}
}

// turn is where a check went from green to red, as places in a line of commits that is newest first.
// Green is past its end if it was not seen.
type turn struct{ green, firstRed int }

// mayBeCancelling reports whether a check failed beside a cancelled job, in a run that has yet to say
// whether it was cancelled as a whole.
func (b *branchChecks) mayBeCancelling(ctx context.Context, name string, red state.GateMemory) (bool, error) {
	if red.Suite != 0 {
		return false, nil
	}
	result, err := b.read(ctx, red.SHA, name)
	if err != nil || !result.provisional {
		return result.state != rules.GateRed, err
	}
	jobs, err := b.inSuite(ctx, result.suite)
	return slices.ContainsFunc(jobs, func(job github.CheckRun) bool { return job.Conclusion == string(rules.Cancelled) }), err
}

func (b *branchChecks) trace(ctx context.Context, name string, red state.GateMemory, line []string) (turn, error) {
	start := slices.Index(line, red.SHA)
	found := turn{len(line), start}
	if start < 0 {
		return found, nil
	}
	if remembered := slices.Index(line, red.Green); remembered >= start {
		found.green = remembered
	}
	for i := start; i < min(found.green, start+tracedCommits); i++ {
		result, err := b.read(ctx, line[i], name)
		if err == nil && result.disputed {
			result, err = b.resolve(ctx, line[i], name)
		}
		if err != nil {
			return found, err
		}
		if result.state == rules.GateRed {
			found.firstRed = i
		}
		if result.oncePassed {
			found.green = i
		}
	}
	return found, nil
}

func (b *Breakage) findMerges(ctx context.Context, repo *github.Repo, commits []github.Commit, at turn) error {
	line := firstParents(commits)
	if b.Green = line[at.green]; at.green == 0 {
		return nil
	}
	var dates []time.Time
	for _, commit := range lists.Keep(commits, func(c github.Commit) bool { return slices.Contains(line[:at.green], c.SHA) }) {
		dates = append(dates, commit.Git.Committer.Date)
	}
	const clockSkew = time.Hour
	closed, err := repo.ClosedPulls(ctx, slices.MinFunc(dates, time.Time.Compare).Add(-clockSkew))
	if err != nil {
		return err
	}
	for i, sha := range slices.Backward(line[:at.green]) {
		for _, pull := range lists.Keep(closed, func(p github.Pull) bool { return p.IsMerged() && p.MergeCommitSHA == sha }) {
			if i >= at.firstRed {
				b.Suspects = append(b.Suspects, pull.Number)
			} else {
				b.Later = append(b.Later, pull.Number)
			}
		}
	}
	if len(b.Suspects) != 1 {
		return nil
	}
	// A commit that was pushed beside it is as likely to be the cause.
	pull := closed[slices.IndexFunc(closed, func(p github.Pull) bool { return p.Number == b.Suspects[0] })]
	if pull.MergeCommitSHA != line[at.firstRed] {
		return nil
	}
	before := b.Green
	if at.firstRed+1 < at.green {
		before, err = revert.Before(ctx, repo, pull)
	}
	if before == b.Green {
		b.Sole = pull.Number
	}
	return err
}
