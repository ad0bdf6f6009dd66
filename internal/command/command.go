// Package command reads and carries out the /wiggum commands in comments.
package command

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/rules"
)

const (
	prefix = "/wiggum"
	// maxCalls bounds the work, and the answer, that one comment can ask for.
	maxCalls = 20
)

// Scope is the state that a command may see and change. What it wants done on GitHub it sends as a
// write. The errors are faults, unless they are a Refusal.
type Scope interface {
	Policy() health.Policy
	Amygdala() (health.Amygdala, error)
	Override(health.Override) error
	Record(health.Outcome) error

	// The rest is only for a pull request.

	Pull() github.Pull
	// Memory is what is remembered of it, to be changed in place.
	Memory() *health.Memory
	// Verdict judges it as it stands now.
	Verdict() (health.Result, error)
	// Published returns the blocking findings that were published before the comment was written.
	Published() map[string]health.Sighting
	// Written is when the comment was.
	Written() time.Time
	// OrderMerge judges it, leaving aside how earlier tries to merge it have ended. On PROCEED it is
	// merged once that is published, if it still holds.
	OrderMerge() (health.Result, error)
}

// Caller is who wrote a comment, and where.
type Caller struct {
	Login      string
	Maintainer bool
	// Involved is true of the author of the issue or pull request, and of anyone with write access.
	Involved bool
	OnPull   bool
}

// Refusal is the reason for not obeying a command. Backticks are its only markup.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Call is one line of a comment that starts with /wiggum.
type Call struct {
	name  string
	words []string
}

// Parse finds the commands in a comment's prose. What is quoted, hidden or in code is none.
func Parse(comment string) []Call {
	// The line must start so in the source too: the text of a link is no command.
	starts := func(line string) bool { return strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), prefix) }
	if !slices.ContainsFunc(strings.FieldsFunc(comment, func(r rune) bool { return r == '\n' || r == '\r' }), starts) {
		return nil
	}
	var calls []Call
	for line := range strings.Lines(rules.Prose(withoutUnderlines(comment))) {
		words := strings.Fields(line)
		if len(words) == 0 || !strings.EqualFold(words[0], prefix) {
			continue
		}
		words = withCode(words, comment)
		if len(words) == 1 {
			words = append(words, "help")
		}
		calls = append(calls, Call{name: strings.ToLower(words[1]), words: words[2:]})
	}
	return calls
}

// withoutUnderlines empties the lines of dashes or equals signs. One that is meant as a divider, as
// above a signature, would turn the command before it into a heading.
func withoutUnderlines(comment string) string {
	lines := strings.Split(comment, "\n")
	for i, line := range lines {
		if marks := strings.TrimSpace(line); strings.Trim(marks, "-") == "" || strings.Trim(marks, "=") == "" {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// Mentioned cheaply rules out most comments that hold no command.
func Mentioned(comment string) bool { return strings.Contains(strings.ToLower(comment), prefix) }

// withCode restores the code spans of a command's line, which prose leaves out: people copy an id
// with its backticks.
func withCode(words []string, comment string) []string {
	const placeholder = "\uFFFC"
	parts := strings.Split(strings.Join(words, " "), placeholder)
	if len(parts) == 1 {
		return words
	}
	for line := range strings.Lines(comment) {
		pieces := strings.Split(strings.Join(strings.Fields(line), " "), "`")
		same := len(pieces) == 2*len(parts)-1
		for i := 0; same && i < len(parts); i++ {
			same = pieces[2*i] == parts[i]
		}
		if same {
			return strings.Fields(strings.Join(pieces, ""))
		}
	}
	return words
}

// Answer is what comes of one comment.
type Answer struct {
	Reply    string // Markdown; empty when there is nothing to say
	Accepted bool   // at least one command was obeyed
	Writes   []publish.Write
}

// Obey carries out a comment's commands in order. An error means that none may be taken as done.
func Obey(calls []Call, caller Caller, scope Scope) (Answer, error) {
	var answer Answer
	var replies []string
	for i, call := range calls {
		if i == maxCalls {
			replies = append(replies, fmt.Sprintf("Only the first %d commands of a comment are read.", maxCalls))
			break
		}
		var writes []publish.Write
		reply, err := call.obey(request{scope: scope, caller: caller, words: call.words, writes: &writes})
		if refusal, refused := errors.AsType[Refusal](err); refused {
			reply = publish.Refused{Command: call.name, Reason: string(refusal)}.Error()
		} else if err != nil {
			return Answer{}, err
		} else {
			answer.Accepted, answer.Writes = true, append(answer.Writes, writes...)
		}
		if reply != "" && !slices.Contains(replies, reply) {
			replies = append(replies, reply)
		}
	}
	answer.Reply = strings.Join(replies, "\n\n")
	return answer, nil
}

func (c Call) obey(r request) (string, error) {
	i := slices.IndexFunc(all(), func(d declaration) bool { return d.name == c.name })
	if i < 0 {
		return "", Refusal("There is no such command; `/wiggum help` lists them.")
	}
	command, caller := all()[i], r.caller
	switch {
	case command.forMaintainers && !caller.Maintainer && len(r.scope.Policy().Maintainers) > 0:
		return "", Refusal("It is for those listed under `maintainers` in the policy.")
	case command.forMaintainers && !caller.Maintainer:
		return "", Refusal("It is for maintainers: people with write access who are no agent's author.")
	case !caller.Maintainer && !caller.Involved:
		return "", Refusal("It is for the author, and for anyone with write access.")
	case command.onPull && !caller.OnPull:
		return "", Refusal("It works only on a pull request.")
	case len(c.words) < len(strings.Fields(command.arguments)):
		return "", Refusal(fmt.Sprintf("Write `%s`, for example `%s`.", command.usage(), command.exampleLine()))
	}
	return command.run(r)
}

// request is what a command works with.
type request struct {
	scope  Scope
	caller Caller
	words  []string
	writes *[]publish.Write
}

// send has a write made after the commit, unless the command then refuses.
func (r request) send(write publish.Write) { *r.writes = append(*r.writes, write) }

// rest joins the words from one on, such as a reason.
func (r request) rest(from int) string { return strings.Join(r.words[from:], " ") }
