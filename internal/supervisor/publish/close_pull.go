package publish

import (
	"context"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
)

// ClosePull closes the pull request that a maintainer has rejected.
type ClosePull struct {
	Ordered time.Time `json:"ordered"`
}

// Arrived is also true of one that a person has reopened since.
func (c ClosePull) Arrived(ctx context.Context, d Delivery) (bool, error) {
	pull, err := d.Repo.Pull(ctx, d.Message.Issue)
	if err != nil || !pull.IsOpen() {
		return err == nil, err
	}
	return personDid(ctx, d.Repo, pull.Number, "reopened", c.Ordered)
}

// Apply closes it, and has the next pass settle it: what GITHUB_TOKEN does brings no event.
func (c ClosePull) Apply(ctx context.Context, d Delivery) (string, error) {
	if arrived, err := c.Arrived(ctx, d); arrived || err != nil {
		return "", err
	}
	if err := d.Repo.ClosePull(ctx, d.Message.Issue); err != nil {
		return "", err
	}
	d.Again = lists.AppendNew(d.Again, d.Message.Issue)
	return "", nil
}
