package collect

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"
)

// Snapshot is what has been read from GitHub for one decision. The zero value has nothing.
type Snapshot struct {
	Budget  Budget
	answers sync.Map // a need's name to its answer
}

// Budget is how the rate limit stood after the last read.
type Budget struct {
	Limited   bool // false until GitHub has said
	ByGraphQL bool // whether that is answering, so that a judgement takes fewer requests
	Remaining int
	Reset     time.Time
	Spent     int          // by this pass
	Collected map[int]bool // the pull requests whose facts cost nothing more
}

// Need is something that deciding may ask to have read. Needs of one name have one answer.
type Need[T any] struct {
	name string
	read func(context.Context, *Collector) (T, error)
}

type answer[T any] struct {
	value T
	err   error
}

// In returns what the read gave, be that an error. Until it has been made, the error is Needs.
func (n Need[T]) In(s *Snapshot) (T, error) {
	if found, ok := s.answers.Load(n.name); ok {
		known := found.(answer[T])
		return known.value, known.err
	}
	var none T
	return none, Needs{{n.name, func(ctx context.Context, co *Collector, into *Snapshot) {
		value, err := n.read(ctx, co)
		n.Answer(into, value, err)
	}}}
}

// Answer enters the result of the read in a snapshot.
func (n Need[T]) Answer(s *Snapshot, value T, err error) {
	s.answers.Store(n.name, answer[T]{value, err})
}

// Fetch makes the read at once, unless the snapshot has it.
func (n Need[T]) Fetch(ctx context.Context, co *Collector, s *Snapshot) (T, error) {
	if _, known := s.answers.Load(n.name); !known {
		value, err := n.read(ctx, co)
		n.Answer(s, value, err)
	}
	return n.In(s)
}

// Needs is the reads that deciding cannot go on without. It travels as an error, but is no failure.
type Needs []read

type read struct {
	name string
	do   func(context.Context, *Collector, *Snapshot)
}

func (n Needs) Error() string {
	var names []string
	for _, r := range n {
		names = append(names, r.name)
	}
	return "needs " + strings.Join(names, ", ")
}

// Unread returns the needs among some errors as one, so that they are read side by side, or nil.
func Unread(errs ...error) error {
	var all Needs
	for _, err := range errs {
		if needs, ok := errors.AsType[Needs](err); ok {
			all = append(all, needs...)
		}
	}
	if all == nil {
		return nil
	}
	return all
}
