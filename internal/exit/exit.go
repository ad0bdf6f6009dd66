// Package exit holds the exit statuses that the CLI and the Action promise.
package exit

import (
	"strconv"

	"github.com/wiggum/wiggum/rules"
)

// Status is an exit status. As an error, it ends a command whose result is already printed.
type Status int

// The exit statuses.
const (
	Proceed     Status = 0
	Author      Status = 1
	CouldNotRun Status = 2
	Wait        Status = 3
	Human       Status = 4
)

// For returns the status that says who acts next.
func For(next rules.Next) Status {
	switch next {
	case rules.Merge:
		return Proceed
	case rules.Author:
		return Author
	case rules.Wait:
		return Wait
	case rules.Human:
		return Human
	}
	return CouldNotRun
}

func (s Status) Error() string { return "exit status " + strconv.Itoa(int(s)) }
