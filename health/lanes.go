package health

import (
	"slices"
	"time"

	"github.com/wiggum/wiggum/rules"
)

// Lane is how a component's work is flowing.
type Lane string

// The lanes, in the order in which they match.
const (
	LaneUnknown     Lane = "unknown"
	LaneQuarantined Lane = "quarantined"
	LaneBlocked     Lane = "blocked"
	LaneHung        Lane = "hung"
	LaneBusy        Lane = "busy"
	LaneFree        Lane = "free"
)

const hungAfter = 2 * time.Hour

// OpenPull is where an open pull request stood when it was last judged.
type OpenPull struct {
	Next  rules.Next // empty if it has not been judged
	Since time.Time  // when it began to wait for Next
	Gated bool       // whether the gate holds it
}

// Lane is the lane of a component that is active and has only this pull request.
func (p OpenPull) Lane(now time.Time) Lane {
	switch {
	case p.Next == "":
		return LaneUnknown
	case p.Next == rules.Human, p.Gated && p.Next == rules.Wait:
		return LaneBlocked
	case p.Next == rules.Author && now.Sub(p.Since) >= hungAfter:
		return LaneHung
	}
	return LaneBusy
}

// Lane classifies a component, given its open pull requests.
func (a Amygdala) Lane(component string, pulls []OpenPull, now time.Time) Lane {
	var holds []Lane
	if a.Breaker(component).Status != Active {
		holds = append(holds, LaneQuarantined)
	}
	if a.System == SystemPaused {
		holds = append(holds, LaneBlocked)
	}
	for _, pull := range pulls {
		holds = append(holds, pull.Lane(now))
	}
	for _, lane := range []Lane{LaneUnknown, LaneQuarantined, LaneBlocked, LaneHung, LaneBusy} {
		if slices.Contains(holds, lane) {
			return lane
		}
	}
	return LaneFree
}
