package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// gatePatience is how long a check of the gate may have no result before the owner is called.
const gatePatience = 6 * time.Hour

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
	switch {
	case d.policy.Observe:
		return nil
	case len(red) == 0 && told.Key == "":
		return d.followUnknownGate()
	case told.Names(slices.Collect(maps.Keys(red))):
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
	if len(told.Checks) > 0 || !d.policy.Gate.RevertOnRed || breakage.Sole == 0 {
		return d.announceRedGate(breakage, false)
	}
	// Whose merge it is shows once it has been settled, which a lost event may have kept it from.
	d.turns.add(breakage.Sole)
	d.then(d.judgeQueue, func() error { return d.revertSoleSuspect(breakage) })
	return nil
}

// followUnknownGate tells of a name that never gets a result, which holds every pull request as a red one does.
func (d *Decision) followUnknownGate() error {
	told := &d.index.RedGate
	if told.Unknown.IsZero() {
		d.ifCommitting(func() { told.Unknown = d.Now })
		return nil
	}
	if d.Now.Sub(told.Unknown) < gatePatience {
		return nil
	}
	lines := render.UnknownGate(lists.Keep(d.gate.Value, func(check rules.GateCheck) bool { return check.State != rules.GateGreen }))
	told.Key = d.newKey("gate")
	d.notifyOfGate(lines)
	return d.writeGateIssue("wiggum: the gate is shut", render.Markdown(lines))
}

// revertSoleSuspect leaves a person's merge to people.
func (d *Decision) revertSoleSuspect(breakage collect.Breakage) error {
	if _, unjudged := d.plan.Unjudged[breakage.Sole]; unjudged {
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
	isNews := len(told.Checks) == 0
	told.Key = cmp.Or(told.Key, d.newKey("gate"))
	for _, name := range breakage.Red {
		told.Checks = lists.AppendNew(told.Checks, name)
	}
	gate := render.RedGate{
		Checks: lists.Keep(d.gate.Value, func(check rules.GateCheck) bool { return slices.Contains(breakage.Red, check.Name) }),
		Green:  breakage.Green, Suspects: breakage.Suspects, Later: breakage.Later, Reverting: reverting,
	}
	if isNews {
		d.notifyOfGate(gate.News())
	}
	return d.writeGateIssue("wiggum: the gate is red", gate.Markdown())
}

func (d *Decision) notifyOfGate(lines []state.Line) {
	d.notify(state.Notice{Event: state.GateRed, Lines: lines, Label: publish.TrackingLabel, Marker: d.index.RedGate.Marker()})
}

func (d *Decision) writeGateIssue(title, text string) error {
	told := d.index.RedGate
	issue := publish.GateIssue{Marker: told.Marker(), Title: title, Text: render.Mentions(d.policy.Notify) + text}
	return d.sendForGate(told, fmt.Sprint(len(told.Checks)), issue)
}

// sendForGate replaces the earlier writes to the same issue, which must not arrive after this one.
func (d *Decision) sendForGate(red state.RedGate, step string, write publish.Write) error {
	isOther := func(m state.Message) bool { return !strings.HasPrefix(m.Key, red.Key) }
	d.index.Outbox, d.plan.Messages = lists.Keep(d.index.Outbox, isOther), lists.Keep(d.plan.Messages, isOther)
	return d.send(state.Message{Key: red.Key + "-" + step}, write)
}
