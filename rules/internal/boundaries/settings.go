package boundaries

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// risk is what a setting does, in the words of a finding.
type risk struct{ does, undo string }

// spelling is one way to write a setting that lowers a defence.
type spelling struct {
	risk
	// hints holds words of which a line must have one, in lower case, to be worth the pattern.
	hints   []string
	pattern func() *regexp.Regexp
	// inStrings is set if it also counts inside a program's string, as a command or a document does.
	inStrings bool
	// where, if set, says whether it counts at a place.
	where func(place) bool
}

// sighting is a setting that is in force on a line.
type sighting struct {
	risk
	path, written, line string
	number              int
	changed             bool
}

// settings looks at both sides of every line that the diff shows. So a line that only moves, or is
// edited beside its setting, is nothing new, while one that stays counts if what is around it turns.
func (s *search) settings(files []*source.File) {
	spellings := spellings()
	suspects := map[*source.File][]diff.Line{}
	inHead := false
	for _, file := range files {
		if slices.Contains([]string{".txt", ".log", ".csv", ".tsv", ".jsonl", ".patch", ".diff", ".svg", ".po"}, path.Ext(file.Path)) {
			continue
		}
		for line := range file.Lines() {
			lower := strings.ToLower(line.Text)
			if slices.ContainsFunc(spellings, func(sp spelling) bool { return hasAny(lower, sp.hints) && sp.pattern().MatchString(line.Text) }) {
				suspects[file], inHead = append(suspects[file], line), inHead || !line.Removed()
			}
		}
	}
	var before, after []sighting
	for _, file := range files {
		if !inHead || suspects[file] == nil {
			continue
		}
		s.report.Hit(len(suspects[file]))
		base, head, ok := s.BothSides(file)
		if !ok {
			continue
		}
		was, is := s.readText(file.Path, base), s.readText(file.Path, head)
		for _, line := range suspects[file] {
			before = append(before, was.sightings(spellings, line.Old, !line.Kept())...)
			after = append(after, is.sightings(spellings, line.New, !line.Kept())...)
		}
	}
	for _, seen := range newSightings(before, after) {
		s.add(Crossing{
			Path: seen.path, Line: seen.number, Content: seen.line, Undo: seen.undo,
			Message: fmt.Sprintf("%s %s.", tell.Code(seen.written), seen.does),
		})
	}
}

// newSightings pairs the two sides off, the surest pairs first, and returns what is left of the head's.
func newSightings(before, after []sighting) []sighting {
	for _, identity := range []func(sighting) string{
		func(s sighting) string { return fmt.Sprint(s.path, s.changed, s.line) },
		func(s sighting) string { return s.line },
		func(s sighting) string { return s.path + s.does },
	} {
		before, after = diff.Unmatched(before, after, identity), diff.Unmatched(after, before, identity)
	}
	return after
}

func (t *text) sightings(spellings []spelling, number int, changed bool) []sighting {
	if number == 0 || number > len(t.lines) {
		return nil
	}
	line := t.lines[number-1]
	var found []sighting
	for _, sp := range spellings {
		if slices.ContainsFunc(found, func(s sighting) bool { return s.risk == sp.risk }) {
			continue
		}
		at := sp.pattern().FindStringIndex(line.Code)
		if at == nil || t.isProgram && !sp.inStrings && line.Quotes(at[0], at[1]) || t.onlySpeaksOf(line.Code, at[0]) {
			continue
		}
		if sp.where != nil && !sp.where(place{t, number - 1}) {
			continue
		}
		found = append(found, sighting{
			risk: sp.risk, path: t.path, number: number, changed: changed,
			written: strings.TrimSpace(line.Code[at[0]:at[1]]), line: strings.Join(strings.Fields(line.Code), " "),
		})
	}
	return found
}

// wordsKey matches a key whose value is words for a person, or a pattern for a scanner.
const wordsKey = `(?i:\w*(?:description|message)|help|hint|title|summary|pattern(?:-\w+)?|regexp?)["']?\s*[:=]\s*`

var (
	openWords     = lazy.Pattern(`\b` + wordsKey + `(?:"[^"]*|'[^']*)$`)
	unquotedWords = lazy.Pattern(`^[\s-]*` + wordsKey + `[^"'\s{\[]`)
	// shownOrRead matches text that an element shows, and a shell's variable that is being read.
	shownOrRead = lazy.Pattern(`<(?:p|code|pre|li|span|div|label|td)\b[^<>]*>[^<>{]*$|\$\{?$`)
	// printed matches a line of a script that goes to no file and no other command.
	printed = lazy.Pattern(`^[\s@]*(?:echo|printf)\s+(?:"[^"(]*"|'[^']*')\s*(?:>&2)?\s*$`)
)

// onlySpeaksOf reports whether a line names the setting at an offset, and does not set it.
func (t *text) onlySpeaksOf(line string, offset int) bool {
	start := line[:offset]
	return openWords().MatchString(start) || shownOrRead().MatchString(start) ||
		!t.isProgram && (unquotedWords().MatchString(start) || printed().MatchString(line))
}
