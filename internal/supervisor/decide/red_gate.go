package decide

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// followGate keeps one issue open from when the gate turns red until it is green. It reads nothing
// unless a check has newly failed.
func (d *Decision) followGate() error {
	told := d.index.RedGate
	if d.Self.ReadOnly || d.policy.Broken != "" {
		return nil
	}
	if !slices.ContainsFunc(d.gate.Value, func(check rules.GateCheck) bool { return check.State != rules.GateGreen }) {
		if d.index.RedGate = (state.RedGate{}); told.Key == "" {
			return nil
		}
		return d.sendForGate(told, "green", publish.CloseGateIssue(told.Marker()))
	}
	red := maps.Clone(d.gateFound)
	maps.DeleteFunc(red, func(_ string, found state.GateMemory) bool { return found.State != rules.GateRed })
	if d.policy.Observe || told.Names(slices.Collect(maps.Keys(red))) {
		return nil
	}
	breakage, err := collect.BreakageOf(red).In(d.seen)
	if isFailure(err) {
		d.plan.Failed[event.Target{Kind: event.KindPush}] = fmt.Errorf("the gate is red, and its issue is not opened yet: %w", err)
		return nil
	}
	if err != nil || told.Names(breakage.Red) {
		return err
	}
	if told.Key != "" || !d.policy.Gate.RevertOnRed || breakage.Sole == 0 {
		return d.announceRedGate(breakage, false)
	}
	// Whose merge it is shows once it has been settled, which a lost event may have kept it from.
	d.turns.add(breakage.Sole)
	d.then(d.judgeQueue, func() error { return d.revertSoleSuspect(breakage) })
	return nil
}

// revertSoleSuspect leaves a person's merge to people.
func (d *Decision) revertSoleSuspect(breakage collect.Breakage) error {
	if d.plan.Unjudged[breakage.Sole] != nil {
		return nil //nolint:nilerr // That is reported, and the next run comes here again.
	}
	record, err := d.record(breakage.Sole)
	if err != nil {
		return err
	}
	reverting := record.Component != "" && record.RevertedBy == ""
	if err := d.announceRedGate(breakage, reverting); err != nil || !reverting {
		return err
	}
	reason := fmt.Sprintf("It is all that lies between a green gate and the failure of %s.", rules.Code(strings.Join(breakage.Red, ", ")))
	return d.send(state.Message{Key: "revert-" + d.index.RedGate.Key, Issue: breakage.Sole}, publish.Revert{Reason: reason})
}

// announceRedGate opens the issue, or adds a check that has failed since.
func (d *Decision) announceRedGate(breakage collect.Breakage, reverting bool) error {
	told := &d.index.RedGate
	if told.Key == "" {
		told.Key = state.Digest(d.Now.String(), d.files.Revision())
	}
	for _, name := range breakage.Red {
		told.Checks = lists.AppendNew(told.Checks, name)
	}
	text := render.RedGate{
		Checks: lists.Keep(d.gate.Value, func(check rules.GateCheck) bool { return slices.Contains(breakage.Red, check.Name) }),
		Green:  breakage.Green, Suspects: breakage.Suspects, Later: breakage.Later, Reverting: reverting,
	}.Markdown()
	return d.sendForGate(*told, fmt.Sprint(len(told.Checks)), publish.GateIssue{Marker: told.Marker(), Text: text})
}

// sendForGate replaces the earlier writes to the same issue, which must not arrive after this one.
func (d *Decision) sendForGate(red state.RedGate, step string, write publish.Write) error {
	isOther := func(m state.Message) bool { return !strings.HasPrefix(m.Key, red.Key) }
	d.index.Outbox, d.plan.Messages = lists.Keep(d.index.Outbox, isOther), lists.Keep(d.plan.Messages, isOther)
	return d.send(state.Message{Key: red.Key + "-" + step}, write)
}
