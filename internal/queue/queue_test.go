package queue

import (
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/wiggum/wiggum/internal/supervisor/event"
)

var (
	shop  = Subject{Installation: 7, RepoID: 1, Repo: "acme/shop"}
	attic = Subject{Installation: 7, RepoID: 2, Repo: "acme/attic"}
)

func pulls(subject Subject, numbers ...int) Work {
	work := Work{Subject: subject}
	for _, number := range numbers {
		work.Targets = append(work.Targets, event.Pull(number))
	}
	return work
}

// rig is a queue on a real SQLite file. In a synctest bubble its waits take no real time.
type rig struct {
	*Queue
	t     *testing.T
	began time.Time
	stop  func()

	mu    sync.Mutex
	calls []string // such as "2s acme/shop [pull/1]"
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "queue.db") }

func open(t *testing.T, path string, handle Handler) *rig {
	r := &rig{t: t, began: time.Now()}
	var err error
	r.Queue, err = Open(t.Context(), Config{Database: path, Logger: slog.New(slog.DiscardHandler), Handle: func(ctx context.Context, work Work) Outcome {
		r.mu.Lock()
		r.calls = append(r.calls, fmt.Sprint(time.Since(r.began).Truncate(time.Second), " ", work.Repo, " ", work.Targets))
		r.mu.Unlock()
		return handle(ctx, work)
	}})
	r.must(err)
	r.stop = sync.OnceFunc(func() { r.must(r.Close()) })
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) run() *rig {
	ctx, cancel := context.WithCancel(r.t.Context())
	ended, closeQueue := make(chan error), r.stop
	go func() { ended <- r.Run(ctx) }()
	r.stop = sync.OnceFunc(func() { cancel(); r.must(<-ended); closeQueue() })
	return r
}

func (r *rig) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rig) add(work ...Work) { r.must(r.Add(r.t.Context(), work...)) }

func (r *rig) expect(after time.Duration, calls ...string) {
	r.t.Helper()
	time.Sleep(after)
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.Equal(r.calls, calls) {
		r.t.Errorf("handled %q\n   want %q", r.calls, calls)
	}
}

func done(context.Context, Work) Outcome { return Outcome{} }

func takes(d time.Duration) Handler {
	return func(ctx context.Context, _ Work) Outcome { pause(ctx, d); return Outcome{} }
}

func TestEventsDuringARunCoalesceIntoOneMore(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), takes(3*time.Second)).run()
		r.add(pulls(shop, 1, 2))
		time.Sleep(time.Second)
		var events sync.WaitGroup
		for range 50 {
			events.Go(func() { r.add(pulls(shop, 1)) })
		}
		events.Wait()
		r.expect(10*time.Second, "0s acme/shop [pull/1 pull/2]", "3s acme/shop [pull/1]")
	})
}

func TestABusyFewDoNotStarveTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var numbers []int
		for number := range batchSize + 1 {
			numbers = append(numbers, number+1)
		}
		r := open(t, newPath(t), takes(2*time.Second)).run()
		r.add(pulls(shop, numbers...))
		time.Sleep(time.Second)
		r.add(pulls(shop, numbers...))
		r.expect(2*time.Second, fmt.Sprint("0s acme/shop ", pulls(shop, numbers[:batchSize]...).Targets),
			fmt.Sprint("2s acme/shop ", pulls(shop, append([]int{batchSize + 1}, numbers[:batchSize-1]...)...).Targets))
	})
}

func TestASlowRunIsNeverDoubledAndHoldsUpNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), takes(3*takeOverAfter)).run()
		r.add(pulls(shop, 1))
		time.Sleep(2 * time.Second)
		renamed := Subject{Installation: 8, RepoID: shop.RepoID, Repo: "acme/store"}
		r.add(pulls(renamed, 2), pulls(attic, 3))
		r.expect(4*takeOverAfter, "0s acme/shop [pull/1]", "2s acme/attic [pull/3]", "1m0s acme/store [pull/2]")
	})
}

func TestATargetThatFailsItsBatchBacksOffAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), func(_ context.Context, work Work) Outcome {
			time.Sleep(100 * time.Millisecond)
			if slices.Contains(work.Targets, event.Pull(1)) {
				panic("a bug")
			}
			return Outcome{}
		}).run()
		r.add(pulls(shop, 1, 2))
		r.expect(10*time.Second, "0s acme/shop [pull/1 pull/2]", "1s acme/shop [pull/1 pull/2]",
			"4s acme/shop [pull/1]", "4s acme/shop [pull/2]", "8s acme/shop [pull/1]")
	})
}

func TestWhatIsDueLaterDelaysNoEvent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := true
		r := open(t, newPath(t), func(_ context.Context, work Work) (outcome Outcome) {
			if first {
				outcome = Outcome{Failed: work.Targets, Wait: 30 * time.Second, Later: map[event.Target]time.Duration{event.Pull(9): 10 * time.Second}}
			}
			first = false
			return outcome
		}).run()
		r.add(pulls(shop, 1, 2))
		time.Sleep(5 * time.Second)
		r.add(pulls(shop, 2))
		r.expect(time.Minute, "0s acme/shop [pull/1 pull/2]", "5s acme/shop [pull/2]", "10s acme/shop [pull/9]", "30s acme/shop [pull/1]")
	})
}

func TestASweepGoesAlone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), done).run()
		r.add(pulls(shop, 1), Work{shop, []event.Target{event.Sweep()}}, pulls(shop, 2))
		r.expect(time.Second, "0s acme/shop [sweep]", "0s acme/shop [pull/1 pull/2]")
	})
}

func TestItGivesUpInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), func(_ context.Context, work Work) Outcome { return Outcome{Failed: work.Targets} })
		r.add(pulls(shop, 1))
		_, err := r.db.Exec(`UPDATE wiggum_targets SET failures = $1`, maxFailures-1)
		r.must(err)
		r.run().expect(time.Second, "0s acme/shop [pull/1]")
		if longest := r.backoff(maxFailures); longest != 5*time.Minute {
			t.Errorf("the longest wait is %v", longest)
		}
		if backlog, err := r.Backlog(t.Context()); err != nil || backlog != (Backlog{}) {
			t.Errorf("left %+v, %v", backlog, err)
		}
	})
}

func TestWorkThatAStopCutsShortResumesAtTheNextStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := newPath(t)
		r := open(t, path, takes(time.Hour)).run()
		r.add(pulls(shop, 1))
		time.Sleep(time.Second)
		r.stop()
		if took := time.Since(r.began); took > stopGrace+2*time.Second {
			t.Errorf("stopping took until %v", took)
		}
		open(t, path, done).run().expect(time.Second, "0s acme/shop [pull/1]")
	})
}

// abandon leaves the jobs as a server does that is killed while it runs them.
func (r *rig) abandon() {
	_, err := r.db.Exec(`UPDATE river_job SET state = 'running', attempt = 1, attempted_at = created_at WHERE args ->> 'subject' = $1`, shop.key())
	r.must(err)
}

func TestASilentServersWorkIsTakenOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), done)
		r.add(pulls(shop, 1))
		r.abandon()
		r.run().expect(time.Minute, "20s acme/shop [pull/1]")
	})
}

func TestAServerThatCannotReachTheDatabaseYieldsBeforeTheTakeOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), done)
		r.add(pulls(shop, 1))
		conn, err := r.db.Conn(t.Context()) // the only one
		r.must(err)
		defer conn.Close()
		ctx, release := r.lease(t.Context(), 1)
		defer release()
		select {
		case <-ctx.Done():
			time.Sleep(databaseTimeout) // The last beat ends.
		case <-time.After(takeOverAfter - 5*time.Second):
			t.Error("it works on")
		}
	})
}

func TestTheBacklogCountsWorkAddedWhileItWaitedItsTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := open(t, newPath(t), done)
		var adding sync.WaitGroup
		adding.Go(func() {
			err := r.db.transact(t.Context(), func(ctx context.Context, tx *sql.Tx) error {
				time.Sleep(time.Second)
				return r.store(ctx, tx, []Work{pulls(shop, 1)})
			})
			if err != nil {
				t.Error(err)
			}
		})
		synctest.Wait()
		if backlog, err := r.Backlog(t.Context()); err != nil || backlog.Due != 1 {
			t.Errorf("got %+v, %v", backlog, err)
		}
		adding.Wait()
	})
}
