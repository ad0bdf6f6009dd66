package ledger

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/health"
)

const (
	// summaryFile stands in for the archives, so that a tick on a branch costs the same however many there are.
	// It is made again from them if it is deleted or cannot be read.
	summaryFile = "archive/summary.json"

	keptOutcomes    = 150 // of each component
	keptTransitions = 50
	keptReason      = 200 // bytes
	maxPrefixes     = 16
)

// summary is what a tick needs of the archives of both logs.
type summary struct {
	// IDs says, for each archive of the calibration log that is covered, which ids may be in it.
	IDs []idRanges `json:"ids"`
	// Outcomes are each component's last lines, and Omitted counts those before them, by its name in lower case.
	Outcomes []health.Outcome `json:"outcomes"`
	Omitted  map[string]int   `json:"omitted"`

	TransitionArchives int                 `json:"transition_archives"`
	Transitions        []health.Transition `json:"transitions"`
}

// idRanges gives the lowest and highest number after each prefix, such as "pr-". Nil stands for too many prefixes to list.
type idRanges map[string][2]int

func splitID(id string) (prefix string, number int) {
	id = strings.ToLower(id)
	prefix = strings.TrimRight(id, "0123456789")
	number, _ = strconv.Atoi(id[len(prefix):]) // None is zero, and too long a one the largest.
	return prefix, number
}

func rangesOf(outcomes []health.Outcome) idRanges {
	ranges := idRanges{}
	for _, outcome := range outcomes {
		prefix, number := splitID(outcome.ID)
		known, seen := ranges[prefix]
		if !seen {
			known = [2]int{number, number}
		}
		if ranges[prefix] = [2]int{min(known[0], number), max(known[1], number)}; len(ranges) > maxPrefixes {
			return nil
		}
	}
	return ranges
}

func (r idRanges) mayHold(id string) bool {
	prefix, number := splitID(id)
	known, seen := r[prefix]
	return r == nil || seen && known[0] <= number && number <= known[1]
}

// summarize returns the summary, after adding to it the archives that it does not cover yet.
func (b *Book) summarize(ctx context.Context) (*summary, error) {
	outcomeArchives, err := b.archives(ctx, outcomeLog)
	if err != nil {
		return nil, err
	}
	transitionArchives, err := b.archives(ctx, supervisorLog)
	if err != nil || outcomeArchives+transitionArchives == 0 {
		return &summary{}, err
	}
	data, err := b.Read(ctx, summaryFile)
	if err != nil {
		return nil, err
	}
	s := &summary{}
	if json.Unmarshal(data, s) != nil || s.Omitted == nil || len(s.IDs) > outcomeArchives || s.TransitionArchives > transitionArchives {
		s = &summary{Omitted: map[string]int{}}
	}
	if len(s.IDs) == outcomeArchives && s.TransitionArchives == transitionArchives {
		return s, nil
	}
	for len(s.IDs) < outcomeArchives {
		outcomes, err := readLines(ctx, b, archivePath(outcomeLog, len(s.IDs)+1), parseOutcome)
		if err != nil {
			return nil, err
		}
		s.addOutcomes(outcomes)
	}
	for s.TransitionArchives < transitionArchives {
		transitions, err := readLines(ctx, b, archivePath(supervisorLog, s.TransitionArchives+1), parseTransition)
		if err != nil {
			return nil, err
		}
		s.addTransitions(transitions)
	}
	if data, err = jsonLines(s); err == nil {
		b.Write(summaryFile, data)
	}
	return s, err
}

func (s *summary) addOutcomes(archive []health.Outcome) {
	s.IDs = append(s.IDs, rangesOf(archive))
	var kept []health.Outcome
	lines, replaced := map[string]int{}, map[string]bool{}
	for _, outcome := range slices.Backward(slices.Concat(s.Outcomes, archive)) {
		component, id := strings.ToLower(outcome.Component), strings.ToLower(outcome.ID)
		if lines[component]++; lines[component] > keptOutcomes {
			s.Omitted[component]++
			replaced[id] = id != ""
			continue
		}
		if replaced[id] { // by a line of a busier component, which is no longer here to say so
			outcome.Grade, outcome.ID = health.Void, ""
		}
		outcome.Reason = strings.ToValidUTF8(outcome.Reason[:min(len(outcome.Reason), keptReason)], "")
		kept = append(kept, outcome)
	}
	slices.Reverse(kept)
	s.Outcomes = kept
}

// addTransitions keeps each component's last lines and its last suspension, which ends a maintainer's unpause.
func (s *summary) addTransitions(archive []health.Transition) {
	s.TransitionArchives++
	var kept []health.Transition
	lines, suspended := map[string]int{}, map[string]bool{}
	for _, change := range slices.Backward(slices.Concat(s.Transitions, archive)) {
		component := strings.ToLower(change.Component)
		suspension := change.To == health.Suspended && (change.From != health.Suspended || change.Override)
		if lines[component]++; lines[component] <= keptTransitions || suspension && !suspended[component] {
			kept = append(kept, change)
		}
		suspended[component] = suspended[component] || suspension
	}
	slices.Reverse(kept)
	s.Transitions = kept
}

// omitted counts the lines of each component that a history leaves out. The state and the supervisor log
// count from a component's first line ever, and health from the first that it is shown.
type omitted map[string]int

func (o omitted) of(component string) int { return o[strings.ToLower(component)] }

// suffices reports whether a history that leaves these out still has every outcome that a tick may look at.
func (o omitted) suffices(history health.History, state health.Amygdala, policy health.Policy) bool {
	return !slices.ContainsFunc(policy.Components, func(c health.Component) bool {
		breaker := state.Breaker(c.Name)
		return breaker.Entered.Lines < o.of(c.Name) &&
			len(history.Counted(c.Name, health.Place{})) < max(c.Trigger, c.Resume.Window, breaker.Resume.Window)
	})
}

// shown returns the state with its places counted from the first line shown.
func (o omitted) shown(state health.Amygdala) health.Amygdala {
	state.Components = maps.Clone(state.Components)
	for name, breaker := range state.Components {
		breaker.Entered.Lines = max(breaker.Entered.Lines-o.of(name), 0)
		state.Components[name] = breaker
	}
	return state
}

// stored undoes shown. A place among the omitted lines stays as it was, unless a status began anew.
func (o omitted) stored(state, before health.Amygdala) health.Amygdala {
	state.Components = maps.Clone(state.Components)
	for name, breaker := range state.Components {
		if place, old := &breaker.Entered, before.Breaker(name).Entered; o.of(name) > 0 && place.Lines == 0 && old.Lines <= o.of(name) {
			place.Lines, place.Last = old.Lines, old.Last
		} else {
			place.Lines += o.of(name)
		}
		state.Components[name] = breaker
	}
	return state
}

// moved returns transitions with their places moved by the lines omitted: back with -1, and on with 1.
func (o omitted) moved(changes []health.Transition, direction int) []health.Transition {
	changes = slices.Clone(changes)
	for i, change := range changes {
		changes[i].Lines += direction * o.of(change.Component)
	}
	return changes
}
