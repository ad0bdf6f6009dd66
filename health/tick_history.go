package health

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"
)

// History is both logs, oldest line first.
type History struct {
	Outcomes    []Outcome
	Transitions []Transition
	// Recent is how many of the last Outcomes were logged after the state was read, and so after any edit of it.
	Recent int
}

// Place is a point among one component's lines in the calibration log. The zero value is unknown.
type Place struct {
	Status Status    `json:"status"`        // the status that began here
	Time   time.Time `json:"time,omitzero"` // when it began
	Lines  int       `json:"lines"`         // how many of the component's lines came before
	// Last is a checksum of the line before, which finds the place again in a log that was shortened.
	Last string `json:"last,omitempty"`
}

// Counted returns a component's outcomes since a place, less those that are void or were replaced.
func (h History) Counted(component string, since Place) []Outcome {
	last := map[string]int{}
	for i, outcome := range h.Outcomes {
		if outcome.ID != "" {
			last[strings.ToLower(outcome.ID)] = i
		}
	}
	var counted []Outcome
	lines := 0
	for i, outcome := range h.Outcomes {
		if !strings.EqualFold(outcome.Component, component) {
			continue
		}
		lines++
		if lines > since.Lines && outcome.Grade != Void && (outcome.ID == "" || last[strings.ToLower(outcome.ID)] == i) {
			counted = append(counted, outcome)
		}
	}
	return counted
}

// Knows reports whether logging an outcome would add nothing: it repeats the last line with its id, or voids nothing.
func (h History) Knows(outcome Outcome) bool {
	if outcome.ID != "" {
		for _, old := range slices.Backward(h.Outcomes) {
			if strings.EqualFold(old.ID, outcome.ID) {
				return old.Grade == outcome.Grade && (old.Grade == Void || strings.EqualFold(old.Component, outcome.Component))
			}
		}
	}
	return outcome.Grade == Void
}

// lastLogged returns the status that the supervisor log gives a component, or with no name the system.
func (h History) lastLogged(component string) (status Status, logged bool) {
	for _, transition := range slices.Backward(h.Transitions) {
		if strings.EqualFold(transition.Component, component) {
			return transition.To, true
		}
	}
	return Active, false
}

// standingOrder returns the status that a maintainer gave the system, if that order still holds.
// A pause holds until it is lifted, and an unpause until the next suspension.
func standingOrder(transitions []Transition) (status Status, holds bool) {
	suspension := false
	for _, t := range slices.Backward(transitions) {
		if t.Component == "" {
			return t.To, t.Override && (t.To == SystemPaused || !suspension)
		}
		suspension = suspension || t.To == Suspended && (t.From != Suspended || t.Override)
	}
	return Active, false
}

func linesOf(component string, outcomes []Outcome) []Outcome {
	var lines []Outcome
	for _, outcome := range outcomes {
		if strings.EqualFold(outcome.Component, component) {
			lines = append(lines, outcome)
		}
	}
	return lines
}

// after moves the place to the end of a component's lines.
func (p Place) after(lines []Outcome) Place {
	p.Lines, p.Last = len(lines), ""
	if len(lines) > 0 {
		p.Last = checksum(lines[len(lines)-1])
	}
	return p
}

// foundIn finds the place among a component's lines, of which a person may have removed some:
// by the line before it, or else by the time.
func (p Place) foundIn(lines []Outcome) Place {
	before := lines[:max(0, min(p.Lines, len(lines)))]
	for _, precedes := range []func(Outcome) bool{
		func(line Outcome) bool { return checksum(line) == p.Last },
		func(line Outcome) bool { return !line.Time.IsZero() && !line.Time.After(p.Time) },
	} {
		for i, line := range slices.Backward(before) {
			if precedes(line) {
				return p.after(before[:i+1])
			}
		}
	}
	return p.after(nil)
}

func checksum(line Outcome) string {
	return fmt.Sprintf("%08x", crc32.ChecksumIEEE(fmt.Appendf(nil, "%d %s %s", line.Time.Unix(), line.Grade, line.ID)))
}
