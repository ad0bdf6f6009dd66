package state

import "time"

// Merger is the pull request that some run is merging. It is committed first, so that no two runs merge at once.
type Merger struct {
	Pull  int       `json:"pull"`
	Since time.Time `json:"since"`
}

// Dispatch is the last time that the gate's workflows were started for a merge, or were to be.
type Dispatch struct {
	SHA    string    `json:"sha"`
	Branch string    `json:"branch"`
	Time   time.Time `json:"time"`
	// Failed is set if one did not start. Refused is its path, if that takes a person.
	Failed  bool   `json:"failed,omitempty"`
	Refused string `json:"refused,omitempty"`
}

// Attempt is how trying to merge one head has ended, where it has not merged.
type Attempt struct {
	Head     string `json:"head"`
	Enqueued bool   `json:"enqueued,omitempty"`
	// Refusal is GitHub's words. Passing is set if they may not hold for the next try.
	Refusal string `json:"refusal,omitempty"`
	Passing bool   `json:"passing,omitempty"`
	// First and Last are the times of the refusals.
	First time.Time `json:"first,omitzero"`
	Last  time.Time `json:"last,omitzero"`
}

// RetryAt is from when a sweep tries again. The pause doubles, up to an hour.
func (a Attempt) RetryAt() time.Time {
	if a.Refusal == "" {
		return time.Time{}
	}
	return a.Last.Add(min(a.Last.Sub(a.First), time.Hour))
}

// Update is the last time that GitHub was asked to merge the base into the branch.
type Update struct {
	Head    string    `json:"head"`
	Base    string    `json:"base"`
	Time    time.Time `json:"time"`
	Refused bool      `json:"refused,omitempty"`
}
