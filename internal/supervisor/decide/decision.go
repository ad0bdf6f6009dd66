// Package decide works out what a pass commits and writes, from the state and a snapshot of GitHub.
// It reads no clock and cannot reach GitHub: what it lacks it asks for, and what it wants done it returns.
package decide

import (
	"errors"
	"slices"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

// Input is what a decision starts from, beside the state.
type Input struct {
	Targets []event.Target
	Amend   state.Amendment // nil for none
	Policy  collect.Policy
	Self    collect.Self
	Now     time.Time
	// AmendedAt is the time that Amend goes by, which a flag may set. It is zero with none.
	AmendedAt time.Time
	// CanPost is set if this run has the address for notices.
	CanPost bool
	// Arrived says, by key, which messages that earlier runs left in the outbox are on GitHub. One
	// that it does not list is being delivered by its own run.
	Arrived map[string]bool
	// Made holds how the writes that earlier plans of this pass asked for have ended.
	Made map[string]error
	// Attempts holds the merges that earlier passes of this run tried and did not make. None is tried again.
	Attempts map[int]state.Attempt
	// Merge names a pull request that the caller is about to merge, or is zero.
	Merge int
	// PollWaiting has it look at the other pull requests that wait.
	PollWaiting bool
}

// Plan is what is to be done next. It is one of three things.
type Plan struct {
	// Needs are to be read, and then the same decision goes on.
	Needs collect.Needs

	// First are writes that cannot wait for the commit, or whose outcome it must record: withdrawals,
	// and what follows a merge. The decision is dropped; they are made; and a new one finds them in Made.
	First []publish.Named

	// With neither, the decision is complete. Its changes to the files are committed, and then:
	Verdicts []publish.Verdict // those that take a green away first
	Restored []publish.Green
	Labels   []publish.Label
	Messages []state.Message
	Calls    []state.Call
	Basis    publish.Basis
	Turn     Turn

	Judged   []Judged               // in the order of their turn
	Unjudged map[int]error          // the pull requests that could not be
	Failed   map[event.Target]error // what else failed without stopping the rest, and is worth trying again
	Problems []error                // what trying again will not mend
}

// step is a part of a decision. One that returns collect.Needs is run again once they have been read,
// so it asks for all that it needs before it makes a change that cannot be made twice.
type step func() error

// Decision works out one commit, on one revision of the state. If another writer gets there first
// it is thrown away.
type Decision struct {
	Input
	policy health.Policy
	files  *state.Files
	index  *state.Index
	seen   *collect.Snapshot

	agenda    []step
	following []step // what the running step has put next on the agenda

	gate      rules.Fact[[]rules.GateCheck]
	gateFound map[string]state.GateMemory
	records   map[int]*state.Record
	turns     turns

	plan        Plan
	withdrawals []publish.Named
	owed        map[int]bool // greens that could not be withdrawn
	restored    map[int]publish.Green
	commit      commit
}

// New starts a decision. It changes the files and the index as it goes.
func New(input Input, files *state.Files, index *state.Index) *Decision {
	d := &Decision{
		Input: input, policy: input.Policy.Policy, files: files, index: index,
		records: map[int]*state.Record{}, owed: map[int]bool{},
		turns:    turns{judged: map[int]*Judged{}, idle: map[int]Judged{}, headers: map[int]github.Pull{}},
		restored: map[int]publish.Green{}, commit: commit{waiting: map[int]state.Entry{}},
		plan: Plan{Unjudged: map[int]error{}, Failed: map[event.Target]error{}},
	}
	d.agenda = []step{
		d.noteIndex,
		d.readGate,
		d.sortOutbox,
		d.logAbandoned,
		d.amend,
		d.queueStale, // Greens go first, whatever fails later.
		d.keepReserve,
		d.followTargets,
		d.giveUpWakes,
		d.judgeQueue,
		d.pollWaiting,
		d.judgeQueue,
		d.keepReserve,
		d.followGate,
		d.offerTurn,
		d.tell,
		d.planLabels,
		d.claimCalls,
		d.saveIndex,
		d.planVerdicts,
		d.planRestoration,
	}
	return d
}

// Next decides as far as a snapshot allows. An error means that nothing may be committed.
func (d *Decision) Next(seen *collect.Snapshot) (Plan, error) {
	d.seen = seen
	for len(d.agenda) > 0 {
		d.following = nil
		err := d.agenda[0]()
		if len(d.withdrawals) > 0 {
			return Plan{First: d.withdrawals}, nil
		}
		if needs, unread := errors.AsType[collect.Needs](err); unread {
			return Plan{Needs: needs}, nil
		}
		if err != nil {
			return Plan{}, err
		}
		d.agenda = slices.Concat(d.following, d.agenda[1:])
	}
	if len(d.plan.First) > 0 {
		return Plan{First: d.plan.First}, nil
	}
	return d.plan, nil
}

// then has some steps follow the running one, if that succeeds.
func (d *Decision) then(steps ...step) { d.following = append(d.following, steps...) }

// first returns how a write ended that must be made before the commit. Until it has been made, it is
// taken to succeed, so that one plan gathers all such writes.
func (d *Decision) first(write publish.Named) error {
	err, made := d.Made[write.String()]
	if !made {
		d.plan.First = appendWrite(d.plan.First, write)
	}
	return err
}

func appendWrite(writes []publish.Named, write publish.Named) []publish.Named {
	if slices.ContainsFunc(writes, func(other publish.Named) bool { return other.String() == write.String() }) {
		return writes
	}
	return append(writes, write)
}

// problem keeps an error for the end, once.
func (d *Decision) problem(err error) {
	if !slices.ContainsFunc(d.plan.Problems, func(known error) bool { return known.Error() == err.Error() }) {
		d.plan.Problems = append(d.plan.Problems, err)
	}
}

// isFailure tells a read that failed from one that is still to be made.
func isFailure(err error) bool { return err != nil && collect.Unread(err) == nil }

func (d *Decision) has(kind event.Kind) bool {
	return slices.ContainsFunc(d.Targets, func(t event.Target) bool { return t.Kind == kind })
}
