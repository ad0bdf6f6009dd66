package health

import (
	"testing"
	"time"

	"github.com/wiggum/wiggum/rules"
)

func TestALaneIsTheFirstThatMatches(t *testing.T) {
	var (
		active       Amygdala
		paused       = Amygdala{System: SystemPaused}
		requalifying = paused.With("writer", Breaker{Status: Requalifying})
		old          = breakerEpoch.Add(-2 * time.Hour)
		fresh        = OpenPull{Next: rules.Author, Since: old.Add(time.Second)}
		hung         = OpenPull{Next: rules.Author, Since: old, Gated: true}
		held         = OpenPull{Next: rules.Human}
	)
	for _, c := range []struct {
		state Amygdala
		pulls []OpenPull
		want  Lane
	}{
		{active, nil, LaneFree},
		{active, []OpenPull{fresh, {Next: rules.Wait, Since: old}, {Next: rules.Merge, Since: old}}, LaneBusy},
		{active, []OpenPull{fresh, hung}, LaneHung},
		{active, []OpenPull{hung, held}, LaneBlocked},
		{active, []OpenPull{hung, {Next: rules.Wait, Gated: true}}, LaneBlocked},
		{paused, nil, LaneBlocked},
		{requalifying, []OpenPull{held}, LaneQuarantined},
		{requalifying, []OpenPull{held, {}}, LaneUnknown},
	} {
		if got := c.state.Lane("writer", c.pulls, breakerEpoch); got != c.want {
			t.Errorf("%+v with %+v: got %s, want %s", c.state, c.pulls, got, c.want)
		}
	}
}
