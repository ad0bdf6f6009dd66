package health

import (
	"fmt"
	"math"
	"strconv"
	"strings"
)

// roundingError keeps a share that equals its threshold from falling on the wrong side of it.
const roundingError = 1e-9

// Condition is what a component must show to resume: a share of successes among its latest outcomes.
// The zero value is "manual", which no outcome meets.
type Condition struct {
	Window int     // how many of the latest outcomes count
	Rate   float64 // the share of them that must be successes
}

// ParseCondition reads "2 consecutive successes", "80% of last 5" or "manual".
func ParseCondition(text string) (Condition, error) {
	words := strings.Fields(strings.ReplaceAll(strings.ToLower(text), "%", " % "))
	number := func(i int) int {
		n, err := strconv.Atoi(words[i])
		if err != nil {
			return 0
		}
		return n
	}
	switch {
	case len(words) == 1 && words[0] == "manual":
		return Condition{}, nil
	case len(words) == 3 && number(0) > 0 && words[1] == "consecutive" && (words[2] == "successes" || words[2] == "success"):
		return Condition{Window: number(0), Rate: 1}, nil
	case len(words) == 5 && strings.Join(words[1:4], " ") == "% of last" && number(4) > 0:
		if percent, err := strconv.ParseFloat(words[0], 64); err == nil && percent > 0 && percent <= 100 {
			return Condition{Window: number(4), Rate: percent / 100}, nil
		}
	}
	return Condition{}, fmt.Errorf(`%q is no resume condition; write "2 consecutive successes", "80%% of last 5" or "manual"`, text)
}

// String writes the condition as ParseCondition reads it.
func (c Condition) String() string {
	switch {
	case c.Window == 0:
		return "manual"
	case c.Rate < 1:
		return fmt.Sprintf("%g%% of last %d", math.Round(c.Rate*1e6)/1e4, c.Window)
	case c.Window == 1:
		return "1 consecutive success"
	default:
		return fmt.Sprintf("%d consecutive successes", c.Window)
	}
}

// metBy reports whether the latest outcomes, of which it needs a full window, meet the condition.
func (c Condition) metBy(outcomes []Outcome) bool {
	if c.Window == 0 || len(outcomes) < c.Window {
		return false
	}
	successes := 0
	for _, outcome := range outcomes[len(outcomes)-c.Window:] {
		if outcome.Grade == Success {
			successes++
		}
	}
	return float64(successes) >= c.Rate*float64(c.Window)-roundingError
}
