package collect

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/rules"
)

// Base is the branch that a pull request would be merged into, as it stands now.
type Base struct {
	rules.BaseBranch
	Tip      string
	HasQueue bool
}

// BaseOf reads a pull request's base. A default branch that has not moved costs no request of its own.
func BaseOf(pull Pull) Need[Base] {
	header := pull.Header
	name := fmt.Sprintf("the base %s of #%d at %s", header.Base.Ref, header.Number, header.Head.SHA)
	return Need[Base]{name, func(ctx context.Context, co *Collector) (base Base, err error) {
		base.Changes, base.HasQueue = rules.Absent[[]rules.File](""), pull.Extras.HasQueue
		if base.Tip, err = co.baseTip(ctx, header, co.recentCommits); err != nil {
			return base, err
		}
		if header.Base.Ref != header.Base.Repo.DefaultBranch {
			if base.EndedPull, err = co.endedPull(ctx, header.Base.Ref, base.Tip); base.EndedPull != 0 || err != nil {
				return base, err
			}
		}
		if base.Tip == pull.mergeBase || base.HasQueue || co.policy.Rules.Fresh == rules.FreshNever {
			return base, nil
		}
		if !pull.Extras.Known {
			if base.HasQueue, err = co.hasQueue(ctx, header.Base.Ref); base.HasQueue || err != nil {
				return base, err
			}
		}
		base.Changes, err = co.changesSince(ctx, header.Head.SHA, base.Tip)
		return base, err
	}}
}

// BaseTipNow is the last commit of a pull request's base, as of the source's last Renew.
func (co *Collector) BaseTipNow(ctx context.Context, pull github.Pull) (string, error) {
	return co.baseTip(ctx, pull, co.readRecent)
}

// baseTip does not go by the header, whose base commit is that of the last push.
func (co *Collector) baseTip(ctx context.Context, pull github.Pull, mainline func(context.Context) (recentCommits, error)) (string, error) {
	if pull.Base.Ref != pull.Base.Repo.DefaultBranch {
		tip, err := co.repo.BranchHead(ctx, pull.Base.Ref)
		if err == nil && tip.SHA == "" {
			err = fmt.Errorf("its base %s is gone", rules.Code(pull.Base.Ref))
		}
		return tip.SHA, err
	}
	tip, err := tipOf(mainline(ctx))
	return tip.SHA, err
}

func tipOf(recent recentCommits, err error) (github.Commit, error) {
	if err != nil {
		return github.Commit{}, err
	}
	if len(recent.commits) == 0 {
		return github.Commit{}, errors.New("GitHub lists no commit of the default branch")
	}
	return recent.commits[0], nil
}

func (co *Collector) hasQueue(ctx context.Context, branch string) (bool, error) {
	return co.queues.Get(branch, func() (bool, error) { return co.repo.HasMergeQueue(ctx, branch) })
}

// endedPull returns a branch's own pull request if that has landed or closed, and otherwise zero.
func (co *Collector) endedPull(ctx context.Context, branch, tip string) (int, error) {
	pulls, err := co.repo.PullsFrom(ctx, branch)
	if len(pulls) == 0 || slices.ContainsFunc(pulls, github.Pull.IsOpen) {
		return 0, err
	}
	last := pulls[0]
	// A person's branch that has gone on since, as `develop` does after a release, will be merged again.
	owner := co.policy.Owner(rules.Facts{Author: last.User.Login, Branch: branch, Labels: last.LabelNames()})
	if owner == "" && last.Head.SHA != tip {
		return 0, nil
	}
	return last.Number, nil
}

// changesSince reads what a base has changed since its merge base with a head.
func (co *Collector) changesSince(ctx context.Context, head, tip string) (rules.Fact[[]rules.File], error) {
	compared, err := co.repo.Compare(ctx, head, tip)
	switch {
	case github.HasStatus(err, http.StatusUnprocessableEntity): // It is too large to work out.
		return rules.Fact[[]rules.File]{Sight: rules.Unknowable}, nil
	case err != nil || compared.Ahead == 0:
		return rules.Absent[[]rules.File](""), err
	}
	changes := rules.Known([]rules.File{})
	if compared.Cut {
		changes.Sight = rules.Unknowable
	}
	for _, change := range compared.Files {
		file, complete := fileOf(change)
		if !complete && change.Deletions > 0 { // Only lines that are gone can have taken a name away.
			file.Unread = "GitHub shows no diff of it."
		}
		changes.Value = append(changes.Value, file)
	}
	return changes, nil
}
