package decide

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/supervisor/collect"
	"github.com/wiggum/wiggum/internal/supervisor/event"
	"github.com/wiggum/wiggum/internal/supervisor/internal/lists"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/rules"
)

const (
	policyText = "required_checks: [test]\ngate: {checks: [smoke]}\ncomponents:\n  claude: {match: {authors: ['claude[bot]']}}\n"
	maintainer = "dana"
)

var now = time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)

// scene is a state and a snapshot, with no GitHub behind them. Its gate starts green.
type scene struct {
	*testing.T
	Input
	files *state.Files
	index *state.Index
	seen  *collect.Snapshot
	open  []collect.Head
}

func newScene(t *testing.T, targets ...event.Target) *scene {
	s := &scene{T: t, seen: &collect.Snapshot{}, Input: Input{Targets: targets, Now: now, Made: map[string]error{}}}
	var err error
	s.Policy.Loaded, err = config.Load(func(path string) ([]byte, error) {
		if path != "amygdala.yml" {
			return nil, fs.ErrNotExist
		}
		return []byte(policyText), nil
	}, nil, nil)
	s.must(err)
	book, err := ledger.Folder(t.TempDir()).View(t.Context())
	s.must(err)
	s.files = state.Open(t.Context(), book)
	s.index, err = s.files.Index()
	s.must(err)
	s.index.Gate = s.gate(rules.GateGreen)
	collect.OpenHeads().Answer(s.seen, nil, nil)
	collect.RecentCommits().Answer(s.seen, []github.Commit{{SHA: "main2"}}, nil)
	collect.GateOnTip(nil).Answer(s.seen, collect.Tip{SHA: "main1"}, nil)
	return s
}

func (s *scene) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *scene) gate(colour rules.GateState) map[string]state.GateMemory {
	found := map[string]state.GateMemory{"smoke": {State: colour, SHA: "main1", Suite: 5}}
	collect.Gate(nil, nil).Answer(s.seen, found, nil)
	return found
}

// green enters a pull request in the index as passed.
func (s *scene) green(number int) {
	s.index.Pulls[number] = state.Entry{Head: fmt.Sprint("head", number), Next: rules.Merge, Signal: state.Signal{State: state.Green}}
}

// pull has a clean pull request read, after some changes to it.
func (s *scene) pull(number int, changes ...func(*collect.Pull)) {
	head := fmt.Sprint("head", number)
	repo := github.Repository{FullName: "acme/shop", DefaultBranch: "main"}
	pull := collect.Pull{
		Header: github.Pull{Number: number, State: "open", Head: github.Side{SHA: head, Repo: repo}, Base: github.Side{Ref: "main", Repo: repo}},
		Facts: rules.Facts{
			Number: number, Title: "Add a rate", Body: "Adds rate.py.", Author: "claude[bot]", Base: "main", DefaultBranch: "main", HeadSHA: head, TreeSHA: head,
			Files:    rules.Known([]rules.File{{Path: "rate.py", Change: rules.Added, Hunks: []rules.Hunk{{{New: 1, Text: "RATE = 1"}}}}}),
			Commits:  rules.Known([]rules.Commit{{SHA: head, Message: "Add a rate"}}),
			CI:       rules.Known(rules.CI{Checks: []rules.Check{{Name: "test", SHA: head, Conclusion: rules.Success}}}),
			Evidence: rules.Absent[rules.Evidence]("there is no report"), Older: rules.Known([]rules.OpenPull{}),
		},
	}
	for _, change := range changes {
		change(&pull)
	}
	for _, source := range rules.Wants(pull.Facts, s.Policy.Policy.Rules) {
		if pull.Facts.Texts == nil {
			pull.Facts.Texts = map[rules.Source]rules.Fact[string]{}
		}
		pull.Facts.Texts[source] = rules.Known("")
	}
	if pull.Header.IsOpen() {
		s.open = append(s.open, collect.Head{Number: number, SHA: pull.Header.Head.SHA})
	}
	collect.OpenHeads().Answer(s.seen, s.open, nil)
	var sharing []int
	for _, open := range lists.Keep(s.open, func(open collect.Head) bool { return open.SHA == pull.Header.Head.SHA }) {
		sharing = append(sharing, open.Number)
	}
	collect.WithHead(pull.Header.Head.SHA, 0).Answer(s.seen, sharing, nil)
	collect.Header(number, true).Answer(s.seen, pull.Header, nil)
	collect.BaseOf(pull).Answer(s.seen, collect.Base{Tip: "main1", BaseBranch: rules.BaseBranch{Changes: rules.Absent[[]rules.File]("")}}, nil)
	collect.Facts(pull.Header, nil, nil).Answer(s.seen, pull, nil)
}

func saying(text string) func(*collect.Pull) {
	return func(pull *collect.Pull) {
		pull.Comments = []github.Comment{{ID: 7, Body: text, User: github.User{Login: maintainer}, CreatedAt: now, UpdatedAt: now}}
	}
}

// mergedByTheAction has #1 merged with a fix for #9, and all read that follows from it.
func (s *scene) mergedByTheAction() {
	s.pull(1, func(pull *collect.Pull) {
		h := &pull.Header
		h.State, h.ClosedAt, h.MergedAt, h.MergedBy.Login, h.Body = "closed", now, now, collect.ActionsLogin, "Fixes #9"
		pull.Facts.Closed = &rules.Closing{At: now, Merged: true}
		collect.Landing(*h).Answer(s.seen, "merge1", nil)
	})
	collect.RevertedByPull(1, "").Answer(s.seen, nil, nil)
	collect.ChecksOn("main1", collect.Wanted{Runs: true}).Answer(s.seen, collect.Checks{Runs: []github.Run{{SuiteID: 5, WorkflowID: 3}}}, nil)
}

// describe puts a plan in words, a line for each part.
func (s *scene) describe(plan Plan) string {
	var lines []string
	say := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	if len(plan.Needs) > 0 {
		return plan.Needs.Error()
	}
	for _, write := range plan.First {
		say("first %s", write)
	}
	if len(plan.First) == 0 && s.files.Changed() {
		say("commit")
	}
	for _, v := range plan.Verdicts {
		say("#%d %s%s", v.Pull.Header.Number, publish.SignalFor(s.Self, v.Check).State, map[bool]string{true: ", merge"}[v.Merging.Wanted])
	}
	for _, message := range plan.Messages {
		say("message %s %v", message.Key, slices.Sorted(maps.Keys(message.Writes)))
	}
	for _, number := range slices.Sorted(maps.Keys(plan.Unjudged)) {
		say("#%d unjudged, due: %v", number, s.index.Pulls[number].IsDue())
	}
	for target := range plan.Failed {
		say("%s failed, owed: %v", target, s.index.Pulls[target.Number].Publication == state.WithdrawalOwed)
	}
	return strings.Join(lines, "; ")
}

func TestPlans(t *testing.T) {
	refused, one := errors.New("refused"), []event.Target{event.Pull(1)}
	for _, c := range []struct {
		name    string
		targets []event.Target
		given   func(*scene)
		want    string
	}{
		{"nothing has happened", nil, func(s *scene) { s.green(1) }, ""},
		{"a batch is read side by side", []event.Target{event.Pull(1), event.Pull(2)}, func(*scene) {}, "needs the header of #1, the header of #2"},
		{"a clean pull request", one, func(s *scene) { s.pull(1) }, "commit; #1 success"},
		{"read-only", one, func(s *scene) { s.Self.ReadOnly = true; s.pull(1, saying("/wiggum park Yen")) }, "#1 success"},
		{"merge.auto", one, func(s *scene) { s.Policy.Policy.AutoMerge = true; s.pull(1) }, "commit; #1 success, merge"},
		{"merge.auto leaves a draft", one, func(s *scene) {
			s.Policy.Policy.AutoMerge = true
			s.pull(1, func(pull *collect.Pull) { pull.Header.Draft = true })
		}, "commit; #1 success"},
		{"a head that is shared with one that cannot be read", one, func(s *scene) {
			s.pull(1)
			s.pull(2, func(pull *collect.Pull) { pull.Header.Head.SHA = "head1" })
			collect.Header(2, true).Answer(s.seen, github.Pull{}, refused)
		}, "commit; #1 pending; #2 unjudged, due: false"},
		{"the last requests are kept", one, func(s *scene) {
			s.green(1)
			s.seen.Budget = collect.Budget{Limited: true, Remaining: 20}
		}, "commit; #1 unjudged, due: true"},

		{"a red gate withdraws before it reads", one, func(s *scene) {
			s.green(1)
			s.green(2)
			s.gate(rules.GateRed)
		}, "first withdraw the green on head1; first withdraw the green on head2"},
		{"but not while observing", nil, func(s *scene) {
			s.Policy.Policy.Observe = true
			s.green(1)
			s.gate(rules.GateRed)
		}, "needs the header of #1"},
		{"a failed withdrawal is owed", nil, func(s *scene) {
			s.green(1)
			s.gate(rules.GateRed)
			s.index.RedGate = state.RedGate{Key: "told", Checks: []string{"smoke"}}
			s.Made["withdraw the green on head1"] = refused
			s.pull(1)
		}, "commit; #1 pending; pull/1 failed, owed: true"},

		{"a command needs its writer's rights", one, func(s *scene) { s.pull(1, saying("/wiggum merge")) }, "needs the rights of dana"},
		{"commands that write", one, func(s *scene) {
			s.pull(1, saying("/wiggum park Yen\n/wiggum merge"))
			collect.CanWrite(maintainer).Answer(s.seen, true, nil)
		}, "commit; #1 success, merge; message 7 [merge park]"},
		{"a stranger's commands write nothing", one, func(s *scene) {
			s.pull(1, saying("/wiggum park Yen\n/wiggum merge"))
			collect.CanWrite(maintainer).Answer(s.seen, false, nil)
		}, "commit; #1 success; message 7 []"},
		{"only inherited messages that have not arrived go again", nil, func(s *scene) {
			s.index.Outbox = []state.Message{{Key: "arrived"}, {Key: "lost"}, {Key: "another run's"}}
			s.Arrived = map[string]bool{"arrived": true, "lost": false}
		}, "message lost []"},

		{"what follows a merge comes in one plan", one, (*scene).mergedByTheAction, "first dispatch the workflow 3; first close #9 for #1"},
		{"and is then committed", one, func(s *scene) {
			s.mergedByTheAction()
			s.Made = map[string]error{"dispatch the workflow 3": nil, "close #9 for #1": nil}
		}, "commit"},
		{"or left to the next sweep", one, func(s *scene) {
			s.mergedByTheAction()
			s.Made = map[string]error{"dispatch the workflow 3": nil, "close #9 for #1": refused}
		}, "commit; #1 unjudged, due: true"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newScene(t, c.targets...)
			c.given(s)
			plan, err := New(s.Input, s.files, s.index).Next(s.seen)
			if s.must(err); s.describe(plan) != c.want {
				t.Errorf("got  %s\nwant %s", s.describe(plan), c.want)
			}
		})
	}
}

// Every request takes a context, so code that has none can make none.
func TestDecidingHasNoWayOut(t *testing.T) {
	files, err := filepath.Glob("*.go")
	if err != nil || len(files) < 2 {
		t.Fatal(files, err)
	}
	banned := regexp.MustCompile(`"(context|os|os/exec|net/http|math/rand/v2)"|time\.(Now|Since|Until)\(|github\.(Repo|Client)\b`)
	for _, file := range lists.Keep(files, func(name string) bool { return !strings.HasSuffix(name, "_test.go") }) {
		if text, err := os.ReadFile(file); err != nil || banned.Match(text) {
			t.Errorf("%s has %s (%v)", file, banned.Find(text), err)
		}
	}
}
