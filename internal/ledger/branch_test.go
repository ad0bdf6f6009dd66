package ledger

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/github/graphql"
	"github.com/wiggum/wiggum/internal/sandbox"
)

type hosted struct {
	t      *testing.T
	hub    *sandbox.GitHub
	repo   *sandbox.Repo
	byREST bool
}

func host(t *testing.T) hosted {
	t.Helper()
	hub, err := sandbox.Start()
	check(t, err)
	hub.LiftQuotas()
	t.Cleanup(func() {
		hub.Close()
		check(t, hub.Check())
	})
	return hosted{t, hub, hub.NewRepo("acme/shop", sandbox.Files{"main.go": "package main\n"}), true}
}

// store is a new process's view of the state branch.
func (h hosted) store() Store { return h.storeOf(h.repo.Name) }

func (h hosted) storeOf(name string) Store {
	client, err := github.New(github.Config{BaseURL: h.hub.URL, Token: h.repo.ActionsToken(), Unpaced: true, Backoff: time.Microsecond})
	check(h.t, err)
	repo, err := client.Repo(name)
	check(h.t, err)
	if h.byREST {
		return Branch(repo)
	}
	return Branch(repo).Through(restReader{repo}, graphql.For(repo))
}

func (h hosted) requests(work func()) int {
	h.hub.ResetRequests()
	work()
	return len(h.hub.Requests())
}

// beforeRefWrite runs rival ahead of the nth request that moves the branch.
func (h hosted) beforeRefWrite(nth int32, rival func()) {
	var seen atomic.Int32
	h.hub.Before(func(request sandbox.Request) {
		if request.Write && (strings.Contains(request.Path, "/git/refs") || request.Operation == "Save") && seen.Add(1) == nth {
			rival()
		}
	})
}

func TestTheFirstWriteMakesASignedOrphanWithAStateAndAPage(t *testing.T) {
	h := host(t)
	var written *Book
	check(t, h.store().Update(t.Context(), func(book *Book) error {
		written = book
		book.Describe("Judge 12")
		book.Write("pulls/12.json", []byte("caf\xe9"))
		return nil
	}))
	log, files := h.repo.Log(BranchName), h.repo.Files(BranchName)
	if len(log) != 1 || !log[0].Signed || !strings.HasPrefix(log[0].Message, "Judge 12 [skip ci]\n") || written.Revision() != log[0].SHA {
		t.Errorf("got %+v at revision %q", log, written.Revision())
	}
	if files["pulls/12.json"] != "caf\xe9" || files[StateFile] == "" || files["README.md"] == "" || files["main.go"] != "" {
		t.Errorf("got %q", files)
	}
}

func TestAFileIsRemovedOnlyIfItIsThere(t *testing.T) {
	for _, byREST := range []bool{true, false} {
		h := host(t)
		h.byREST = byREST
		h.repo.Commit(BranchName, "Theirs", sandbox.Files{"pulls/1.json": "1", "pulls/2.json": "2"})
		check(t, h.store().Update(t.Context(), func(book *Book) error {
			return errors.Join(book.Remove(t.Context(), "pulls/1.json"), book.Remove(t.Context(), "pulls/3.json"))
		}))
		if got, want := h.repo.Files(BranchName), (sandbox.Files{"pulls/2.json": "2", vercelFile: vercelSettings}); !maps.Equal(got, want) {
			t.Errorf("got %q", got)
		}
		if writes := len(h.hub.Writes()); !byREST && writes != 1 {
			t.Errorf("GraphQL took %d writes", writes)
		}
	}
}

func TestRequestsAreFew(t *testing.T) {
	h := host(t)
	store := h.store()
	judge := func(memory string) func() {
		return func() {
			check(t, store.Update(t.Context(), func(book *Book) error {
				_, err := book.Read(t.Context(), "index.json")
				book.Write("index.json", []byte(memory))
				check(t, book.SetThreat(t.Context(), testPolicy(), "writer", 0))
				return err
			}))
		}
	}
	const open, commit = 1, 3
	for _, step := range []struct {
		name string
		work func()
		want int
	}{
		{"a new branch", func() { record(t, store, 0, failure("")) }, open + commit},
		{"an idle tick after our own commit", func() { record(t, store, 1) }, open},
		{"an idle tick in a new process", func() { record(t, h.store(), 1) }, open + 3},
		{"a judgement in a new process", func() { store = h.store(); judge("a")() }, open + 2 + commit},
		{"the same judgement again", judge("a"), open},
		{"a view of what was read", func() { text(t, store, StateFile) }, open},
	} {
		if got := h.requests(step.work); got != step.want {
			t.Errorf("%s took %d requests, want %d: %v", step.name, got, step.want, h.hub.Requests())
		}
	}
	h.repo.Commit(BranchName, "Edit", sandbox.Files{"index.json": "theirs"})
	if got := text(t, store, "index.json"); got != "theirs" {
		t.Errorf("the cache outlived its commit: got %q", got)
	}
}

func TestSixteenWritersOnABranchLoseNothing(t *testing.T) {
	for _, byREST := range []bool{true, false} {
		h := host(t)
		h.byREST = byREST
		h.hub.SetTime(epoch) // So that writers of one outcome could make the very same commit.
		race(t, h.store)
	}
}

func TestTwoWritersOfTheSameOutcomeBothCount(t *testing.T) {
	h := host(t)
	h.hub.SetTime(epoch)
	rival := h.store()
	h.beforeRefWrite(1, func() {
		if err := rival.Update(t.Context(), recording(t.Context(), 0, failure(""))); err != nil {
			t.Error(err)
		}
	})
	record(t, h.store(), 0, failure(""))
	wantStory(t, h.store(), 2)
}

func TestAnyRequestOfAWriteMayFail(t *testing.T) {
	faults := map[string]sandbox.Fault{
		"500":               {Status: http.StatusInternalServerError},
		"403":               {Status: http.StatusForbidden},
		"429":               {Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"0"}}},
		"dropped":           {},
		"cut off":           {CutOff: true},
		"applied, then 502": {Status: http.StatusBadGateway, Applied: true},
		"applied, dropped":  {Applied: true},
	}
	// Once, for longer than the client retries, and from then on.
	for _, times := range []int{1, 4, sandbox.Always} {
		for name, fault := range faults {
			for earlier, requests := range map[int]int{0: 4, 2: 7} {
				t.Run(fmt.Sprintf("%s %d times after %d outcomes", name, times, earlier), func(t *testing.T) {
					for nth := 1; nth <= requests; nth++ {
						fault.Nth, fault.Times = nth, times
						survive(t, fault, earlier, true)
					}
					if fault.Nth = 5; earlier > 0 { // the mutation
						survive(t, fault, earlier, false)
					}
				})
			}
		}
	}
}

// survive records the failures that lead to a suspension, the last of them under a fault.
func survive(t *testing.T, fault sandbox.Fault, earlier int, byREST bool) {
	h := host(t)
	h.byREST = byREST
	streak := []health.Outcome{failure(""), failure(""), failure("")}
	if earlier > 0 {
		record(t, h.store(), 0, streak[:earlier]...)
	}
	before := h.repo.Head(BranchName)
	h.hub.Inject(fault)
	err := h.store().Update(t.Context(), recording(t.Context(), 0, streak[earlier:]...))
	h.hub.ClearFaults()
	if !slices.ContainsFunc(h.hub.Requests(), func(r sandbox.Request) bool { return r.Faulted }) {
		t.Fatalf("request %d was never made", fault.Nth)
	}
	switch moved := h.repo.Head(BranchName) != before; {
	case err != nil && moved && !strings.Contains(err.Error(), "is unknown"):
		t.Fatalf("request %d: a write that got through is reported as %v", fault.Nth, err)
	case err != nil && !moved:
		record(t, h.store(), 0, streak[earlier:]...)
	}
	wantStory(t, h.store(), 3, health.Suspended)
}

func TestALostAnswerIsNotAppliedTwiceThoughOthersWroteSince(t *testing.T) {
	for i, rivals := range []int{1, 3, 1, 3} {
		h := host(t)
		record(t, h.store(), 0)
		lost := sandbox.Fault{Operation: "Save", Status: http.StatusBadGateway, Applied: true}
		if h.byREST = i < 2; h.byREST {
			lost.Operation, lost.Method = "", http.MethodPatch
		}
		h.hub.Inject(lost)
		h.beforeRefWrite(2, func() {
			for n := range rivals {
				h.repo.Commit(BranchName, "Theirs", sandbox.Files{"index.json": fmt.Sprint(n)})
			}
		})
		record(t, h.store(), 0, failure(""))
		wantStory(t, h.store(), 1)
		if got := len(h.repo.Log(BranchName)); got != 2+rivals {
			t.Errorf("got %d commits with %d rivals", got, rivals)
		}
	}
}

func TestLosingTheRaceToCreateTheBranchLosesNothing(t *testing.T) {
	h := host(t)
	h.beforeRefWrite(1, func() {
		for n := range 3 {
			h.repo.Commit(BranchName, "Theirs", sandbox.Files{outcomeLog: strings.Repeat(successLine, n+1)})
		}
	})
	record(t, h.store(), 0, failure(""))
	wantStory(t, h.store(), 4)
}

func TestARefusalIsQuotedAndOnlyAConflictIsTriedAgain(t *testing.T) {
	for message, attempts := range map[string]int{"Repository rule violations found": 1, "Reference cannot be updated": maxStalls + 1} {
		h := host(t)
		h.hub.Inject(sandbox.Fault{Path: "/git/refs", Times: sandbox.Always, Status: http.StatusUnprocessableEntity, Message: message})
		err := h.store().Update(t.Context(), recording(t.Context(), 0, failure("")))
		if writes := len(h.hub.Writes()); err == nil || !strings.Contains(err.Error(), message) || writes != 3*attempts {
			t.Errorf("%s: got %v after %d writes", message, err, writes)
		}
	}
}

func TestARepositoryThatCannotBeSeenIsNoEmptyState(t *testing.T) {
	if _, err := host(t).storeOf("acme/typo").View(t.Context()); !github.IsNotFound(err) {
		t.Errorf("got %v", err)
	}
}

func TestALogRollsOverOnTheBranch(t *testing.T) {
	h := host(t)
	record(t, h.store(), 0, failure("a"), failure("b"))
	lines := filler(logLimit)
	h.repo.Commit(BranchName, "Theirs", sandbox.Files{outcomeLog: text(t, h.store(), outcomeLog) + lines})
	record(t, h.store(), 0)
	record(t, h.store(), 0, failure("a"), failure("c"))
	wantStory(t, h.store(), strings.Count(lines, "\n")+3, health.Suspended)
	if live := h.repo.Files(BranchName)[outcomeLog]; strings.Contains(live, `"a"`) {
		t.Error("the log did not roll over")
	}
}
