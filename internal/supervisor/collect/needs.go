package collect

import (
	"context"
	"fmt"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
)

// OpenPulls is every open pull request, newest first.
func OpenPulls() Need[[]github.Pull] {
	return Need[[]github.Pull]{"the open pull requests", func(ctx context.Context, co *Collector) ([]github.Pull, error) {
		return co.source.OpenPulls(ctx)
	}}
}

// Quota has GitHub say what is left of the rate limit, which costs none of it. The answer is in the next Budget.
func Quota() Need[struct{}] {
	return Need[struct{}]{"the rate limit", func(ctx context.Context, co *Collector) (struct{}, error) { return struct{}{}, co.repo.AskQuota(ctx) }}
}

// OpenHeads is the number and head of every open pull request, oldest first.
func OpenHeads() Need[[]Head] {
	return Need[[]Head]{"the open heads", func(ctx context.Context, co *Collector) ([]Head, error) { return co.source.OpenHeads(ctx) }}
}

// WithHead is the open pull requests with a head commit. beside names one that has been read, or is zero.
func WithHead(sha string, beside int) Need[[]int] {
	return Need[[]int]{"the pull requests at " + sha, func(ctx context.Context, co *Collector) ([]int, error) {
		return co.source.WithHead(ctx, sha, beside)
	}}
}

// Rollups is what a sweep sees of the open pull requests at no cost beyond OpenPulls.
func Rollups() Need[map[int]OpenPull] {
	return Need[map[int]OpenPull]{"the rollups", func(ctx context.Context, co *Collector) (map[int]OpenPull, error) {
		return co.source.Rollups(ctx, false), nil
	}}
}

// ClosedPulls is the closed pull requests that were updated since a moment.
func ClosedPulls(since time.Time) Need[[]github.Pull] {
	return Need[[]github.Pull]{"the pull requests closed since " + since.Format(time.RFC3339), func(ctx context.Context, co *Collector) ([]github.Pull, error) {
		return co.repo.ClosedPulls(ctx, since)
	}}
}

// RecentCommits is at least ten of the latest commits of the default branch, newest first.
func RecentCommits() Need[[]github.Commit] {
	return Need[[]github.Commit]{"the tip of the default branch", func(ctx context.Context, co *Collector) ([]github.Commit, error) {
		recent, err := co.recentCommits(ctx)
		return recent.commits, err
	}}
}

// Mainline is up to a hundred of them, which may take a request more.
func Mainline() Need[[]github.Commit] {
	return Need[[]github.Commit]{"the default branch", func(ctx context.Context, co *Collector) ([]github.Commit, error) {
		return co.latestCommits(ctx)
	}}
}

// CommitsSince is the commits of the default branch since a moment, newest first.
func CommitsSince(since time.Time) Need[[]github.Commit] {
	return Need[[]github.Commit]{"the commits since " + since.Format(time.RFC3339), func(ctx context.Context, co *Collector) ([]github.Commit, error) {
		return co.repo.CommitsSince(ctx, since)
	}}
}

// Comments is every comment on an issue or a pull request.
func Comments(number int) Need[[]github.Comment] {
	return Need[[]github.Comment]{fmt.Sprint("the comments on #", number), func(ctx context.Context, co *Collector) ([]github.Comment, error) {
		return co.source.Comments(ctx, number)
	}}
}

// CommentsSince is the comments anywhere in the repository that were made or edited since a moment.
func CommentsSince(since time.Time) Need[[]github.Comment] {
	return Need[[]github.Comment]{"the comments since " + since.Format(time.RFC3339), func(ctx context.Context, co *Collector) ([]github.Comment, error) {
		return co.repo.CommentsSince(ctx, since)
	}}
}

// Issue is one issue of the repository.
func Issue(number int) Need[github.Issue] {
	return Need[github.Issue]{fmt.Sprint("the issue #", number), func(ctx context.Context, co *Collector) (github.Issue, error) {
		return co.repo.Issue(ctx, number)
	}}
}

// CanWrite is whether an account has write access.
func CanWrite(login string) Need[bool] {
	return Need[bool]{"the rights of " + login, func(ctx context.Context, co *Collector) (bool, error) { return co.canWrite(ctx, login) }}
}

func (co *Collector) canWrite(ctx context.Context, login string) (bool, error) {
	return co.writers.Get(login, func() (bool, error) { return co.source.CanWrite(ctx, login) })
}

// IsMaintainer reports whether the policy makes a user a maintainer. It asks for their write access
// only if that would make a difference.
func IsMaintainer(policy health.Policy, user github.User, canWrite func() (bool, error)) (bool, error) {
	with, without := policy.IsMaintainer(user.Login, user.IsBot(), true), policy.IsMaintainer(user.Login, user.IsBot(), false)
	if with == without {
		return with, nil
	}
	return canWrite()
}

// ChecksOn is some of CI on a commit.
func ChecksOn(sha string, wanted Wanted) Need[Checks] {
	return Need[Checks]{fmt.Sprintf("the checks on %s %+v", sha, wanted), func(ctx context.Context, co *Collector) (Checks, error) {
		return co.source.Checks(ctx, sha, wanted)
	}}
}

// SpotCheck is a sweep's look at a pull request that seems unchanged.
type SpotCheck struct {
	Number int
	Head   string
	Wanted Wanted
	// Merging is set if its merge was refused, to find out whether it still would be.
	Merging bool
	// AskConflict and AskReviews have those read too, each for a request.
	AskConflict, AskReviews bool

	// With neither Conflict nor Clean, GitHub has yet to work it out.
	Conflict, Clean bool
	Opinions        string // a digest of its reviews
	Mergeable       bool   // if so, nothing else was read
	Found           Checks
	Rollup          *Rollup // if the sweep had one, in place of any request
}

// SpotChecks makes a sweep's spot checks. There is one set of them for each revision of the state.
func SpotChecks(checks []SpotCheck) Need[[]SpotCheck] {
	return Need[[]SpotCheck]{"the spot checks", func(ctx context.Context, co *Collector) ([]SpotCheck, error) {
		return parallel.Each(checks, parallel.Wide, func(check SpotCheck) (SpotCheck, error) {
			if check.Merging || check.AskConflict {
				header, err := co.repo.Pull(ctx, check.Number)
				check.Conflict = header.HasConflicts()
				check.Clean = check.AskConflict && !check.Conflict && header.MergeableState != "unknown"
				if check.Mergeable = check.Merging && !header.IsStuck(); check.Mergeable || err != nil {
					return check, err
				}
			}
			if check.AskReviews {
				reviews, err := co.repo.Reviews(ctx, check.Number)
				if check.Opinions = OpinionsDigest(reviews); err != nil {
					return check, err
				}
			}
			var err error
			check.Found, err = co.source.Checks(ctx, check.Head, check.Wanted)
			return check, err
		})
	}}
}
