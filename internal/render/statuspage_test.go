package render

import (
	"encoding/xml"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/testkit"
)

// lived plays each component's outcomes through the real breakers, with a tick after each.
// S is a success and F a failure, ten minutes apart, and a space is a day and an hour.
func lived(stories ...[2]string) (state health.Amygdala, history health.History) {
	policy := health.Policy{PauseThreshold: 0.5}
	for _, story := range stories {
		policy.Components = append(policy.Components, health.NewComponent(story[0]))
	}
	now := time.Date(2030, 3, 1, 9, 0, 0, 0, time.UTC)
	for _, story := range stories {
		for _, letter := range story[1] {
			now = now.Add(10 * time.Minute)
			if grade, ok := map[rune]health.Grade{'S': health.Success, 'F': health.Failure}[letter]; ok {
				history.Outcomes = append(history.Outcomes, health.Outcome{Time: now, Component: story[0], Grade: grade})
			} else {
				now = now.Add(25 * time.Hour)
			}
			var changes []health.Transition
			state, changes = state.Tick(policy, history, now)
			history.Transitions = append(history.Transitions, changes...)
		}
	}
	return state, history
}

func TestGoldenStatusPage(t *testing.T) {
	state, history := lived(
		[2]string{"claude", "SSSFSSFFFSS SSSSFS"},
		[2]string{"copilot", strings.Repeat("SSSSFSS", 7)},
		[2]string{"cursor", "SFFFSFSS S"},
		[2]string{"release-notes-summariser", "SSFSFFFS"},
		[2]string{"jules", ""},
	)
	testkit.Golden(t, filepath.Join("testdata", "statuspage", "README.md"), []byte(StatusPage(state, history)))
	testkit.Golden(t, filepath.Join("..", "..", "docs", TimelineFile), []byte(Timeline(state, history)))
}

func TestTheTimelineOrdersOutcomesThatHaveNoTime(t *testing.T) {
	_, history := lived([2]string{"writer", "SFFFS"}, [2]string{"other", "S"})
	for i := range history.Outcomes {
		history.Outcomes[i].Time = time.Time{}
	}
	history.Outcomes[0].ID = "taken back"
	history.Outcomes = append(history.Outcomes, health.Outcome{Component: "writer", Grade: health.Void, ID: "taken back"})
	var got []string
	for _, step := range steps("writer", history) {
		got = append(got, string(step.grade)+" "+string(step.status))
	}
	if want := []string{"failure ACTIVE", "failure ACTIVE", "failure ACTIVE", " SUSPENDED", "success SUSPENDED"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestNamesAndReasonsStayTextOnTheStatusPage(t *testing.T) {
	draw := func(text string) (page, string) {
		state, history := lived([2]string{text, "FFF"})
		history.Transitions[0].Reason, history.Transitions[0].By = text, text
		return parse(StatusPage(state, history)), Timeline(state, history)
	}
	want, _ := draw("plain")
	for _, odd := range oddTexts {
		got, picture := draw(odd)
		if !slices.Equal(got.structure, want.structure) || !strings.Contains(got.prose, "SUSPENDED\n0 of 3") || strings.Contains(got.prose, "@nobody") {
			t.Errorf("%q came alive: %+v", odd, got)
		}
		if err := xml.Unmarshal([]byte(picture), &struct{}{}); err != nil {
			t.Errorf("%q broke the picture: %v", odd, err)
		}
	}
}
