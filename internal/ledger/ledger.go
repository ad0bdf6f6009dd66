// Package ledger keeps wiggum's state files, on a branch or in a folder.
package ledger

import (
	"context"
	"fmt"
)

// The files that the ledger itself keeps.
const (
	StateFile       = "amygdala_state.json"
	outcomeLog      = "calibration_log.jsonl"
	supervisorLog   = "supervisor_log.jsonl"
	notificationLog = "notifications.log"
)

// Store is a place where the state files live.
type Store interface {
	// View returns a snapshot. Writes to it stay in memory.
	View(ctx context.Context) (*Book, error)
	// Update commits what change writes, all or nothing, if anything changed.
	// When another writer got there first, it calls change again with a new Book.
	Update(ctx context.Context, change func(*Book) error) error
}

// Corrupt is the error for a state file or a log line that cannot be read.
type Corrupt struct {
	Path string
	Line int // 0 when the fault is not on one line
	Err  error
}

func (c *Corrupt) Error() string {
	if c.Line == 0 {
		return fmt.Sprintf("%s: %v", c.Path, c.Err)
	}
	return fmt.Sprintf("%s:%d: %v", c.Path, c.Line, c.Err)
}

func (c *Corrupt) Unwrap() error { return c.Err }
