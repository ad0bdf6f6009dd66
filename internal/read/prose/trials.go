package prose

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// MaxRuns is the most runs that a count may give.
const MaxRuns int64 = 1_000_000_000

// Sample is how many of some runs failed.
type Sample struct{ Failures, Runs int64 }

// Rate is the share that failed.
func (s Sample) Rate() float64 { return float64(s.Failures) / float64(s.Runs) }

// Possible reports whether the counts could be true.
func (s Sample) Possible() bool {
	return s.Runs > 0 && s.Runs <= MaxRuns && 0 <= s.Failures && s.Failures <= s.Runs
}

// Trial is a flaky test's record without and with the change.
type Trial struct{ Before, After Sample }

func (t Trial) String() string {
	return fmt.Sprintf("%d/%d → %d/%d", t.Before.Failures, t.Before.Runs, t.After.Failures, t.After.Runs)
}

const (
	runCount    = `\d{1,3}(?:,\d{3})+|\d+`
	outcomeWord = `(?:fail|flak|pass|succe|green)\w*`
)

var (
	ratioOfRuns = lazy.Pattern(`(?i)\b(` + runCount + `)(?: (` + outcomeWord + `|times|runs))?(?: ?/ ?|[- ](?:in|of|out[- ]of)[- ])(` + runCount + `)\b`)
	changeSign  = lazy.Pattern(`(?i)^[^.;\n]{0,40}?(→|⇒|⟶|➜|➡|-+>|=>|\bto\b)[^.;\n\d]{0,20}$`)
	sideWord    = lazy.Pattern(`(?i)\b(?:(before|baseline|previously|without (?:the|this) \w+|on (?:main|master))|after|now|with (?:the|this) (?:fix|change|patch))\b`)
	outcomeSaid = lazy.Pattern(`(?i)\b` + outcomeWord)
	// otherMeasure matches the end of words that lead in to a count of something else.
	otherMeasure = lazy.Pattern(`(?i)\b(coverage|score|shards?|steps?|parts?)\b[^\n]{0,20}$`)
	// trailingWords matches what may stand between a count and a word that belongs to it.
	trailingWords = lazy.Pattern(`(?i)^(?: (?:runs?|times|` + outcomeWord + `))*`)
)

type trialSide uint8

const (
	unsaidSide trialSide = iota
	beforeSide
	afterSide
)

// statedCount is a count in the text, with what the words around it say.
type statedCount struct {
	Sample
	side     trialSide
	outcome  string // the word that says whether it counts failures or passes
	follows  bool   // an arrow or "to" joins it to the count before
	tableRow bool   // it follows the count before in a row of a table
}

// Trials pairs the counts in a text: those joined by an arrow, and each before with its after.
func Trials(text string) []Trial {
	counts := readCounts(text)
	var trials []Trial
	var waiting []statedCount // labelled counts whose other side is still to come
	for i := 0; i < len(counts); i++ {
		m := counts[i]
		switch {
		case i+1 < len(counts) && m.side != afterSide && counts[i+1].side != beforeSide && counts[i+1].follows:
			trials = append(trials, newTrial(m, counts[i+1]))
			i++
		case i+1 < len(counts) && counts[i+1].tableRow && m.side != unsaidSide:
			trials = append(trials, newTrial(statedCount{Sample: m.Sample, outcome: m.outcome}, counts[i+1]))
			i++
		case m.side == unsaidSide:
		case len(waiting) == 0 || waiting[0].side == m.side:
			waiting = append(waiting, m)
		case m.side == afterSide:
			trials, waiting = append(trials, newTrial(waiting[0], m)), waiting[1:]
		default:
			trials, waiting = append(trials, newTrial(m, waiting[0])), waiting[1:]
		}
	}
	return trials
}

func newTrial(before, after statedCount) Trial {
	failures := func(m, other statedCount) Sample {
		word := strings.ToLower(cmp.Or(m.outcome, other.outcome, "fail"))
		if word[0] != 'f' && m.Possible() {
			m.Failures = m.Runs - m.Failures
		}
		return m.Sample
	}
	t := Trial{failures(before, after), failures(after, before)}
	// Nobody offers 30/30 failures as a fix: with no word to say so, these count passes.
	if before.outcome+after.outcome == "" && t.After.Failures == t.After.Runs && t.Before.Possible() && t.Before.Rate() >= 0.5 {
		before.outcome = "pass"
		return Trial{failures(before, after), failures(after, before)}
	}
	return t
}

func readCounts(text string) []statedCount {
	var counts []statedCount
	end, kept := 0, 0 // where the last count ends, and the last that was kept
	for _, at := range ratioOfRuns().FindAllStringSubmatchIndex(text, -1) {
		if at[0] < end || strings.HasPrefix(text[at[1]:], "/") || strings.HasSuffix(text[:at[0]], "/") {
			continue // a date or a path
		}
		gap := text[max(end, at[0]-200):at[0]]
		trailing := trailingWords().FindString(text[at[1]:])
		adjacent := len(counts) > 0 && end == kept && len(gap) == at[0]-end
		m := statedCount{
			Sample:   Sample{parseCount(text[at[2]:at[3]]), parseCount(text[at[6]:at[7]])},
			outcome:  outcomeSaid().FindString(text[at[0]:at[1]] + trailing),
			follows:  adjacent && changeSign().MatchString(gap),
			tableRow: adjacent && strings.TrimSpace(gap) == "|",
		}
		end = at[1] + len(trailing)
		lead := leadIn(gap)
		if otherMeasure().MatchString(lead) && !outcomeSaid().MatchString(lead) {
			continue
		}
		if said := outcomeSaid().FindAllString(lead[strings.LastIndex(lead, "\n")+1:], -1); m.outcome == "" && len(said) > 0 {
			m.outcome = said[len(said)-1]
		}
		if labels := sideWord().FindAllStringSubmatch(lead, -1); len(labels) > 0 {
			m.side = sideOf(labels[len(labels)-1][1])
		} else if label := sideWord().FindStringSubmatchIndex(text[end:min(len(text), end+24)]); label != nil && label[0] <= 2 && text[end] == ' ' {
			m.side = sideOf(text[end+max(label[2], 0) : end+max(label[3], 0)])
			end += label[1]
		}
		counts, kept = append(counts, m), end
	}
	return counts
}

// leadIn is the part of a text that speaks of the count after it: its last sentence, with a heading just above.
func leadIn(text string) string {
	if i := max(strings.LastIndex(text, ". "), strings.LastIndex(text, ".\n")); i >= 0 {
		return text[i+1:]
	}
	return text
}

func sideOf(beforeWord string) trialSide {
	if beforeWord != "" {
		return beforeSide
	}
	return afterSide
}

func parseCount(digits string) int64 {
	n, _ := strconv.ParseInt(strings.ReplaceAll(digits, ",", ""), 10, 64) // Too many digits give the largest number.
	return n
}
