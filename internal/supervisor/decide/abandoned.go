package decide

import (
	"cmp"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// logAbandoned comes before a tick, and logs the pull requests that were left on their authors for too long.
func (d *Decision) logAbandoned() error {
	if d.Self.ReadOnly || d.policy.Broken != "" || (d.Amend == nil && !d.has(event.KindSweep)) {
		return nil
	}
	now := cmp.Or(d.AmendedAt, d.Now)
	var overdue []int
	for number, e := range d.index.Pulls {
		if health.Abandon(number, &health.Memory{Component: e.Component, Asked: e.Asked}, d.policy, now) != nil {
			overdue = append(overdue, number)
		}
	}
	if len(overdue) == 0 {
		return nil
	}
	open, err := collect.OpenPulls().In(d.seen)
	if err != nil {
		return err
	}
	slices.SortFunc(overdue, func(a, b int) int { return cmp.Or(d.index.Pulls[a].Asked.Compare(d.index.Pulls[b].Asked), a-b) })
	for _, number := range overdue {
		e := d.index.Pulls[number]
		// One that has changed with no event is judged first.
		if !slices.ContainsFunc(open, func(p github.Pull) bool { return p.Number == number && state.ClaimOf(p, d.policy) == e.Claim }) {
			continue
		}
		record, err := d.record(number)
		if err != nil {
			return err
		}
		memory := record.Memory
		if outcome := health.Abandon(number, &memory, d.policy, now); outcome != nil {
			if err := d.files.Log(*outcome); err != nil {
				return d.tolerateCorrupt(err)
			}
		}
		record.Memory, e.Asked = memory, memory.Asked
		if err := d.files.WriteRecord(d.index, number, record); err != nil {
			return err
		}
		d.index.Pulls[number] = e
	}
	return nil
}
