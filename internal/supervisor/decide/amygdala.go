package decide

import (
	"cmp"
	"maps"

	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

func (d *Decision) readGate() (err error) {
	names := d.policy.Gate.Checks
	if len(names) == 0 {
		return nil
	}
	if d.gateFound, err = collect.Gate(names, d.index.Gate).In(d.seen); err != nil {
		return err
	}
	d.gate = rules.Known(collect.GateChecks(names, d.gateFound))
	// A new colour is always committed, so that a run which is still judging by the old one must start again.
	if d.has(event.KindSweep) || !maps.EqualFunc(d.gateFound, d.index.Gate, func(a, b state.GateMemory) bool { return a.State == b.State }) {
		d.index.Gate = d.gateFound
	} else {
		d.ifCommitting(func() { d.index.Gate = d.gateFound })
	}
	return nil
}

func (d *Decision) amend() error {
	if d.Amend == nil {
		return nil
	}
	if d.Policy.Invalid != nil {
		return d.Policy.Invalid
	}
	transitions, err := d.files.Amend(d.Amend, d.policy)
	return cmp.Or(err, d.announce(transitions))
}

// tick runs the breakers. A file that cannot be read is reported, and the judging goes on.
func (d *Decision) tick() error {
	if d.policy.Broken != "" {
		return nil
	}
	transitions, err := d.files.Tick(d.policy, d.Now)
	return d.tolerateCorrupt(cmp.Or(err, d.announce(transitions)))
}

// tolerateCorrupt keeps the error of a corrupt file for the end, and passes any other on.
func (d *Decision) tolerateCorrupt(err error) error {
	if !state.IsCorrupt(err) {
		return err
	}
	d.problem(err)
	return nil
}
