package publish

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/rules"
)

// Merging says whether a verdict is followed by a merge.
type Merging int

// The ways to merge.
const (
	NoMerge Merging = iota
	// MergeIfPossible is a sweep's, which tries for as long as a conflict or a review holds it up.
	MergeIfPossible
	// MergeOrFail is for one that an event or a command called for.
	MergeOrFail
)

// merge merges the commit that was judged, and has the next pass settle it.
func (v Verdict) merge(ctx context.Context, p *Publisher) (note string, err error) {
	number := v.Pull.Header.Number
	if err = p.Repo.Merge(ctx, number, v.Pull.Header.Head.SHA, p.Basis.Policy.MergeMethod); err != nil {
		p.notMerged[number] = rules.Code(err.Error())
	}
	switch {
	case err == nil:
		p.Merged = append(p.Merged, number)
	case github.HasStatus(err, http.StatusConflict):
		p.notMerged[number] = "The head moved after it was judged."
	case !github.HasStatus(err, http.StatusMethodNotAllowed):
		return "", err
	case v.Merging == MergeOrFail:
		return "", Lasting{fmt.Errorf("%s#%d was not merged: %w", p.Repo.FullName(), number, err)}
	default:
		return fmt.Sprintf("#%d is still not merged: %v", number, err), nil
	}
	p.Again = lists.AppendNew(p.Again, number)
	return "", nil
}

// TellMerge makes the answer to `/wiggum merge` depend on whether the pull request merged. The merge
// itself follows the verdict, and is never made from the outbox, on what may by then be stale.
type TellMerge bool

// Arrived leaves it to the message, which looks for the reaction or the refusal.
func (TellMerge) Arrived(context.Context, Delivery) (bool, error) { return true, nil }

// Apply refuses the command unless the pull request has merged.
func (TellMerge) Apply(ctx context.Context, d Delivery) (string, error) {
	number := d.Message.Issue
	if slices.Contains(d.Merged, number) {
		return "", nil
	}
	why := d.notMerged[number]
	if why == "" {
		if pull, err := d.Repo.Pull(ctx, number); err != nil || pull.IsMerged() {
			return "", err
		}
		why = "The merge did not go through."
	}
	return "", Refused{Command: "merge", Reason: why + " Comment again to try once more."}
}
