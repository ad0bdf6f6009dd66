package publish

import (
	"context"
	"fmt"
)

// Label puts a label on a pull request, or takes it off. It is planned only where GitHub shows otherwise.
type Label struct {
	Pull int
	Name string
	On   bool
}

func (l Label) String() string {
	if l.On {
		return fmt.Sprintf("put the label %q on #%d", l.Name, l.Pull)
	}
	return fmt.Sprintf("take the label %q off #%d", l.Name, l.Pull)
}

// Arrived knows only of this pass's own.
func (l Label) Arrived(_ context.Context, d Delivery) (bool, error) { return d.hasMade(l), nil }

// Apply changes no other label.
func (l Label) Apply(ctx context.Context, d Delivery) (string, error) {
	if l.On {
		return "", d.Repo.AddLabel(ctx, l.Pull, l.Name)
	}
	return "", d.Repo.RemoveLabel(ctx, l.Pull, l.Name)
}
