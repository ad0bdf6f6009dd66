package ledger

import (
	"bytes"
	"context"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
)

// drawPage creates the state file with a new branch, and redraws the status page if what it shows has changed.
func (b *Book) drawPage(ctx context.Context) error {
	if newBranch := !b.inFolder && b.revision == ""; !newBranch && !b.breakers.redraw {
		return nil
	}
	history, _, err := b.history(ctx, health.Policy{})
	if isCorrupt(err) {
		return nil // The tick reports it. A picture is no reason to lose the other writes.
	}
	if err != nil {
		return err
	}
	state := b.breakers.state.amygdala
	if err := b.saveState(state); err != nil {
		return err
	}
	files := map[string][]byte{
		"README.md":         []byte(render.StatusPage(state, history)),
		render.TimelineFile: []byte(render.Timeline(state, history)),
	}
	if b.inFolder {
		for path := range files {
			if old, err := b.Read(ctx, path); err != nil || old != nil && !bytes.Contains(old, []byte(render.StatusMarker)) {
				return err
			}
		}
	}
	for path, data := range files {
		b.Write(path, data)
	}
	return nil
}
