package status

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/exit"
	"github.com/wiggum/wiggum/internal/github"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/internal/supervisor"
	"github.com/wiggum/wiggum/rules"
)

// pullsBriefed is how many pull requests a brief judges afresh, each at the cost of some requests.
const pullsBriefed = 10

// Action is the kind of thing that an agent should do now.
type Action string

// The actions. The first that applies is the one.
const (
	actStop   Action = "stop"
	actRepair Action = "repair"
	actFix    Action = "fix"
	actWait   Action = "wait"
	actStart  Action = "start"
)

// Advice is the one thing that an agent should do now.
type Advice struct {
	Action   Action          `json:"action"`
	Pull     *int            `json:"pull"`
	Findings []rules.Finding `json:"findings"`
	Reason   string          `json:"reason"`
}

// OwnPull is an agent's open pull request.
type OwnPull struct {
	OpenPull
	Findings []rules.Finding // those that block
}

// Next advises a component, or with none any agent. It writes nothing.
func Next(ctx context.Context, repo *github.Repo, component string) (Advice, error) {
	view, err := ReadOverview(ctx, repo)
	if err == nil && component != "" {
		component, err = Find(view.Policy, component)
	}
	switch {
	case err != nil:
		return Advice{}, err
	case view.State.Unreadable != "":
		return Advice{}, errors.New(view.State.Unreadable)
	case view.State.Amygdala.System == health.SystemPaused:
		return advise(actStop, nil, "The system is paused. Start nothing until a maintainer lifts the pause."), nil
	}
	if red := gateChecks(view, rules.GateRed); red != "" {
		return advise(actRepair, nil, "The gate is red at %s. Mend the default branch in a pull request labelled `%s`, unless one is open.",
			red, health.RepairLabel), nil
	}
	var waiting *OwnPull
	for _, open := range pullsOf(view, component) {
		pull, err := refreshed(ctx, repo, open)
		if err != nil {
			return Advice{}, err
		}
		if pull.Next == rules.Author {
			return advise(actFix, &pull, "%s", pull), nil
		}
		if pull.Next == rules.Wait {
			waiting = cmp.Or(waiting, &pull)
		}
	}
	if unseen := gateChecks(view, rules.GateUnknown); unseen != "" {
		return advise(actWait, nil, "The gate has no result at %s. Ask again in a while.", unseen), nil
	}
	if waiting != nil {
		return advise(actWait, waiting, "%s Ask again in a while.", waiting), nil
	}
	if standing := view.State.Amygdala.Breaker(component).Status; component != "" && standing != health.Active {
		return advise(actStart, nil, "Start the next task, as a trial: you are %s, so a person will hold it, and clean work counts for you.", standing), nil
	}
	return advise(actStart, nil, "Nothing waits on you. Start the next task."), nil
}

func advise(action Action, pull *OwnPull, format string, args ...any) Advice {
	advice := Advice{Action: action, Findings: []rules.Finding{}, Reason: fmt.Sprintf(format, args...)}
	if pull != nil {
		advice.Pull, advice.Findings = &pull.Number, append(advice.Findings, pull.Findings...)
	}
	return advice
}

func gateChecks(view Overview, state rules.GateState) string {
	var names []string
	for _, check := range view.Gate {
		if check.State == state {
			names = append(names, rules.Code(check.Name))
		}
	}
	return strings.Join(names, ", ")
}

// pullsOf leaves out people's own pull requests, even with no component named.
func pullsOf(view Overview, component string) []OpenPull {
	return slices.DeleteFunc(slices.Clone(view.Pulls), func(pull OpenPull) bool {
		return pull.Component == "" || (component != "" && !strings.EqualFold(pull.Component, component))
	})
}

// refreshed judges a pull request afresh, unless it was last seen to be out of the agent's hands.
func refreshed(ctx context.Context, repo *github.Repo, open OpenPull) (OwnPull, error) {
	pull := OwnPull{OpenPull: open}
	if open.Next == rules.Human || open.Next == rules.Merge {
		return pull, nil
	}
	job, err := supervisor.ThisJob(repo.FullName()) // A job that asks must not be told to wait for itself.
	if err != nil {
		return pull, err
	}
	result, err := supervisor.New(repo, supervisor.Options{Job: job}).Check(ctx, open.Number)
	if err != nil {
		return pull, fmt.Errorf("judging #%d: %w", open.Number, err)
	}
	pull.Verdict, pull.Next, pull.Reason = result.Verdict, result.Next, result.Reason
	pull.Findings = slices.DeleteFunc(result.Findings, func(f rules.Finding) bool { return f.Level != rules.Block })
	return pull, nil
}

// OpenWork lists a component's open pull requests, oldest first, or says why it cannot.
func OpenWork(ctx context.Context, repo *github.Repo, component string) rules.Fact[[]OwnPull] {
	view, err := ReadOverview(ctx, repo)
	var work []OwnPull
	for i, open := range pullsOf(view, component) {
		pull := OwnPull{OpenPull: open}
		if err == nil && i < pullsBriefed {
			pull, err = refreshed(ctx, repo, open)
		}
		work = append(work, pull)
	}
	if err != nil {
		return rules.Fact[[]OwnPull]{Why: fmt.Sprintf("Your open pull requests could not be read: %v.", err)}
	}
	return rules.Known(work)
}

// String says who must act on the pull request.
func (p OwnPull) String() string {
	standing := map[rules.Next]string{
		rules.Author: "waits on you", rules.Human: "waits on a person", rules.Wait: "waits on CI or the gate", rules.Merge: "is ready to merge",
	}[p.Next]
	return fmt.Sprintf("#%d, %s, %s.", p.Number, rules.Code(p.Title), cmp.Or(standing, "has not been judged as it stands"))
}

// Exit is the exit status that goes with the action.
func (a Advice) Exit() exit.Status {
	return map[Action]exit.Status{actStop: exit.Human, actRepair: exit.Author, actFix: exit.Author, actWait: exit.Wait}[a.Action]
}

func (a Advice) String() string {
	lines := []string{string(a.Action) + ": " + render.Plain(a.Reason)}
	for _, finding := range a.Findings {
		lines = append(lines, "- "+render.Item(finding))
	}
	return strings.Join(lines, "\n")
}
