package health

import (
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules"
)

// abandonAfter ticks some time after the bench's judgements.
func (b *bench) abandonAfter(wait time.Duration) {
	now := time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC).Add(wait)
	if outcome := Abandon(b.facts.Number, &b.state.Memory, b.policy, now); outcome != nil {
		b.outcomes = append(b.outcomes, outcome.Grade)
	}
}

func (b *bench) dispute(finding rules.Finding) {
	b.state.Memory.Disputes = map[string]Dispute{finding.ID: {By: "claude[bot]", Reason: "ask @dana"}}
}

func TestAnAbandonedPullRequestFailsUntilItIsCured(t *testing.T) {
	b := newBench(t)
	b.push("total = 2", rules.Failure)
	b.judge(Pause, rules.Author)
	b.abandonAfter(71 * time.Hour)
	b.logged()
	b.abandonAfter(72 * time.Hour)
	b.judge(Pause, rules.Author)
	b.abandonAfter(200 * time.Hour)
	b.push("total = 3", rules.Unfinished)
	b.judge(Pause, rules.Wait)
	b.logged(Failure)
	b.push("total = 3", rules.Success)
	b.judge(Proceed, rules.Merge)
	b.logged(Failure, Void)
}

func TestWhatIsNeverAbandoned(t *testing.T) {
	for name, change := range map[string]func(*bench){
		"a draft":         func(b *bench) { b.facts.Draft = true },
		"a person's":      func(b *bench) { b.facts.Author = "dana" },
		"with zero hours": func(b *bench) { b.policy.Components[1].Abandoned = 0 },
		"one pushed to":   func(b *bench) { b.judge(Pause, rules.Author); b.push("total = 3", rules.Unfinished) },
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			b.push("total = 2", rules.Failure)
			change(b)
			_, changes := Judge(b.facts, b.policy, b.state, time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC))
			b.state.Memory = changes.Memory
			b.abandonAfter(1000 * time.Hour)
			b.logged()
		})
	}
}

func TestADisputedFindingGoesToAPersonAndStillCounts(t *testing.T) {
	b := newBench(t)
	b.push("total = 2", rules.Failure)
	b.dispute(b.judge(Pause, rules.Author).Findings[0])
	if result := b.judge(Pause, rules.Human); !strings.Contains(result.Reason, "`ask @dana`") {
		t.Errorf("the reason is not quoted: %s", result.Reason)
	}
	b.facts.Body = "This does not fix #4."
	if result := b.judge(Pause, rules.Author); strings.Contains(result.Reason, "disputes") {
		t.Errorf("the author is not told what is left: %s", result.Reason)
	}
	b.facts.Body, b.facts.Closed = "Rounds prices.", &rules.Closing{At: time.Unix(1, 0)}
	b.judge(Pause, rules.Human)
	b.logged(Failure)
}

func TestARejectionFailsAndHoldsUntilItIsWaived(t *testing.T) {
	b := newBench(t)
	b.state.Memory.Rejection = Rejection{By: "dana", Reason: "wrong task", Time: time.Unix(1, 0)}
	b.judge(Pause, rules.Wait)
	b.facts.Closed = &rules.Closing{At: time.Unix(2, 0)}
	b.judge(Pause, rules.Human)
	b.facts.Closed = nil
	b.judge(Pause, rules.Human)
	b.logged(Failure)
	b.waive(rulespec.Amygdala)
	b.judge(Proceed, rules.Merge)
	b.logged(Failure, Void)
}
