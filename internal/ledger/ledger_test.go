package ledger

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
)

const (
	failureLine = `{"component": "writer", "outcome": "failure"}` + "\n"
	successLine = `{"component": "writer", "outcome": "success"}` + "\n"
)

var epoch = time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)

func testPolicy() health.Policy {
	return health.Policy{PauseThreshold: 0.5, Components: []health.Component{health.NewComponent("writer"), health.NewComponent("reviewer")}}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// folderOf returns a new folder that holds some files.
func folderOf(t testing.TB, files map[string]string) folder {
	t.Helper()
	f := folder(t.TempDir())
	for name, text := range files {
		check(t, f.replace(name, []byte(text)))
	}
	return f
}

func appendText(t *testing.T, f folder, name, text string) {
	t.Helper()
	old, err := f.read(name)
	check(t, err)
	check(t, f.replace(name, append(old, text...)))
}

func view(t *testing.T, store Store) *Book {
	t.Helper()
	book, err := store.View(t.Context())
	check(t, err)
	return book
}

func text(t *testing.T, store Store, name string) string {
	t.Helper()
	data, err := view(t, store).Read(t.Context(), name)
	check(t, err)
	return string(data)
}

// recording is the change that `wiggum record` makes, or with no outcome `wiggum tick`.
func recording(ctx context.Context, hours int, outcomes ...health.Outcome) func(*Book) error {
	return recordingUnder(ctx, testPolicy(), hours, outcomes...)
}

func recordingUnder(ctx context.Context, policy health.Policy, hours int, outcomes ...health.Outcome) func(*Book) error {
	return func(book *Book) error {
		for _, outcome := range outcomes {
			if _, err := book.Record(ctx, outcome); err != nil {
				return err
			}
		}
		_, err := book.Tick(ctx, policy, epoch.Add(time.Duration(hours)*time.Hour))
		return err
	}
}

func record(t *testing.T, store Store, hours int, outcomes ...health.Outcome) {
	t.Helper()
	check(t, store.Update(t.Context(), recording(t.Context(), hours, outcomes...)))
}

func failure(id string) health.Outcome {
	return health.Outcome{Time: epoch, Component: "writer", Grade: health.Failure, ID: id}
}

// wantStory demands the writer's logged statuses, none of them an override, and that the state has the last.
func wantStory(t *testing.T, store Store, outcomes int, story ...health.Status) {
	t.Helper()
	book := view(t, store)
	history, _, err := book.history(t.Context(), testPolicy())
	check(t, err)
	var logged []health.Status
	for _, change := range history.Transitions {
		if logged = append(logged, change.To); change.Override {
			t.Errorf("a false hand edit: %+v", change)
		}
	}
	state, err := book.Amygdala(t.Context())
	check(t, err)
	now := slices.Concat([]health.Status{health.Active}, story)[len(story)]
	if got := state.Breaker("writer").Status; len(history.Outcomes) != outcomes || !slices.Equal(logged, story) || got != now {
		t.Fatalf("got %d outcomes, %v logged and %s; want %d, %v and %s", len(history.Outcomes), logged, got, outcomes, story, now)
	}
}

// race has sixteen writers record a failure each. Half give no id, so nothing would hide a doubled one.
func race(t *testing.T, open func() Store) {
	t.Helper()
	var writers sync.WaitGroup
	for n := range 16 {
		store, outcome := open(), failure([]string{"", fmt.Sprint("pr-", n)}[n%2])
		writers.Go(func() {
			if err := store.Update(t.Context(), recording(t.Context(), 0, outcome)); err != nil {
				t.Error(err)
			}
		})
	}
	writers.Wait()
	wantStory(t, open(), 16, health.Suspended)
}

func TestABookSeesItsOwnWritesAndAViewKeepsThem(t *testing.T) {
	f := folderOf(t, map[string]string{"index.json": "old"})
	book := view(t, f)
	read := func() string {
		data, err := book.Read(t.Context(), "index.json")
		check(t, err)
		return string(data)
	}
	if book.Write("index.json", []byte(read())); book.Changed() {
		t.Error("writing what was read is a change")
	}
	if book.Write("index.json", []byte("new")); !book.Changed() || read() != "new" || text(t, f, "index.json") != "old" {
		t.Error("the write did not stay in the book")
	}
	if book.Write("index.json", []byte("old")); book.Changed() {
		t.Error("a write that was taken back is a change")
	}
	if entries, err := os.ReadDir(string(f)); err != nil || len(entries) != 1 {
		t.Errorf("the view left %v, %v", entries, err)
	}
}

func TestRecordLogsOnlyNews(t *testing.T) {
	book := view(t, folderOf(t, nil))
	for i, step := range []struct {
		grade  health.Grade
		id     string
		logged bool
	}{
		{health.Void, "pr-1", false}, {health.Void, "", false},
		{health.Failure, "pr-1", true}, {health.Failure, "PR-1", false}, {health.Success, "pr-1", true},
		{health.Void, "pr-1", true}, {health.Void, "pr-1", false}, {health.Success, "pr-1", true},
		{health.Failure, "", true}, {health.Failure, "", true},
	} {
		logged, err := book.Record(t.Context(), health.Outcome{Component: "writer", Grade: step.grade, ID: step.id})
		if err != nil || logged != step.logged {
			t.Errorf("step %d, %+v: got %t, %v", i, step, logged, err)
		}
	}
	if _, err := book.Record(t.Context(), health.Outcome{Grade: health.Failure}); err == nil {
		t.Error("it logged a line that it could not read back")
	}
}

func TestAChangeThatFailsWritesNothing(t *testing.T) {
	f, stop := folderOf(t, nil), errors.New("stop")
	err := f.Update(t.Context(), func(book *Book) error { return errors.Join(recording(t.Context(), 0, failure(""))(book), stop) })
	if !errors.Is(err, stop) {
		t.Errorf("got %v", err)
	}
	wantStory(t, f, 0)
}

func TestANotificationIsOneLineAndOnlyWithNotify(t *testing.T) {
	policy := testPolicy()
	policy.Components[1].Notify = false
	f := folderOf(t, nil)
	for _, component := range []string{"writer", "reviewer"} {
		check(t, f.Update(t.Context(), func(book *Book) error {
			_, err := book.Override(t.Context(), policy, health.Override{Component: component, To: health.Suspended, Reason: "it\nguesses", By: "dana"}, epoch)
			return err
		}))
	}
	want := "2030-03-01T09:00:00Z writer: ACTIVE -> SUSPENDED: it guesses (by dana)\n" +
		"2030-03-01T09:00:00Z system: ACTIVE -> SYSTEM_PAUSED: 2 of 2 agents suspended\n"
	if got := text(t, f, notificationLog); got != want {
		t.Errorf("got %q", got)
	}
}

func TestADecayingThreatComesToRest(t *testing.T) {
	f := folderOf(t, nil)
	level := health.Threat(1)
	for range 70 {
		book := view(t, f)
		check(t, book.SetThreat(t.Context(), testPolicy(), "Writer", level.Decay()))
		state, err := book.Amygdala(t.Context())
		check(t, err)
		level = state.Components["writer"].Threat
		if level > 0.5 && !book.Changed() {
			t.Fatal("a new level is no change")
		}
	}
	if level != 0 {
		t.Errorf("the level is still %g", float64(level))
	}
}

func TestTheStatusPageSparesAPersonsFiles(t *testing.T) {
	for _, name := range []string{"README.md", "timeline.svg"} {
		f := folderOf(t, map[string]string{name: "mine"})
		record(t, f, 0, failure(""))
		if got := text(t, f, "README.md") + text(t, f, "timeline.svg"); got != "mine" {
			t.Errorf("beside a person's %s: got %q", name, got)
		}
	}
	f := folderOf(t, nil)
	record(t, f, 0, failure(""))
	record(t, f, 0, failure(""), failure(""))
	if page := text(t, f, "README.md"); !strings.Contains(page, "| writer | SUSPENDED | 0 of 3 |") {
		t.Errorf("its own page was not redrawn:\n%s", page)
	}
}

func TestAMissingFolderIsAnError(t *testing.T) {
	f := folderOf(t, map[string]string{"file": ""})
	for _, name := range []string{"typo", "file"} {
		store := Folder(filepath.Join(string(f), name))
		if _, err := store.View(t.Context()); err == nil || store.Update(t.Context(), recording(t.Context(), 0)) == nil {
			t.Errorf("%s passed for a folder", name)
		}
	}
}
