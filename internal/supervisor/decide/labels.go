package decide

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
)

// planLabels brings notify.label in line with the index, on each pull request that has been read for
// other reasons. So it costs no read, and a sweep repairs a write that failed.
func (d *Decision) planLabels() error {
	if d.Self.ReadOnly {
		return nil
	}
	pulls := map[int]github.Pull{}
	if d.has(event.KindSweep) {
		open, openErr := collect.OpenPulls().In(d.seen)
		closed, closedErr := collect.ClosedPulls(d.index.ClosedSince(d.Now)).In(d.seen)
		if err := cmp.Or(openErr, closedErr); err != nil {
			return err
		}
		for _, pull := range slices.Concat(closed, open) {
			pulls[pull.Number] = pull
		}
	}
	maps.Copy(pulls, d.turns.headers)
	for _, number := range slices.Sorted(maps.Keys(pulls)) {
		if d.plan.Unjudged[number] == nil {
			d.label(pulls[number], d.policy.Notify.Label, pulls[number].IsOpen() && d.index.Pulls[number].NeedsPerson())
		}
	}
	return nil
}

func (d *Decision) label(pull github.Pull, name string, wanted bool) {
	has := slices.ContainsFunc(pull.LabelNames(), func(label string) bool { return strings.EqualFold(label, name) })
	if name != "" && has != wanted {
		d.plan.Labels = append(d.plan.Labels, publish.Label{Pull: pull.Number, Name: name, On: wanted})
	}
}

// replaceLabel takes off a label that the policy no longer names.
func (d *Decision) replaceLabel(j *Judged) {
	current := d.policy.Notify.Label
	if !strings.EqualFold(j.record.Label, current) {
		d.label(j.Header, j.record.Label, false)
	}
	if j.record.Label = ""; len(needsOf(j.Result)) > 0 {
		j.record.Label = current
	}
}
