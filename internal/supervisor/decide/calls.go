package decide

import (
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// A wake that has failed this often, and for this long, is left to a person.
const (
	wakeTries    = 3
	wakePatience = time.Hour
)

// posts reports whether the owner has an address. A run that lacks it leaves its notices to those that have it.
func (d *Decision) posts() bool { return d.CanPost || d.index.Posts }

// notify has a notice posted to the owner's address, if there is one.
func (d *Decision) notify(notice state.Notice) {
	if d.posts() {
		d.call(state.Call{Notice: &notice})
	}
}

func (d *Decision) call(call state.Call) {
	call.Key, call.Time = d.newKey("call"), d.Now
	d.index.Calls = append(d.index.Calls, call)
}

// wake counts a wake that is due, and makes it in each way that the policy gives.
func (d *Decision) wake(j *Judged) {
	if !j.Result.WakeDue || d.isPaused() {
		return
	}
	component, _ := d.policy.Component(j.Result.Component)
	number, head := j.Header.Number, j.Header.Head.SHA
	j.record.Wakes = health.Wakes{Count: j.record.Wakes.Count + 1, Head: head}
	if text := component.Wake.Comment; text != "" {
		d.call(state.Call{Wake: &state.Wake{Pull: number, Head: head, Comment: render.Wake(text, j.Result)}})
	}
	if file := component.Wake.Workflow; file != "" {
		d.call(state.Call{Wake: &state.Wake{Pull: number, Head: head, Workflow: file, Branch: j.Header.Base.Repo.DefaultBranch}})
	}
}

// isPaused is also true where the state or the policy cannot say.
func (d *Decision) isPaused() bool {
	breakers, err := d.files.Breakers()
	return err != nil || breakers.Unreadable != "" || d.policy.Broken != "" || breakers.Amygdala.System == health.SystemPaused
}

// giveUpWakes has the pull requests whose agents cannot be reached judged again, which hands them to a person.
func (d *Decision) giveUpWakes() error {
	hopeless := func(c state.Call) bool {
		return c.Wake != nil && c.Failure != "" && c.Tries >= wakeTries && d.Now.Sub(c.Time) >= wakePatience
	}
	for _, call := range lists.Keep(d.index.Calls, hopeless) {
		if d.Self.ReadOnly || !d.isWanted(call) {
			continue
		}
		record, err := d.record(call.Wake.Pull)
		if err != nil {
			return err
		}
		record.Wakes.Failure = call.Failure
		d.turns.add(call.Wake.Pull) // Its verdict leaves the call unwanted.
	}
	return nil
}

// isWanted is false of a call that has been overtaken by events.
func (d *Decision) isWanted(call state.Call) bool {
	switch {
	case call.Expired(d.Now):
		return false
	case call.Wake != nil:
		e := d.index.Pulls[call.Wake.Pull]
		component, _ := d.policy.Component(e.Component)
		wakes := component.Wake.Comment+component.Wake.Workflow != "" && !d.policy.Observe
		return wakes && e.Head == call.Wake.Head && e.Next == rules.Author
	case call.Notice == nil: // Only a newer wiggum knows its kind.
		return false
	case call.Notice.Event == state.GateRed:
		return call.Notice.Marker == d.index.RedGate.Marker()
	}
	return call.Notice.Event != state.NeedsYou || d.index.Pulls[call.Notice.Pull].NeedsPerson()
}

// claimCalls takes the calls that this run is to make once it has committed.
func (d *Decision) claimCalls() error {
	if d.Self.ReadOnly {
		return nil
	}
	if d.CanPost || d.has(event.KindSweep) {
		d.ifCommitting(func() { d.index.Posts = d.CanPost })
	}
	d.index.Calls = slices.DeleteFunc(d.index.Calls, func(c state.Call) bool { return !d.isWanted(c) })
	for i, call := range d.index.Calls {
		if !call.IsDue(d.Now) || (call.Notice != nil && !d.CanPost) || (call.Wake != nil && (d.isPaused() || d.plan.Unjudged[call.Wake.Pull] != nil)) {
			continue
		}
		d.plan.Calls = append(d.plan.Calls, d.index.Calls[i].Claim(d.Now))
	}
	return nil
}
