package config

import (
	"reflect"
	"regexp"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// everything sets each key to something other than its default.
const everything = `mode: observe
preset: strict
maintainers: [octocat]
system_pause_threshold: 75%
components:
  zeta:
    match: {authors: ["zeta[bot]"], branches: ["zeta/**"], labels: [zeta], trailers: ["Made-By: zeta"]}
    surface: ["api/**"]
    consecutive_failures_trigger: 5
    suspension_hours: 1.5
    resume_condition: 80% of last 5
    notify: false
    abandoned_hours: 0
    wake: {comment: "@zeta", workflow: fix.yml, max: 2}
  alpha:
required_checks: [test, {name: "e2e*", paths: ["web/**"]}]
gate:
  checks: [build]
  probes: [{name: api, url: "https://example.com/up"}, {name: disk, run: df}]
  control: https://example.org
evidence: {artifacts: ["reports-*"]}
paths: {tests: ["qa/**"], docs: ["site/**"], generated: ["gen/**"]}
rules:
  file-list: {level: note, require: false, min_lines: 10, ignore: ["*.snap"]}
  checks: {ignore: [preview], allow_none: true, settle_seconds: 0}
  reflex: {patterns: ['drop\s+table'], ignore: ["fixtures/**"]}
  suppressions: {pairs: [{check: "checks/*.sh", allowlist: checks/skip.txt}]}
  gate: {level: "off"}
merge: {auto: true, method: rebase, fresh: always, update: true}
notify: {mention: ["@octocat", acme/core], label: ""}
verdicts: {abort_pass_rate: 0.1, pause_pass_rate: 0.2, mode_switches: 1, iterations: 2, lint_warnings: 3,
  noted_warnings: 4, same_error: 6, iterations_without_commit: 7, stagnation_count: 8}
loop: {test: make test, lint: make lint, reports: [out/*.xml], plan: ./PLAN.md}
seam: rounding
do_not_relearn: [Clocks run in UTC]
`

func valid(t *testing.T, text string) health.Policy {
	t.Helper()
	loaded, err := Parse("amygdala.yml", []byte(text), nil)
	if err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return loaded.Policy
}

func same[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestEveryKeyReachesItsField(t *testing.T) {
	same(t, valid(t, everything), health.Policy{
		Observe: true, Maintainers: []string{"octocat"}, PauseThreshold: 0.75,
		Components: []health.Component{{
			Name: "zeta", Surface: []string{"api/**"}, Trigger: 5, Suspension: 90 * time.Minute,
			Match:  health.Match{Authors: []string{"zeta[bot]"}, Branches: []string{"zeta/**"}, Labels: []string{"zeta"}, Trailers: []string{"Made-By: zeta"}},
			Resume: health.Condition{Window: 5, Rate: 0.8}, Wake: health.Wake{Comment: "@zeta", Workflow: "fix.yml", Max: 2},
		}, health.NewComponent("alpha")},
		Gate: health.Gate{
			Checks: []string{"build"}, Control: "https://example.org",
			Probes: []health.Probe{{Name: "api", URL: "https://example.com/up"}, {Name: "disk", Run: "df"}},
		},
		Artifacts: []string{"reports-*"},
		Rules: rules.Options{
			Strict:         true,
			Levels:         map[string]rules.Level{"file-list": rules.Note, "gate": rules.Off},
			Require:        map[string]bool{"file-list": false, "triage-ratio": true, "linked-issue": true, "positive-control": true},
			Paths:          rules.Paths{Tests: []string{"qa/**"}, Docs: []string{"site/**"}, Generated: []string{"gen/**"}},
			RequiredChecks: []rules.RequiredCheck{{Name: "test"}, {Name: "e2e*", Paths: []string{"web/**"}}},
			FileList:       rules.FileListOptions{MinLines: 10, Ignore: []string{"*.snap"}},
			Reflex:         rules.ReflexOptions{Patterns: []*regexp.Regexp{regexp.MustCompile(`drop\s+table`)}, Ignore: []string{"fixtures/**"}},
			Checks:         rules.ChecksOptions{Ignore: []string{"preview"}, AllowNone: true},
			Pairs:          []rules.Pair{{Check: "checks/*.sh", Allowlist: "checks/skip.txt"}},
			Fresh:          rules.FreshAlways,
		},
		AutoMerge: true, MergeMethod: "rebase", UpdateBranch: true, Notify: health.Notify{Mention: []string{"octocat", "acme/core"}},
		Verdicts: health.Thresholds{
			AbortPassRate: 0.1, PausePassRate: 0.2, ModeSwitches: 1, Iterations: 2,
			LintWarnings: 3, NotedWarnings: 4, SameError: 6, IterationsWithoutCommit: 7, Stagnation: 8,
		},
		Loop: health.Loop{Test: "make test", Lint: "make lint", Reports: []string{"out/*.xml"}, Plan: "PLAN.md"},
		Seam: "rounding", DoNotRelearn: []string{"Clocks run in UTC"},
	})
}
