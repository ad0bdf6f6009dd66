package ledger

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/wiggum/wiggum/health"
)

// history loads the state file and both logs. On a branch the summary stands in for their archives,
// unless the policy looks further back than it does.
func (b *Book) history(ctx context.Context, policy health.Policy) (health.History, omitted, error) {
	b.prefetchLogs(ctx)
	if err := b.loadState(ctx); err != nil {
		return health.History{}, nil, err
	}
	var history health.History
	outcomes, s, err := b.latestOutcomes(ctx)
	if err != nil {
		return history, nil, err
	}
	left := omitted(s.Omitted)
	if history.Outcomes = outcomes; !left.suffices(history, b.breakers.state.amygdala, policy) {
		if history.Outcomes, err = readLog(ctx, b, outcomeLog, parseOutcome); err != nil {
			return history, nil, err
		}
		left = nil
	}
	history.Recent = min(b.breakers.recorded, len(history.Outcomes))
	if b.inFolder {
		history.Transitions, err = readLog(ctx, b, supervisorLog, parseTransition)
		return history, left, err
	}
	live, err := readLines(ctx, b, supervisorLog, parseTransition)
	history.Transitions = left.moved(slices.Concat(s.Transitions, live), -1)
	return history, left, err
}

func (b *Book) prefetchLogs(ctx context.Context) {
	files := []string{StateFile, outcomeLog, supervisorLog}
	if state := b.breakers.state; state != nil && state.archives[outcomeLog]+state.archives[supervisorLog] > 0 {
		files = append(files, summaryFile)
	}
	b.base.prefetch(ctx, files...)
}

// latestOutcomes returns the end of the calibration log, which in a folder is all of it.
func (b *Book) latestOutcomes(ctx context.Context) (_ []health.Outcome, _ *summary, err error) {
	if b.breakers.summary != nil {
		return b.breakers.outcomes, b.breakers.summary, nil
	}
	s := &summary{}
	var outcomes []health.Outcome
	if b.inFolder {
		outcomes, err = readLog(ctx, b, outcomeLog, parseOutcome)
	} else if s, err = b.summarize(ctx); err == nil {
		outcomes, err = readLines(ctx, b, outcomeLog, parseOutcome)
	}
	if err != nil {
		return nil, nil, err
	}
	b.breakers.outcomes, b.breakers.summary = slices.Concat(s.Outcomes, outcomes), s
	return b.breakers.outcomes, s, nil
}

// knows reports whether logging an outcome would add nothing. It opens only the archives that may hold its id.
func (b *Book) knows(ctx context.Context, outcome health.Outcome) (bool, error) {
	b.prefetchLogs(ctx)
	lines, s, err := b.latestOutcomes(ctx)
	if err != nil {
		return false, err
	}
	sameID := func(old health.Outcome) bool { return strings.EqualFold(old.ID, outcome.ID) }
	for n := len(s.IDs); n > 0 && outcome.ID != "" && !slices.ContainsFunc(lines, sameID); n-- {
		if s.IDs[n-1].mayHold(outcome.ID) {
			if lines, err = readLines(ctx, b, archivePath(outcomeLog, n), parseOutcome); err != nil {
				return false, err
			}
		}
	}
	return health.History{Outcomes: lines}.Knows(outcome), nil
}

// Outcomes returns every line of the calibration log, oldest first. It reads every archive.
func (b *Book) Outcomes(ctx context.Context) ([]health.Outcome, error) {
	return b.OutcomesSince(ctx, time.Time{})
}

// OutcomesSince returns the end of the calibration log, oldest first: whole files, back to one that
// starts before a moment.
func (b *Book) OutcomesSince(ctx context.Context, since time.Time) ([]health.Outcome, error) {
	b.breakers.Lock()
	defer b.breakers.Unlock()
	archives, err := b.archives(ctx, outcomeLog)
	if err != nil {
		return nil, err
	}
	var files [][]health.Outcome
	for _, file := range slices.Backward(filesOf(outcomeLog, archives)) {
		lines, err := readLines(ctx, b, file, parseOutcome)
		if err != nil {
			return nil, err
		}
		if files = append(files, lines); len(lines) > 0 && !lines[0].Time.IsZero() && lines[0].Time.Before(since) {
			break
		}
	}
	slices.Reverse(files)
	return slices.Concat(files...), nil
}

// LatestOutcomes returns at least the last 150 lines of each component, oldest first, at a cost that
// does not grow with the log.
func (b *Book) LatestOutcomes(ctx context.Context) ([]health.Outcome, error) {
	b.breakers.Lock()
	defer b.breakers.Unlock()
	outcomes, _, err := b.latestOutcomes(ctx)
	return slices.Clone(outcomes), err
}
