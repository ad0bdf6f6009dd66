package publish

import (
	"context"
	"fmt"
)

const parkedLabel = "parked"

// Park opens an issue with this title, for work that is put off.
type Park string

// Arrived goes by the reply, which names the issue.
func (Park) Arrived(ctx context.Context, d Delivery) (bool, error) { return d.Replied(ctx) }

// Apply opens the issue, unless an earlier run has.
func (title Park) Apply(ctx context.Context, d Delivery) (string, error) {
	marker := fmt.Sprintf("<!-- wiggum-parked %s/%d -->", d.Message.Key, d.Nth)
	issue, found, err := d.Repo.FindIssue(ctx, parkedLabel, marker)
	if err == nil && !found {
		issue, err = d.Repo.CreateIssue(ctx, string(title), fmt.Sprintf("%s\nParked from #%d.", marker, d.Message.Issue), parkedLabel)
	}
	return fmt.Sprintf("Parked as #%d.", issue.Number), err
}
