package health

// Threat is how alarmed wiggum is by what the reflex has seen, from 0 to 1.
type Threat float64

const (
	threatSpike = 0.5
	threatDecay = 0.9
	panicLevel  = 0.8
)

// Spike returns the level after an input with a hit.
func (t Threat) Spike() Threat { return min(t+threatSpike, 1) }

// Decay returns the level after a clean input.
func (t Threat) Decay() Threat { return t * threatDecay }

// String names the level: Calm, Alert, Alarmed or Panic.
func (t Threat) String() string {
	switch {
	case t < 0.2:
		return "Calm"
	case t < 0.5:
		return "Alert"
	case t < panicLevel:
		return "Alarmed"
	default:
		return "Panic"
	}
}
