package render

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
)

const (
	// StatusMarker stands in the status page and its picture, and tells them from a person's files.
	StatusMarker = "<!-- wiggum status page: edits are overwritten -->"
	// TimelineFile is where the status page looks for its picture.
	TimelineFile = "timeline.svg"

	changesShown    = 10
	outcomesTallied = 100
	longestCell     = 200
)

// StatusPage is the README of the state. It reads no clock, so the same state gives the same bytes.
func StatusPage(state health.Amygdala, history health.History) string {
	blocks := []string{StatusMarker, "# Amygdala", systemSentence(state)}
	var rows [][]string
	for _, name := range slices.Sorted(maps.Keys(state.Components)) {
		breaker := state.Breaker(name)
		rows = append(rows, []string{
			cell(name), string(breaker.Status), tally(history.Counted(name, health.Place{})),
			breaker.Threat.String(), WayBack(breaker),
		})
	}
	if len(rows) > 0 {
		blocks = append(blocks, table([]string{"Agent", "Status", "Successes", "Threat", "The way back"}, rows),
			"![Each agent's latest outcomes and states, oldest first]("+TimelineFile+")")
	}
	rows = nil
	for _, change := range slices.Backward(history.Transitions[max(0, len(history.Transitions)-changesShown):]) {
		rows = append(rows, []string{
			Moment(change.Time), cell(cmp.Or(change.Component, "the system")),
			cell(string(change.From) + " → " + string(change.To)), cell(change.Reason), cell(change.By),
		})
	}
	if len(rows) > 0 {
		blocks = append(blocks, "## Latest changes", table([]string{"When", "Agent", "Change", "Reason", "By"}, rows))
	}
	return strings.Join(append(blocks,
		"The state is in [amygdala_state.json](amygdala_state.json). A status that you edit there is honoured, and logged as an override.",
	), "\n\n") + "\n"
}

func systemSentence(state health.Amygdala) string {
	held := 0
	for name := range state.Components {
		if state.Breaker(name).Status != health.Active {
			held++
		}
	}
	switch {
	case state.System == health.SystemPaused:
		return "**SYSTEM_PAUSED.** Every agent's work is held for a person. A maintainer lifts the pause with `/wiggum unpause`."
	case len(state.Components) == 0:
		return "No agent has been seen yet."
	case held == 0:
		return "Every agent is active."
	}
	return fmt.Sprintf("**In quarantine: %d of %s.** Work from quarantine is still judged, but is held for a person.", held, count(len(state.Components), "agent"))
}

// WayBack says what a component needs to leave its status. It is empty for one that is active.
func WayBack(breaker health.Breaker) string {
	condition := breaker.Resume.String()
	switch {
	case breaker.Status == health.Active:
		return ""
	case breaker.LacksResume:
		return "set at the next tick"
	case breaker.Resume.Window == 0:
		return "a maintainer resumes it"
	case breaker.Status == health.Requalifying:
		return condition + ", once more"
	case breaker.ResumeAfter.IsZero():
		return condition
	}
	return condition + ", and not before " + Moment(breaker.ResumeAfter)
}

// Moment writes a time to the minute. The zero time is empty.
func Moment(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format("2006-01-02 15:04 UTC")
}

func tally(outcomes []health.Outcome) string {
	if len(outcomes) == 0 {
		return "no outcomes"
	}
	successes, of := 0, "of"
	if len(outcomes) > outcomesTallied {
		outcomes, of = outcomes[len(outcomes)-outcomesTallied:], "of the last"
	}
	for _, outcome := range outcomes {
		if outcome.Grade == health.Success {
			successes++
		}
	}
	return fmt.Sprintf("%d %s %d", successes, of, len(outcomes))
}

// cell makes text inert in a table, where a bar ends the cell even inside code.
func cell(text string) string {
	return Sentence(strings.ReplaceAll(clip(visible(text), longestCell), "|", "¦"))
}

func table(heading []string, rows [][]string) string {
	lines := []string{"| " + strings.Join(heading, " | ") + " |", strings.Repeat("|---", len(heading)) + "|"}
	for _, row := range rows {
		lines = append(lines, "| "+strings.Join(row, " | ")+" |")
	}
	return strings.Join(lines, "\n")
}
