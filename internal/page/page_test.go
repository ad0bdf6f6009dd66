package page

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/status"
	"github.com/wiggum/wiggum/internal/supervisor/state"
	"github.com/wiggum/wiggum/internal/worth"
	"github.com/wiggum/wiggum/rules"
)

var (
	keep   = flag.String("keep", "", "a folder in which to leave the pages, to look at")
	survey = status.Survey{Now: time.Date(2030, 3, 31, 7, 30, 0, 0, time.UTC), Status: true, Days: 30}
)

// month is a repository with a month of work behind it. A troubled one has some text in every place that takes any.
func month(name string, troubled bool, text string) status.Surveyed {
	random := rand.New(rand.NewPCG(1, uint64(len(name))))
	agents, blockers := []string{"claude", "codex", "copilot"}, []string{"checks", "checks", "checks", "file-list", "no-quarantine", "claims"}
	view := status.Overview{Repo: name, Policy: health.DefaultPolicy(), LastSweep: survey.Now}
	found := status.Surveyed{}
	for number := range 240 {
		ended := survey.Now.Add(-time.Duration(random.IntN(30*24)) * time.Hour)
		pull := worth.Pull{Number: number, Component: agents[number%3], Opened: ended.Add(-time.Duration(random.IntN(90)) * time.Minute), Ended: ended, Merged: true, Proceeded: true}
		grade := health.Success
		if rule := blockers[random.IntN(len(blockers))]; random.IntN(3) == 0 {
			pull.Read, pull.Merged = troubled && rule == "claims", random.IntN(6) > 0
			pull.Rules = map[string]worth.Fate{rule: {Cured: pull.Merged && !pull.Read, Waived: pull.Read}}
		}
		if !pull.Merged {
			grade = health.Failure
		}
		found.Pulls = append(found.Pulls, pull)
		view.History.Outcomes = append(view.History.Outcomes, health.Outcome{Time: ended, Component: pull.Component, Grade: grade})
		view.State.Amygdala = view.State.Amygdala.With(pull.Component, health.Breaker{})
	}
	if troubled {
		view.Policy.Gate.Checks, view.Flakes = []string{"test"}, []state.Flake{{Job: text}, {Job: text}}
		view.Gate = []rules.GateCheck{{Name: "test", State: rules.GateRed}}
		view.State.Amygdala = view.State.Amygdala.With("codex", health.Breaker{
			Status: health.Suspended, Resume: health.Condition{Window: 3, Rate: 1}, Entered: health.Place{Status: health.Suspended, Lines: 79},
		})
		view.Pulls = []status.OpenPull{
			{Number: 241, Title: text, Component: "claude", Next: rules.Human, Reason: rules.Code(text+".yml") + " raises `contents` to write.", Action: "Read it, and comment `/wiggum approve`."},
			{Number: 243, Title: text, Component: "copilot", Next: rules.Wait, Unapproved: true},
		}
	}
	found.Report, found.History, found.Step = status.OfRepository(view, survey.Now), view.History, new(worth.NextStep(view.Policy, found.Pulls))
	return found
}

func draw(t *testing.T, survey status.Survey, all ...status.Surveyed) string {
	t.Helper()
	page, err := Write(survey, all, "https://github.com")
	if err == nil && *keep != "" {
		err = os.WriteFile(filepath.Join(*keep, t.Name()+".html"), page, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

func inOrder(t *testing.T, page string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		_, rest, found := strings.Cut(page, part)
		if !found {
			t.Fatalf("%q is absent, or comes too early", part)
		}
		page = rest
	}
}

func TestNeedsComeFirstThenComponentsThenFigures(t *testing.T) {
	inOrder(t, draw(t, survey, month("acme/shop", true, "release")),
		"<h1>4 things need you", "The gate check", "<code>wiggum resume codex --repo acme/shop</code>", `href="https://github.com/acme/shop/pull/241"`,
		"<code>/wiggum approve</code>", "Approve the workflow run", "<h2>Agents", "quarantined", "Trial: 1 of 3 in a row",
		"Last sweep: 2030-03-31 07:30 UTC", "Flakiest jobs: release (2)",
		"<h2>The last 30 days", "rules: {claims: {level: note}}", "Merges a day", "What held them", "By agent")
}

func TestTwentyRepositoriesFoldWhatIsCalm(t *testing.T) {
	all := []status.Surveyed{{Report: status.Unread("acme/vault", errors.New("GitHub answered 404"))}, month("acme/shop", true, "release")}
	for n := range 18 {
		all = append(all, month(fmt.Sprintf("acme/service-%s", strings.Repeat(string(rune('a'+n)), 1+n%7)), false, ""))
	}
	page := draw(t, survey, all...)
	inOrder(t, page, "5 things need you", "20 repositories", "GitHub answered 404", "The gate check", "codex quarantined", "3 free", "is not in these figures", "By repository")
	if folded, open := strings.Count(page, "<details>"), strings.Count(page, "<details open>"); folded != 19 || open != 1 {
		t.Errorf("%d are folded and %d open", folded, open)
	}
}

func TestTheReportsPageClaimsNothingAboutNeeds(t *testing.T) {
	figuresOnly := survey
	figuresOnly.Status = false
	if page := draw(t, figuresOnly, month("acme/shop", true, "x")); strings.Contains(page, "need you") || strings.Contains(page, "needs you") || !strings.Contains(page, "merged unread</h1>") {
		t.Error("the page speaks of needs that were not read, or lacks its headline")
	}
}

func TestTextStaysTextAndNothingIsLoaded(t *testing.T) {
	tags := func(text string) []string {
		return regexp.MustCompile(`<[^>]*>`).FindAllString(draw(t, survey, month("acme/shop", true, text)), -1)
	}
	plain := tags("plain")
	for _, odd := range []string{`<img src=//example.com/x>`, `"><script>alert(1)</script>`, "a`b</code>", "\u202eevil\x00", "{{.}}"} {
		if !slices.Equal(tags(odd), plain) {
			t.Errorf("%q came alive", odd)
		}
	}
	for _, tag := range plain {
		if strings.Contains(tag, "src=") || strings.HasPrefix(tag, "<script") || strings.Contains(tag, "//") && !strings.HasPrefix(tag, "<a ") {
			t.Errorf("%s loads or runs something", tag)
		}
	}
}
