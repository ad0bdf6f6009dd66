package setup

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/config"
	"github.com/wiggum/wiggum/rules"
)

func expectWords(t *testing.T, b Briefing, present, absent []string) {
	t.Helper()
	prompt, err := b.Prompt()
	must(t, err)
	for _, words := range present {
		if !strings.Contains(prompt, words) {
			t.Errorf("%q is missing from:\n%s", words, prompt)
		}
	}
	for _, words := range absent {
		if strings.Contains(prompt, words) {
			t.Errorf("%q should not be in:\n%s", words, prompt)
		}
	}
}

func TestTheBriefFollowsThePolicy(t *testing.T) {
	loaded, err := config.Parse("amygdala.yml", []byte(`
components: {bot: {surface: [api/], resume_condition: manual}}
gate: {checks: [build], probes: [{name: site, run: "true"}]}
required_checks: [{name: e2e, paths: [web/]}]
rules: {statistics: {level: off}, no-reruns: {level: note}, linked-issue: {require: true}}
seam: leaked file handles
do_not_relearn: [Ports are random]`), nil)
	must(t, err)
	expectWords(t, Briefing{Policy: loaded.Policy, Repo: "acme/shop", Component: loaded.Policy.Components[0]}, []string{
		"`build`, `site`", "`api/**`", "a maintainer's word", "`e2e`, when you change `web/**`", "`no-reruns` (a note", "`Closes #12`",
		"leaked file handles", "- Ports are random", "--pr acme/shop#NUMBER --wait",
	}, []string{"`statistics`", "`Files` heading", "only comments"})
	expectWords(t, Briefing{Policy: health.DefaultPolicy()}, []string{"names no gate"}, []string{"Your standing", "seam", "relearn"})
}

func TestTheBriefSaysWhereTheLaneStands(t *testing.T) {
	until := time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)
	lane := func(status health.Status) rules.Fact[health.Amygdala] {
		return rules.Known(health.Amygdala{}.With("bot", health.Breaker{Status: status, ResumeAfter: until}))
	}
	for words, state := range map[string]rules.Fact[health.Amygdala]{
		"You are ACTIVE.": rules.Known(health.Amygdala{}),
		"You are SUSPENDED until at least 2030-03-01T09:00:00Z.": lane(health.Suspended),
		"You are REQUALIFYING. Do not stop: go on working":       lane(health.Requalifying),
		"The whole system is paused":                             rules.Known(health.Amygdala{System: health.SystemPaused}),
		"Your status is unknown. No token.":                      {Why: "No token."},
	} {
		expectWords(t, Briefing{Component: health.NewComponent("bot"), State: state}, []string{words}, nil)
	}
}

func TestInALoopTheBriefAsksForNoPullRequest(t *testing.T) {
	policy := health.DefaultPolicy()
	policy.Seam = "leaked file handles"
	expectWords(t, Briefing{Policy: policy, Component: policy.Components[0], InLoop: true},
		[]string{"runs you in rounds", "`no-quarantine`", "leaked file handles"}, []string{"--pr", "wiggum gate", "status is unknown", "\n\n\n"})
}
