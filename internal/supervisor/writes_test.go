package supervisor

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// watchedStore fails the test if GitHub is written to during an attempt, which a conflict repeats.
type watchedStore struct {
	ledger.Store
	*world
}

func (s watchedStore) Update(ctx context.Context, change func(*ledger.Book) error) error {
	return s.Store.Update(ctx, func(book *ledger.Book) error {
		before := len(s.hub.Writes())
		err := change(book)
		if during := s.hub.Writes()[before:]; len(during) > 0 {
			s.Errorf("written inside the transaction: %v", during)
		}
		return err
	})
}

func TestNothingIsWrittenInsideTheTransaction(t *testing.T) {
	w := newWorld(t, gated)
	w.smoke(sandbox.Pass("smoke"))
	issue := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	merged, green := w.clean("Fixes #1"), w.clean("")
	w.sweep()
	merged.Merge(sandbox.Maintainer)
	w.smoke(sandbox.Fail("smoke"))
	p := w.supervisor().newPass([]event.Target{event.Sweep()}, false, false)
	p.store = watchedStore{p.store, w}
	p.run(t.Context())
	w.must(errors.Join(p.errs...))
	if w.expect(green, state.Pending); issue.IsOpen() {
		t.Error("the issue stays open")
	}
}

func TestAGreenThatCannotBeReadAgainIsWithdrawnThoughAnEarlierOneWas(t *testing.T) {
	w := newWorld(t, gated)
	w.smoke(sandbox.Pass("smoke"))
	pull := w.clean("")
	w.judge(pull)
	// The red gate takes its green, and the label brings it back.
	w.smoke(sandbox.Fail("smoke"))
	pull.AddLabel(sandbox.Maintainer, health.RepairLabel)
	var statuses atomic.Int32
	w.hub.Before(func(r sandbox.Request) {
		if r.Write && strings.Contains(r.Path, "/statuses/") && statuses.Add(1) == 2 {
			w.hub.Inject(sandbox.Fault{Path: sandbox.GraphQLPath, Status: http.StatusInternalServerError, Times: sandbox.Always})
			w.hub.Inject(sandbox.Fault{Path: "/check-runs", Status: http.StatusInternalServerError, Times: sandbox.Always})
		}
	})
	if _, err := w.try(pull.Event("labeled")); err == nil {
		t.Fatal("the fault never struck")
	}
	w.expect(pull, state.Pending)
}
