package decide

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// tell calls whoever must act on each pull request that was judged. It comes after all the judging,
// since a later turn may change an earlier verdict.
func (d *Decision) tell() error {
	for _, number := range d.turns.order {
		j := d.turns.judged[number]
		if d.Self.ReadOnly || d.plan.Unjudged[number] != nil || !j.Header.IsOpen() {
			continue
		}
		d.replaceLabel(j)
		d.tellOwner(j)
		d.wake(j)
		if err := d.writeRecord(j); err != nil {
			return err
		}
	}
	return nil
}

// tellOwner tells of each need once, for as long as its finding stands.
func (d *Decision) tellOwner(j *Judged) {
	result, record := j.Result, j.record
	e := d.index.Pulls[j.Header.Number]
	e.OnPerson = result.Next == rules.Wait && len(needsOf(result)) > 0
	d.index.Pulls[j.Header.Number] = e
	record.Told = lists.Keep(record.Told, func(key string) bool { return mayStand(key, result) })
	needs := lists.Keep(needsOf(result), func(f rules.Finding) bool {
		return !slices.Contains(record.Told, needKey(f)) && (f.Rule != rulespec.Amygdala || !d.pauseIsTold())
	})
	mentions := render.Mentions(d.policy.Notify)
	if len(needs) == 0 || (mentions == "" && !d.posts()) {
		return
	}
	for _, need := range needs {
		record.Told = lists.AppendNew(record.Told, needKey(need))
	}
	number, lines := j.Header.Number, render.Needs(result, needs)
	if mentions != "" {
		body := mentions + "This pull request needs you.\n\n" + render.Markdown(lines)
		d.post(state.Message{Key: d.newKey(body), Issue: number, Body: body})
	}
	heading := state.Line{Text: fmt.Sprintf("pull request %d, %s, needs you.", number, rules.Code(j.Header.Title))}
	d.notify(state.Notice{Event: state.NeedsYou, Pull: number, Lines: slices.Insert(lines, 0, heading)})
}

// pauseIsTold is true during a pause that had a notice of its own, which stands for all that it holds.
func (d *Decision) pauseIsTold() bool {
	breakers, err := d.files.Breakers()
	return err == nil && breakers.Amygdala.System == health.SystemPaused && ledger.Notifies(d.policy, health.Transition{})
}

// needsOf lists what a pull request needs a person for. While wiggum only observes, nothing waits for one.
func needsOf(result health.Result) []rules.Finding {
	if result.Observing || result.Next == rules.Author {
		return nil
	}
	held := lists.Keep(result.Findings, func(f rules.Finding) bool { return f.Level == rules.Block })
	needs := lists.Keep(held, func(f rules.Finding) bool { return f.Next == rules.Human || f.OnPerson })
	if len(needs) == 0 && result.Next == rules.Human {
		return held
	}
	return needs
}

// needKey tells one need from another. A quarantine's finding is new with each push, and the need is not.
func needKey(f rules.Finding) string {
	if f.Rule == rulespec.Amygdala {
		return f.Rule
	}
	return f.ID
}

// mayStand reports whether a need is still among the findings, or its rule could not see.
func mayStand(key string, result health.Result) bool {
	return slices.ContainsFunc(result.Findings, func(f rules.Finding) bool {
		return f.Level == rules.Block && (needKey(f) == key || (f.Unknown && f.Next == rules.Wait && strings.HasPrefix(key, f.Rule)))
	})
}

// announce writes to the tracking issue about the changes that the policy wants told, and calls the
// owner for a suspension or a pause.
func (d *Decision) announce(changes []health.Transition) error {
	for _, change := range changes {
		if !state.IsNews(d.policy, change) {
			continue
		}
		notice, err := d.files.NoticeOf(change)
		if err != nil {
			return err
		}
		body := render.Notice(change, notice.Lines)
		if notice.Event != "" {
			body = render.Mentions(d.policy.Notify) + body
			notice.Label, notice.Marker = publish.TrackingLabel, publish.TrackingMarker
			d.notify(notice)
		}
		d.post(state.Message{Key: d.newKey(body), Body: body})
	}
	return nil
}

// newKey is a key that no other message or call has.
func (d *Decision) newKey(text string) string {
	return state.Digest(d.Now.String(), text, d.files.Revision(), fmt.Sprint(len(d.plan.Messages), len(d.index.Calls)))
}
