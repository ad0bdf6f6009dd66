package command

import (
	"fmt"
	"slices"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/supervisor/publish"
	"github.com/wiggum/wiggum/rules"
)

func dispute(r request) (string, error) {
	if !r.scope.Pull().IsOpen() {
		return "", Refusal("The pull request is not open.")
	}
	result, err := r.scope.Verdict()
	if err != nil {
		return "", err
	}
	id := r.findingName()
	i := slices.IndexFunc(result.Findings, func(f rules.Finding) bool { return f.ID == id && f.Level == rules.Block })
	switch {
	case i < 0:
		return "", Refusal(fmt.Sprintf("No blocking finding has the id %s. Copy one from the verdict.", rules.Code(id)))
	case result.Findings[i].Next == rules.Wait:
		return "", Refusal("That finding only waits, and asks nothing of the author.")
	}
	memory := r.scope.Memory()
	if memory.Disputes == nil {
		memory.Disputes = map[string]health.Dispute{}
	}
	memory.Disputes[id] = health.Dispute{By: r.caller.Login, Reason: r.reason(1)}
	return "", nil
}

func reject(r request) (string, error) {
	if r.scope.Pull().IsMerged() {
		return "", Refusal("The pull request is merged; `/wiggum revert REASON` takes it back.")
	}
	if err := r.needEnforcing("closes"); err != nil {
		return "", err
	}
	r.scope.Memory().Rejection = health.Rejection{By: r.caller.Login, Reason: r.reason(0), Time: r.scope.Written()}
	r.send(publish.ClosePull{Ordered: r.scope.Written()})
	return "", nil
}

func revert(r request) (string, error) {
	if !r.scope.Pull().IsMerged() {
		return "", Refusal("The pull request is not merged; `/wiggum reject REASON` closes it.")
	}
	if commit := r.scope.Memory().RevertedBy; commit != "" {
		return "", Refusal(fmt.Sprintf("It was reverted by `%.7s`.", commit))
	}
	if err := r.needEnforcing("reverts"); err != nil {
		return "", err
	}
	r.send(publish.Revert{By: r.caller.Login, Reason: r.reason(0)})
	return "", nil
}

// needEnforcing refuses what wiggum never does while it observes, or cannot tell whether it does.
func (r request) needEnforcing(does string) error {
	switch policy := r.scope.Policy(); {
	case policy.Broken != "":
		return Refusal("The policy cannot be read: " + rules.Code(policy.Broken))
	case policy.Observe:
		return Refusal("wiggum never " + does + " while it only observes; set `mode: enforce` in the policy.")
	}
	return nil
}

// reason is the words from one on, cut to what is worth keeping in the state.
func (r request) reason(from int) string {
	const longest = 500
	return fmt.Sprintf("%.*s", longest, r.rest(from))
}
