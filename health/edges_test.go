package health

import (
	"testing"

	"github.com/wiggum/wiggum/rules"
)

func TestADraftIsNeverAbortedOrReset(t *testing.T) {
	for name, failing := range map[string][]string{"same error": {"a"}, "low pass rate": {"a", "b", "c", "d", "e", "f"}} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.facts.Draft = true
			for range 3 {
				b.round(failing...)
			}
			if result := b.judge(Pause, rules.Author); len(result.Patterns) > 0 {
				t.Errorf("a draft shows the patterns %v", result.Patterns)
			}
		})
	}
}

func TestDocsAloneAreNoTrial(t *testing.T) {
	b := newBench(t)
	b.state.Amygdala.Components["claude"] = Breaker{Status: Suspended}
	b.facts.Files.Value[0].Path = "README.md"
	b.judge(Pause, rules.Human)
	b.logged()
	b.push("total = 2", rules.Success)
	b.judge(Pause, rules.Human)
	b.logged(Success)
}

func TestThePassRateRowsStartUnderTheirThresholds(t *testing.T) {
	for rate, want := range map[float64]Verdict{0.499: Abort, 0.5: Pause, 0.799: Pause, 0.8: Proceed} {
		if got := Decide(Metrics{TestPassRate: &rate}, DefaultPolicy().Verdicts).Verdict; got != want {
			t.Errorf("a pass rate of %v gives %s, want %s", rate, got, want)
		}
	}
}

func TestAnAgentsLoginIsAMaintainerOnlyWhenListed(t *testing.T) {
	policy := DefaultPolicy()
	policy.Components = []Component{{Name: "night", Match: Match{Authors: []string{"night-shift"}}}}
	if policy.IsMaintainer("Night-Shift", false, true) || !policy.IsMaintainer("octocat", false, true) {
		t.Error("with no list, only writers who are no agents are maintainers")
	}
	policy.Maintainers = []string{"night-shift"}
	if !policy.IsMaintainer("night-shift", false, true) || policy.IsMaintainer("octocat", false, true) {
		t.Error("with a list, only those listed are maintainers")
	}
}
