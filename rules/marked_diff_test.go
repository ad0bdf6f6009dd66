package rules

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// markedFacts builds facts from pairs of a path and a whole file, in which a line that starts with
// + is added and one that starts with - is removed. A path may be "old => new". The hunks have three
// lines of context, and only the texts that the rule asks for are given.
func markedFacts(rule Rule, options Options, facts Facts, pairs ...string) Facts {
	heads := map[string]string{}
	facts.Files.Sight = Seen
	for pair := range slices.Chunk(pairs, 2) {
		file := File{Path: pair[0]}
		var lines []Line
		before, after := 0, 0
		for text := range strings.Lines(pair[1]) {
			line := Line{Text: strings.TrimSuffix(text, "\n")}
			if text[0] == '+' || text[0] == '-' {
				line.Text = line.Text[1:]
			}
			if text[0] != '+' {
				before++
				line.Old = before
			}
			if text[0] != '-' {
				after++
				line.New = after
				heads[pair[0]] += line.Text + "\n"
			}
			lines = append(lines, line)
		}
		if from, to, renamed := strings.Cut(pair[0], " => "); renamed {
			file.Change, file.OldPath, file.Path, heads[to] = Renamed, from, to, heads[pair[0]]
		} else if before == 0 {
			file.Change = Added
		} else if after == 0 {
			file.Change = Removed
		}
		inHunk := false
		for i, line := range lines {
			shown := slices.ContainsFunc(lines[max(0, i-3):min(len(lines), i+4)], func(l Line) bool { return l.Old == 0 || l.New == 0 })
			if shown && !inHunk {
				file.Hunks = append(file.Hunks, nil)
			}
			if inHunk = shown; shown {
				file.Hunks[len(file.Hunks)-1] = append(file.Hunks[len(file.Hunks)-1], line)
			}
		}
		if file.Hunks != nil || file.Change == Renamed {
			facts.Files.Value = append(facts.Files.Value, file)
		}
	}
	if rule.wants != nil {
		texts := map[Source]Fact[string]{}
		for _, source := range rule.wants(newPull(facts, options, time.Time{})) {
			texts[source] = Known(heads[source.Path])
		}
		facts.Texts = texts
	}
	return facts
}

func findingsFrom(rule Rule, options Options, facts Facts) []Finding {
	r := &report{Result: Result{Rule: rule.ID}}
	rule.check(newPull(facts, options, time.Time{}), r)
	return r.Findings
}

func markedFindings(rule Rule, pairs ...string) []Finding {
	return findingsFrom(rule, DefaultOptions(), markedFacts(rule, DefaultOptions(), Facts{}, pairs...))
}

// levelsOf sums findings up, as in "block note".
func levelsOf(findings []Finding) string {
	var levels []string
	for _, f := range findings {
		if f.Unknown {
			f.Level = "unknown"
		}
		levels = append(levels, fmt.Sprint(f.Level))
	}
	return strings.Join(levels, " ")
}
