package supervisor

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/iotest"

	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/internal/parallel"
	"github.com/wiggum/wiggum/internal/supervisor/state"
)

// scenarios set a scene, and return the event whose handling is to be disturbed.
var scenarios = map[string]func(*world) sandbox.Event{
	"a clean pull request": func(w *world) sandbox.Event { return w.busyPull().Event("opened") },
	"a green one goes bad": func(w *world) sandbox.Event {
		w.smoke(sandbox.Pass("smoke"))
		pull := w.clean("")
		w.judge(pull)
		pull.SetBody("Fixes #99")
		return pull.Event("edited")
	},
	"a red round": func(w *world) sandbox.Event {
		run := w.open(sandbox.PullSpec{}).Run(sandbox.Job{Name: "test", Conclusion: "failure", Log: "Error: no cart"})
		return run.Event("completed")
	},
	"a merge": func(w *world) sandbox.Event {
		pull := w.busyPull()
		w.judge(pull)
		pull.Merge(sandbox.Maintainer)
		return pull.Event("closed")
	},
	"a third failure": func(w *world) sandbox.Event {
		w.smoke(sandbox.Pass("smoke"))
		w.judge(w.clean(""))
		pull := w.held()
		w.say(pull.Issue, "/wiggum record claude failure\n/wiggum record claude failure")
		pull.Close(agent)
		return pull.Event("closed")
	},
	"commands": func(w *world) sandbox.Event {
		w.smoke(sandbox.Pass("smoke"))
		pull := w.held()
		w.judge(pull)
		return pull.Comment(sandbox.Maintainer, "/wiggum waive file-list asked for\n/wiggum record codex success\n/wiggum park Yen").Event("created")
	},
	"a red gate, and its revert": func(w *world) sandbox.Event {
		w.repo.Commit(sandbox.DefaultBranch, "Revert by itself", sandbox.Files{"amygdala.yml": reverting})
		w.send(w.smoke(sandbox.Pass("smoke")).Event("completed"))
		w.land(w.clean(""))
		return w.runGate(sandbox.Fail("smoke"))
	},
	"a green gate": func(w *world) sandbox.Event {
		w.send(w.smoke(sandbox.Fail("smoke")).Event("completed"))
		return w.smoke(sandbox.Pass("smoke")).Event("completed")
	},
	"a revert": func(w *world) sandbox.Event {
		w.smoke(sandbox.Pass("smoke"))
		pull := w.landInPrices()
		w.repo.Commit(sandbox.DefaultBranch, "Price figs", sandbox.Files{"prices.py": raised + "fig = 5\n"})
		return pull.Comment(sandbox.Maintainer, "/wiggum revert too dear").Event("created")
	},
	"a rejection": func(w *world) sandbox.Event {
		return w.clean("").Comment(sandbox.Maintainer, "/wiggum reject it solves another problem").Event("created")
	},
	"a need for a person": func(w *world) sandbox.Event {
		w.setPolicy(telling)
		w.listen()
		return w.needy().Event("opened")
	},
	"a need that ends": func(w *world) sandbox.Event {
		w.listen()
		pull := w.needy()
		w.judge(pull)
		pull.Close(sandbox.Maintainer)
		return pull.Event("closed")
	},
	"a notice of a suspension": func(w *world) sandbox.Event {
		w.setPolicy(telling)
		w.listen()
		return w.repo.OpenIssue(sandbox.IssueSpec{Title: "Loops"}).Comment(sandbox.Maintainer, "/wiggum suspend codex it loops").Event("created")
	},
	"a wake": func(w *world) sandbox.Event {
		w.repo.RunDispatches()
		w.setPolicy(waking)
		w.addFixWorkflow()
		w.listen()
		return w.held().Event("opened")
	},
	"an automatic merge": func(w *world) sandbox.Event {
		w.repo.Commit(sandbox.DefaultBranch, "Merge by itself", sandbox.Files{"amygdala.yml": lanes + "merge: {auto: true}\n"})
		w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
		return w.clean("Fixes #1").Event("opened")
	},
}

// A fault answers in place of GitHub. If it calls send, the request is applied all the same.
type fault func(send func() (*http.Response, error)) (*http.Response, error)

func answer(status int, header http.Header) fault {
	return func(func() (*http.Response, error)) (*http.Response, error) {
		return &http.Response{StatusCode: status, Header: header, Body: io.NopCloser(strings.NewReader(`{"message": "No"}`))}, nil
	}
}

var faults = map[string]fault{
	"500":        answer(http.StatusInternalServerError, http.Header{}),
	"403":        answer(http.StatusForbidden, http.Header{}),
	"429":        answer(http.StatusTooManyRequests, http.Header{"Retry-After": {"0"}}),
	"a time-out": func(func() (*http.Response, error)) (*http.Response, error) { return nil, context.DeadlineExceeded },
	"a cut-off body": func(send func() (*http.Response, error)) (*http.Response, error) {
		response, err := send()
		if err == nil {
			err = response.Body.Close()
			response.Body = io.NopCloser(iotest.ErrReader(io.ErrUnexpectedEOF))
		}
		return response, err
	},
}

var commitID = regexp.MustCompile(`[0-9a-f]{40}|\d{4}-\d\d-\d\d[^&]*`)

// saboteur names each request by its address and its turn there, which concurrency does not
// disturb. From its victim on, it fails that address for good, so that retries do not hide the fault.
type saboteur struct {
	victim string
	fault  fault
	// oneCommit spares the same address on other commits.
	oneCommit bool

	mu     sync.Mutex
	seen   []string
	broken string
}

func (s *saboteur) RoundTrip(request *http.Request) (*http.Response, error) {
	address := request.Method + " " + commitID.ReplaceAllString(request.URL.RequestURI(), "_")
	s.mu.Lock()
	name := fmt.Sprint(address, " ", len(lists.Keep(s.seen, func(earlier string) bool { return strings.HasPrefix(earlier, address+" ") })))
	if s.oneCommit {
		address = request.Method + " " + request.URL.RequestURI()
	}
	if s.seen = append(s.seen, name); name == s.victim {
		s.broken = address
	}
	broken := s.broken == address
	s.mu.Unlock()
	send := func() (*http.Response, error) { return github.BaseTransport().RoundTrip(request) }
	if broken {
		return s.fault(send)
	}
	return send()
}

var everyFault = flag.Bool("every-fault", false, "fail each request in all five ways, not in one by turns")

func TestEveryRequestMayFail(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			undisturbed, watcher := newWorld(t, gated), &saboteur{}
			event := scenario(undisturbed)
			undisturbed.transport = watcher
			undisturbed.send(event)
			undisturbed.transport = nil
			want := undisturbed.summary()
			for i, victim := range slices.Sorted(slices.Values(watcher.seen)) {
				for k, kind := range slices.Sorted(maps.Keys(faults)) {
					if !*everyFault && k != i%len(faults) {
						continue
					}
					t.Run(victim+" "+kind, func(t *testing.T) {
						disturb(t, scenario, &saboteur{victim: victim, fault: faults[kind]}, (i/len(faults)+k)%2 == 0, undisturbed, want)
					})
				}
			}
		})
	}
}

// disturb plays a scenario with one fault. Then the same event, or else a sweep, must reach the right end.
func disturb(t *testing.T, scenario func(*world) sandbox.Event, s *saboteur, bySweep bool, undisturbed *world, want string) {
	w := newWorld(t, gated)
	event := scenario(w)
	var before []string
	for _, pull := range w.pulls {
		before = append(before, w.signalOn(pull.Head()))
	}
	w.transport = s
	report, err := w.try(event)
	w.transport = nil
	if s.broken == "" {
		t.Fatal("the fault never struck")
	}
	toldOfRefusal := slices.ContainsFunc(report.Judged, func(j Judgement) bool { return strings.Contains(j.Result.Reason, "GitHub refuses") })
	if err == nil && len(report.Warnings) == 0 && !toldOfRefusal && w.summary() != want {
		t.Fatalf("it reported success with\n%swant\n%s", w.summary(), want)
	}
	if err != nil && len(report.Failed) == 0 && !errors.Is(err, collect.ErrNoSuchPull) {
		t.Errorf("nothing is to be tried again after: %v", err)
	}
	for i, pull := range w.pulls {
		right := undisturbed.signalOn(undisturbed.pulls[i].Head())
		if w.signalOn(pull.Head()) == state.Green && right != state.Green && before[i] != state.Green {
			t.Errorf("#%d is falsely green", pull.Number)
		}
	}
	if bySweep {
		event = w.repo.ScheduleEvent()
	}
	if w.send(event); w.summary() != want {
		t.Errorf("after %v\nand then a %s event:\n%swant\n%s", err, event.Name, w.summary(), want)
	}
}

// story plays a day's worth of things that happen, and tells deliver of each event.
func story(w *world, deliver func(sandbox.Event)) {
	deliver(w.smoke(sandbox.Pass("smoke")).Event("completed"))
	w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	merged, dropped, cured, rerun := w.clean("Fixes #1"), w.held(), w.held(), w.open(sandbox.PullSpec{})
	for _, pull := range w.pulls {
		deliver(pull.Event("opened"))
	}
	run := rerun.Run(sandbox.Fail("test"))
	deliver(run.Event("completed"))
	deliver(w.smoke(sandbox.Fail("smoke")).Event("completed"))
	cured.Push("Drop the plan", sandbox.Files{"notes/plan.md": sandbox.Deleted})
	deliver(cured.Event("synchronize"))
	deliver(cured.Run(sandbox.Pass("test")).Event("completed"))
	run.Rerun(sandbox.Pass("test"))
	deliver(run.Event("completed"))
	deliver(w.smoke(sandbox.Pass("smoke")).Event("completed"))
	deliver(cured.Comment(sandbox.Maintainer, "/wiggum record codex failure").Event("created"))
	deliver(rerun.Comment(agent, "/wiggum status").Event("created"))
	dropped.Close(agent)
	deliver(dropped.Event("closed"))
	merged.Merge(sandbox.Maintainer)
	deliver(merged.Event("closed"))
	deliver(w.repo.PushEvent(sandbox.DefaultBranch))
}

func TestShuffledRepeatedAndDroppedEventsEndTheSame(t *testing.T) {
	orderly := newWorld(t, gated)
	story(orderly, func(event sandbox.Event) { orderly.send(event) })
	// A gate that is green again before any run has seen it red gets no issue.
	ending := func(w *world) string {
		return strings.Replace(w.summary(), `issue "wiggum: the gate is red" open=false comments=0 reactions=0`+"\n", "", 1)
	}
	want := ending(orderly)
	if !strings.Contains(want, `["failure" "pr-2 success" "pr-3 failure"]`) {
		t.Fatalf("the story itself went wrong:\n%s", want)
	}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w, random := newWorld(t, gated), rand.New(rand.NewPCG(seed, 0))
			if w.hub.LiftQuotas(); seed%2 == 1 {
				w.asApp()
			}
			var late []sandbox.Event
			deliverSome := func(odds float64) {
				random.Shuffle(len(late), func(i, j int) { late[i], late[j] = late[j], late[i] })
				for len(late) > 0 && random.Float64() < odds {
					w.send(late[0])
					late = late[1:]
				}
			}
			story(w, func(event sandbox.Event) {
				late = append(late, slices.Repeat([]sandbox.Event{event}, random.IntN(3))...)
				deliverSome(0.4)
			})
			deliverSome(1)
			if w.sweep(); ending(w) != want {
				t.Errorf("got\n%swant\n%s", ending(w), want)
			}
		})
	}
}

func TestRacingRunsSettleAMergeOnce(t *testing.T) {
	w := newWorld(t, lanes)
	issue := w.repo.OpenIssue(sandbox.IssueSpec{Title: "Rates"})
	pull := w.clean("Fixes #1")
	w.judge(pull)
	pull.Merge(sandbox.Maintainer)
	// The second run does all of its work while the first is about to comment.
	var raced atomic.Bool
	w.hub.Before(func(r sandbox.Request) {
		if r.Write && raced.CompareAndSwap(false, true) {
			if _, err := w.supervisor().Handle(t.Context(), event.Pull(pull.Number)); err != nil {
				t.Error(err)
			}
		}
	})
	w.send(pull.Event("closed"))
	if w.logged("pr-2 success"); len(issue.Comments()) != 1 || issue.IsOpen() {
		t.Error(w.summary())
	}
}

func TestRacingRunsObeyACommandOnce(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.clean("")
	w.judge(pull)
	pull.Comment(sandbox.Maintainer, "/wiggum record codex failure")
	_, err := parallel.Each(make([]int, 4), 4, func(int) (Report, error) { return w.supervisor().Handle(t.Context(), event.Pull(pull.Number)) })
	w.must(err)
	w.logged("failure")
}

func TestRacingRunsLeaveOneParkedIssue(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.clean("")
	w.judge(pull)
	// The second run does all of its work while the first is about to open the issue.
	var raced atomic.Bool
	w.hub.Before(func(r sandbox.Request) {
		if r.Write && strings.HasSuffix(r.Path, "/issues") && raced.CompareAndSwap(false, true) {
			if _, err := w.supervisor().Handle(t.Context(), event.Pull(pull.Number)); err != nil {
				t.Error(err)
			}
		}
	})
	w.say(pull.Issue, "/wiggum park Round the yen")
	open := lists.Keep(w.repo.Issues(), (*sandbox.Issue).IsOpen)
	if !raced.Load() || len(open) != 1 {
		t.Fatalf("raced=%v\n%s", raced.Load(), w.summary())
	}
	if replies := strings.Join(ownComments(pull.Issue), "\n"); !strings.Contains(replies, fmt.Sprintf("Parked as #%d.", open[0].Number)) {
		t.Errorf("#%d is the open one, but the replies are\n%s", open[0].Number, replies)
	}
}

// With the state out of reach, changed pull requests lose their greens. A second fault may then
// spare only the one that it strikes, and the error must name that one.
func TestEveryRequestMayFailWhileTheStateIsUnreadable(t *testing.T) {
	play := func(t *testing.T, s *saboteur) (greens []int, err error) {
		w := newWorld(t, lanes)
		first, second := w.clean(""), w.clean("")
		w.sweep()
		w.hub.SetGraphQL(sandbox.GraphQLAbsent)
		w.hub.Inject(sandbox.Fault{Path: ledger.BranchName, Status: http.StatusInternalServerError, Times: sandbox.Always})
		w.transport = s
		if _, err = w.supervisor().Handle(t.Context(), event.Pull(first.Number), event.Pull(second.Number)); err == nil {
			t.Fatal("an unread state is no error")
		}
		for _, pull := range w.pulls {
			if w.signalOn(pull.Head()) == state.Green {
				greens = append(greens, pull.Number)
			}
		}
		return greens, err
	}
	watcher := &saboteur{}
	if greens, _ := play(t, watcher); len(greens) > 0 {
		t.Fatalf("%v stay green", greens)
	}
	// With the policy unread too, nothing tells whether wiggum enforces.
	for _, victim := range lists.Keep(watcher.seen, func(name string) bool { return !strings.Contains(name, "amygdala.yml") }) {
		t.Run(victim, func(t *testing.T) {
			greens, err := play(t, &saboteur{victim: victim, fault: faults["500"], oneCommit: true})
			if len(greens) > 1 || (len(greens) == 1 && !strings.Contains(err.Error(), fmt.Sprint("green of #", greens[0]))) {
				t.Errorf("%v stay green after: %v", greens, err)
			}
		})
	}
}
