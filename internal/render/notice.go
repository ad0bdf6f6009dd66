package render

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// TrackingIssue is the description of the one issue that carries notifications.
const TrackingIssue = "wiggum comments here when a component is suspended, requalifies or comes back, and when the system pauses. " +
	"Subscribe to be told, and answer with a command (`/wiggum help` lists them). " +
	"The branch `wiggum-state` has the status page. If you close this issue, the next notice reopens it."

// Notice tells of a change of status, as a choice with a recommendation.
func Notice(change health.Transition) string {
	who := "The system"
	if change.Component != "" {
		who = rules.Code(change.Component)
	}
	news := fmt.Sprintf("%s went from %s to %s: %s.", who, change.From, change.To, rules.Code(change.Reason))
	recommended, alternative := choices(change)
	return strings.Join([]string{
		Sentence(news), "",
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
		return health.Option{Action: "Read its last failures on the status page, and let it earn its way back.", Cost: "its pull requests wait, or need your review."}, resume
	case change.To == health.Requalifying:
		return health.Option{Action: "Let it finish its trials.", Cost: "its pull requests wait a little longer."}, resume
	case change.Component == "":
		return health.Option{Action: "Do nothing: what was held is judged again.", Cost: "none."},
			health.Option{Action: order("pause REASON"), Cost: "no agent's work merges until you unpause."}
	}
	return health.Option{Action: "Do nothing: what was held is judged again.", Cost: "none."},
		health.Option{Action: order("suspend " + change.Component + " REASON"), Cost: "its pull requests wait again."}
}
