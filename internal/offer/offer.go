// Package offer is how the CLI tells the Action which of its commands a workflow step may run.
package offer

// Flag has `wiggum action` print its commands as JSON, by name.
const Flag = "list-commands"

// Command says how a command of the CLI is pointed at the workflow's repository.
type Command struct {
	// Flag is given the repository, or the event's pull request, unless the arguments hold it or one of Instead.
	Flag    string   `json:"flag,omitempty"`
	Instead []string `json:"instead,omitempty"`
	// Asks marks a question, whose answer fails the step only if the fail input says so.
	Asks bool `json:"asks,omitempty"`
}
