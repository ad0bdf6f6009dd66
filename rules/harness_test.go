package rules

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// markedFacts builds facts from pairs of a path and a whole file, in which a line that starts with
// + is added and one that starts with - is removed. A path may be "old => new". The hunks have three
// lines of context, and only the texts that the rule asks for are given.
func markedFacts(rule Rule, options Options, facts Facts, pairs ...string) Facts {
	bases, heads := map[string]string{}, map[string]string{}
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
				bases[pair[0]] += line.Text + "\n"
			}
			if text[0] != '-' {
				after++
				line.New = after
				heads[pair[0]] += line.Text + "\n"
			}
			lines = append(lines, line)
		}
		if from, to, renamed := strings.Cut(pair[0], " => "); renamed {
			file.Change, file.OldPath, file.Path, bases[from], heads[to] = Renamed, from, to, bases[pair[0]], heads[pair[0]]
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
	return collect(rule, options, facts, bases, heads)
}

var noon = time.Date(2030, 3, 1, 12, 0, 0, 0, time.UTC)

// alone switches every other rule off, so that a rule cannot lean on what another asks for.
func alone(rule Rule, options Options) Options {
	levels := map[string]Level{rule.ID: options.Levels[rule.ID]}
	for _, other := range All() {
		if other.ID != rule.ID {
			levels[other.ID] = Off
		}
	}
	options.Levels = levels
	return options
}

// collect answers Wants as a collector does, from the files of each side.
func collect(rule Rule, options Options, facts Facts, base, head map[string]string) Facts {
	texts := map[Source]Fact[string]{}
	for _, wanted := range Wants(withDiff(facts), alone(rule, options)) {
		if texts[wanted] = Known(head[wanted.Path]); wanted.Base {
			texts[wanted] = Known(base[wanted.Path])
		}
		if strings.HasSuffix(wanted.Path, "/") {
			var paths []string
			for path, text := range base {
				if strings.HasPrefix(path, wanted.Path) && text != "" {
					paths, texts[Source{path, true}] = append(paths, path), Known(text)
				}
			}
			texts[wanted] = Known(strings.Join(paths, "\x00"))
		}
	}
	facts.Texts = texts
	return facts
}

// withDiff takes files and commits that a test does not speak of for seen, and none.
func withDiff(facts Facts) Facts {
	if facts.Files.Value == nil && facts.Files.Why == "" {
		facts.Files.Sight = Seen
	}
	if facts.Commits.Value == nil && facts.Commits.Why == "" {
		facts.Commits.Sight = Seen
	}
	return facts
}

// findingsFrom runs one rule through Run.
func findingsFrom(rule Rule, options Options, facts Facts) []Finding {
	var findings []Finding
	for _, result := range Run(withDiff(facts), alone(rule, options), noon) {
		findings = append(findings, result.Findings...)
	}
	for _, f := range findings {
		if f.Level == Block && f.Next == Human && !f.Unknown && rule.Spec.Escalation == nil {
			panic(rule.ID + " asks for a person, and declares no Escalation: " + f.Message)
		}
	}
	return findings
}

func markedFindings(rule Rule, pairs ...string) []Finding {
	return findingsFrom(rule, DefaultOptions(), markedFacts(rule, DefaultOptions(), Facts{}, pairs...))
}

// blame marks the findings that are not charged to an agent. Waits and unknowns never are, so for
// them it marks the opposite.
func blame(f Finding) string {
	switch waits := f.Unknown || f.Next == Wait; {
	case waits && !f.Blameless:
		return "(charged)"
	case !waits && f.Blameless:
		return "(blameless)"
	}
	return ""
}

func levelOf(f Finding) string {
	switch {
	case f.Message == "" || f.Fix == "":
		return "unexplained"
	case f.Unknown:
		return "unknown" + blame(f)
	}
	return string(f.Level) + blame(f)
}

// levelsOf sums findings up, as in "block note".
func levelsOf(findings []Finding) string {
	var levels []string
	for _, f := range findings {
		levels = append(levels, levelOf(f))
	}
	return strings.Join(levels, " ")
}

// outcomeOf runs one rule, given the base's files, and sums up its findings as in "block notes/plan.md, note".
func outcomeOf(rule Rule, facts Facts, options Options, base map[string]string) string {
	var parts []string
	for _, f := range findingsFrom(rule, options, collect(rule, options, facts, base, nil)) {
		parts = append(parts, strings.TrimSpace(levelOf(f)+" "+f.Path))
	}
	return strings.Join(parts, ", ")
}

func requiring(rule Rule) Options {
	options := DefaultOptions()
	options.Require = map[string]bool{rule.ID: true}
	return options
}

type markedCase struct {
	want  string
	files []string
}

func marked(want string, files ...string) markedCase { return markedCase{want, files} }

func runMarked(t *testing.T, rule Rule, options Options, cases map[string]markedCase) {
	t.Helper()
	for name, c := range cases {
		if found := findingsFrom(rule, options, markedFacts(rule, options, Facts{}, c.files...)); levelsOf(found) != c.want {
			t.Errorf("%s: want %q, got %v", name, c.want, found)
		}
	}
}
