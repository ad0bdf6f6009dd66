package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// TrackingIssue is the description of the one issue that carries notifications.
const TrackingIssue = "wiggum comments here when an agent is suspended, requalifies or comes back, and when the system pauses. " +
	"Subscribe to be told, and answer with a command (`/wiggum help` lists them). " +
	"The branch `wiggum-state` has the status page. If you close this issue, the next notice reopens it."

// Mentions is a paragraph that calls the people whom the policy names, or nothing.
func Mentions(notify health.Notify) string {
	if len(notify.Mention) == 0 {
		return ""
	}
	return "@" + strings.Join(notify.Mention, " @") + "\n\n"
}

// News tells of a change of status and, for a suspension, of the component's latest failures and what lifts it.
func News(change health.Transition, breaker health.Breaker, outcomes []health.Outcome) []Line {
	who := "The system"
	if change.Component != "" {
		who = rules.Code(change.Component)
	}
	lines := []Line{{Text: fmt.Sprintf("%s went from %s to %s: %s.", who, change.From, change.To, rules.Code(change.Reason))}}
	switch {
	case change.To == health.Suspended:
		return slices.Concat(lines, failures(outcomes), []Line{{Text: wayBack(change.Component, breaker)}})
	case change.To != health.SystemPaused:
		return lines
	case change.Override:
		return append(lines, Line{Text: "No agent's work merges until a maintainer comments `/wiggum unpause`."})
	}
	return append(lines, Line{Text: "No agent's work merges until fewer are suspended, or a maintainer comments `/wiggum unpause`."})
}

// failures lists those at the end of a component's outcomes.
func failures(outcomes []health.Outcome) []Line {
	var lines []Line
	for _, outcome := range slices.Backward(outcomes) {
		if outcome.Grade != health.Failure || len(lines) == maxListed {
			break
		}
		line := Line{Text: "failed"}
		if _, err := fmt.Sscanf(outcome.ID+"\n", "pr-%d\n", &line.Pull); err != nil || line.Pull < 1 {
			line = Line{Text: "A failure was recorded"}
			if outcome.ID != "" {
				line.Text += " as " + rules.Code(outcome.ID)
			}
		}
		if outcome.Reason != "" {
			line.Text += ": " + rules.Code(outcome.Reason)
		}
		line.Text += "."
		lines = slices.Insert(lines, 0, line)
	}
	return lines
}

func wayBack(component string, breaker health.Breaker) string {
	resume := rules.Code("/wiggum resume " + component)
	if breaker.Resume.Window == 0 {
		return "It stays suspended until a maintainer comments " + resume + "."
	}
	return fmt.Sprintf("It requalifies after %s, once it has %s, and is active when it has done so again. A clean pull request counts as a success. %s ends the suspension now.",
		Moment(breaker.ResumeAfter), breaker.Resume, resume)
}

// Notice gives the news of a change of status, and a choice with a recommendation.
func Notice(change health.Transition, news []Line) string {
	recommended, alternative := choices(change)
	return strings.Join([]string{
		Markdown(news),
		"1. **Recommended:** " + Sentence(recommended.Action+" Cost: "+recommended.Cost),
		"2. " + Sentence(alternative.Action+" Cost: "+alternative.Cost),
	}, "\n")
}

func choices(change health.Transition) (recommended, alternative health.Option) {
	order := func(words string) string { return "Comment " + rules.Code("/wiggum "+words) + "." }
	resume := health.Option{Action: order("resume " + change.Component), Cost: "its work merges unread again before it has earned that."}
	switch {
	case change.To == health.SystemPaused:
		return health.Option{Action: "Look for a cause that the agents share, such as broken CI, before going on.", Cost: "no agent's work merges meanwhile."},
			health.Option{Action: order("unpause"), Cost: "a shared cause would go on failing the agents that are left."}
	case change.To == health.Suspended:
		return health.Option{Action: "Read its last failures, and let it earn its way back.", Cost: "its pull requests wait, or need your review."}, resume
	case change.To == health.Requalifying:
		return health.Option{Action: "Let it finish its trials.", Cost: "its pull requests wait a little longer."}, resume
	case change.Component == "":
		return health.Option{Action: "Do nothing: what was held is judged again.", Cost: "none."},
			health.Option{Action: order("pause REASON"), Cost: "no agent's work merges until you unpause."}
	}
	return health.Option{Action: "Do nothing: what was held is judged again.", Cost: "none."},
		health.Option{Action: order("suspend " + change.Component + " REASON"), Cost: "its pull requests wait again."}
}
