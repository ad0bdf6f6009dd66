package supervisor

import (
	"strings"
	"sync"
	"testing"

	"github.com/wiggum/wiggum/internal/sandbox"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const auto = "merge: {auto: true}\n"

// everyWay plays a story as the Action and as the App, by GraphQL and by REST.
func everyWay(t *testing.T, policy string, story func(*world)) {
	for _, way := range []string{"Action GraphQL", "Action REST", "App GraphQL", "App REST"} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, policy)
			w.repo.SetRole("erin", "write")
			if strings.HasPrefix(way, "App") {
				w.asApp()
			}
			if strings.HasSuffix(way, "REST") {
				w.hub.SetGraphQL(sandbox.GraphQLAbsent)
			}
			story(w)
		})
	}
}

// asks judges a pull request, and checks who must act and that the reason has some words.
func (w *world) asks(pull *sandbox.Pull, next rules.Next, words string) {
	w.Helper()
	if result := w.judge(pull); result.Next != next || !strings.Contains(result.Reason, words) {
		w.Fatalf("#%d asks for %s: %s; want %s and %q", pull.Number, result.Next, result.Reason, next, words)
	}
}

// onFirst does something just before the first request whose path has a part.
func (w *world) onFirst(part string, do func()) {
	var once sync.Once
	w.hub.Before(func(r sandbox.Request) {
		if r.Write && strings.Contains(strings.ToLower(r.Path+r.Operation), part) {
			once.Do(do)
		}
	})
}

func (w *world) isMerged(pull *sandbox.Pull, want bool) {
	w.Helper()
	if got := pull.MergeCommit() != ""; got != want {
		w.Fatalf("#%d is merged: %v\n%s%s", pull.Number, got, w.summary(), ownComments(pull.Issue))
	}
}

func TestARequestForChangesHoldsUntilItIsLifted(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		pull := w.clean("")
		review := pull.Review("erin", sandbox.ChangesRequested, "No")
		w.asks(pull, rules.Author, "`erin` has requested changes")
		pull.Push("Mend", sandbox.Files{"tax.py": "RATE = 2\n"})
		pull.Run(sandbox.Pass("test"))
		w.asks(pull, rules.Human, "has not reviewed")
		review.Dismiss(agent)
		w.asks(pull, rules.Human, "dismissed")
		w.send(pull.Review("erin", sandbox.Approved, "").Event("submitted"))
		w.isMerged(pull, true)
		if index := w.repo.Files("wiggum-state")["index.json"]; !strings.Contains(index, `"read"`) {
			w.Errorf("a reviewed merge passes for unread: %s", index)
		}
	})
}

func TestOnlyAPersonLiftsAnothersHoldLabel(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		pull := w.clean("")
		pull.AddLabel("erin", "do-not-merge")
		pull.RemoveLabel(agent, "do-not-merge")
		w.asks(pull, rules.Human, "not theirs to lift")
		pull.AddLabel(agent, "do-not-merge")
		w.asks(pull, rules.Wait, "held by the label")
		pull.RemoveLabel("erin", "do-not-merge")
		w.send(pull.LabelEvent())
		w.isMerged(pull, true)
	})
}

func TestAReviewThatArrivesWithTheGreenStopsTheMerge(t *testing.T) {
	everyWay(t, lanes+auto, func(w *world) {
		pull := w.clean("")
		w.onFirst("comment", func() { pull.Review("erin", sandbox.ChangesRequested, "No") })
		w.judge(pull)
		w.isMerged(pull, false)
		w.expect(pull, state.Red)
	})
}

func TestAConflictIsTheAuthorsAndNoFailure(t *testing.T) {
	everyWay(t, lanes, func(w *world) {
		pull := w.open(sandbox.PullSpec{Files: sandbox.Files{"cart.py": "total = 1\n"}})
		pull.Run(sandbox.Pass("test"))
		w.repo.Commit(sandbox.DefaultBranch, "Raise", sandbox.Files{"cart.py": "total = 2\n"})
		w.asks(pull, rules.Author, "conflicts")
		pull.DelayMergeable(10)
		w.asks(pull, rules.Author, "conflicts")
		pull.Close(agent)
		w.send(pull.Event("closed"))
		w.logged()
	})
}

func TestAnEmptyDraftWaitsAndClosingAnEmptyChangeIsNoFailure(t *testing.T) {
	w := newWorld(t, lanes)
	pull := w.repo.OpenPull(sandbox.PullSpec{Title: "Initial plan", Author: agent, Draft: true})
	w.asks(pull, rules.Wait, "no change yet")
	pull.SetDraft(false)
	w.asks(pull, rules.Author, "empty")
	pull.Close(agent)
	w.send(pull.Event("closed"))
	w.logged()
}

func TestASweepFindsAReviewAndAConflictThatNoEventToldOf(t *testing.T) {
	everyWay(t, lanes, func(w *world) {
		reviewed, conflicted := w.clean(""), w.clean("")
		w.sweep()
		reviewed.Review("erin", sandbox.ChangesRequested, "No")
		w.repo.Commit(sandbox.DefaultBranch, "Add the same rate", sandbox.Files{"rate1.py": "RATE = 9\n"})
		w.sweep()
		w.expect(reviewed, state.Red)
		w.expect(conflicted, state.Red)
	})
}
