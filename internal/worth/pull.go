// Package worth says what wiggum has been worth: what merged unread, what was held, and what came of it.
// It does no I/O and reads no clock.
package worth

import "time"

// Pull is what came of one pull request. It is stored, so its keys stay.
type Pull struct {
	Number    int       `json:"pull"`
	Component string    `json:"component,omitempty"`
	Opened    time.Time `json:"opened"`
	// Ended is when it was merged or closed, and zero while it is open.
	Ended    time.Time `json:"ended,omitzero"`
	Merged   bool      `json:"merged,omitempty"`
	Reverted bool      `json:"reverted,omitempty"`
	// Proceeded is whether its last verdict was PROCEED.
	Proceeded bool `json:"proceeded,omitempty"`
	// Read is whether a person waived, approved or reviewed it.
	Read bool `json:"read,omitempty"`
	// Rules holds each rule that blocked it at some time.
	Rules map[string]Fate `json:"rules,omitempty"`
}

// Fate is what became of one rule's hold on a pull request. With nothing set, the hold stood to the end.
type Fate struct {
	Cured    bool `json:"cured,omitempty"`
	Waived   bool `json:"waived,omitempty"`
	Disputed bool `json:"disputed,omitempty"`
}

func (p Pull) mergedUnread() bool { return p.Merged && p.Proceeded && !p.Read }

// overruled reports whether a person merged it against a finding, with or without a waiver.
func (p Pull) overruled() bool {
	for _, fate := range p.Rules {
		if !fate.Cured {
			return p.Merged
		}
	}
	return false
}

// Latest keeps the last account of each pull request that is open or ended since a moment.
func Latest(accounts []Pull, since time.Time) []Pull {
	last := map[int]int{}
	for i, pull := range accounts {
		last[pull.Number] = i
	}
	var pulls []Pull
	for i, pull := range accounts {
		if last[pull.Number] == i && (pull.Ended.IsZero() || !pull.Ended.Before(since)) {
			pulls = append(pulls, pull)
		}
	}
	return pulls
}
