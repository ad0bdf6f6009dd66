package rules

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules/reflex"
)

// scannedFile is a changed file as the reflex sees it.
type scannedFile struct {
	File
	pull    *pull
	scanner reflex.Scanner
	scripts scriptReader // nil for a file that does not run
	excuse  string       // why a hit is only a note
	// entire is whether every line counts as added: it has no diff, or was moved to where it matters.
	entire bool
	fresh  []int // the numbers of the added lines
}

func newScannedFile(p *pull, file File) (scannedFile, bool) {
	if file.Change == Removed || file.Unread != "" || matchesAny(p.options.Reflex.Ignore, file.Path) {
		return scannedFile{}, false
	}
	f := scannedFile{File: file, pull: p, scanner: reflex.Scanner{Strict: p.options.Strict}, scripts: namedScripts(file.Path)}
	if f.scripts == nil && !isInstruction(file.Path) && mayHaveShebang(file) {
		f.scripts = shebangScripts
	} else if f.scripts == nil && !addressesAgents(file.Path) && len(p.options.Reflex.Patterns) == 0 {
		return f, false
	}
	f.excuse = excuseAt(p, file.Path)
	if old := file.basePath(); namedScripts(file.Path) != nil || addressesAgents(file.Path) {
		wasInert := namedScripts(old) == nil && !addressesAgents(old) || excuseAt(p, old) != "" || matchesAny(p.options.Reflex.Ignore, old)
		f.entire = f.excuse == "" && (wasInert || file.Binary && (f.scripts != nil || docPath().MatchString(file.Path)))
	}
	for line := range file.added() {
		f.fresh = append(f.fresh, line.New)
	}
	return f, f.entire || len(f.fresh) > 0
}

func excuseAt(p *pull, file string) string {
	switch {
	case isWorkflow(file): // It runs, even when it is called unit-test.yml.
		return ""
	case p.options.Paths.IsTest(file):
		return "it is in a test"
	case p.options.Paths.isDoc(file) && !isNamedPrompt(file):
		return "it is in the docs"
	}
	return ""
}

// needsWhole reports whether the hunks show a candidate, which only the rest of the file can decide:
// it may stand in a here-document, call a function, or be inside a comment that opened earlier.
func (f scannedFile) needsWhole() bool {
	if head := f.pull.Texts[Source{Path: f.Path}]; head.Sight == Seen && isWorkflow(f.Path) && f.Change != Added {
		return f.entire || f.suspectWorkflow(head.Value)
	}
	return f.entire || f.Change != Added && slices.ContainsFunc(f.Hunks, f.suspect)
}

func (f scannedFile) suspect(hunk Hunk) bool {
	var lines []string
	continued := len(hunk) > 0 && hunk[0].New > 1
	workflow := isWorkflow(f.Path)
	settings := workflow // whether the line before was one; after a command, a line may be its argument
	for _, line := range hunk {
		if line.New == 0 {
			continue
		}
		follows := settings
		if settings = workflow && isSetting(line.Text); settings && follows {
			continued = false
			continue
		}
		lines = append(lines, line.Text)
		if line.Old == 0 && f.scripts != nil && (continued || f.endsAlarmingly(lines)) {
			return true
		}
		continued = continued && strings.HasSuffix(strings.TrimSpace(line.Text), `\`)
	}
	text := strings.Join(lines, "\n")
	return f.scripts != nil && f.alarms(text, asWritten, looseScript) ||
		addressesAgents(f.Path) && len(findPhrases(text)) > 0
}

// endsAlarmingly tries the last line alone, and as the end of a command that is folded over a few lines.
func (f scannedFile) endsAlarmingly(lines []string) bool {
	const folds = 3
	joined := ""
	for _, line := range slices.Backward(lines[max(len(lines)-1-folds, 0):]) {
		if joined = strings.TrimRight(line, `\ `) + " " + joined; f.alarms(joined, bareCommand) {
			return true
		}
	}
	return false
}

// alarms reports whether some reading of a text holds a command. A text is tried once in a pull request,
// since a generator writes the same thousands of lines into many workflows.
func (f scannedFile) alarms(text string, readings ...func(string) string) bool {
	if f.pull.harmless[text] {
		return false
	}
	for _, read := range readings {
		if hits, err := f.scanner.Commands(read(text)); len(hits) > 0 || err != nil {
			return true
		}
	}
	f.pull.harmless[text] = true
	return false
}

func asWritten(text string) string { return text }

func looseScript(text string) string { return looseScripts(text)[0].text }

// read returns the file's text at the head, if there is anything in it to decide.
func (f scannedFile) read(r *report) (string, bool) {
	if f.needsWhole() {
		text, ok := f.pull.text(r, Source{Path: f.Path})
		return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), ok
	}
	if f.Change != Added {
		return "", false
	}
	var text strings.Builder
	for line := range f.added() {
		text.WriteString(strings.TrimSuffix(line.Text, "\r") + "\n")
	}
	return strings.TrimPrefix(text.String(), "\uFEFF"), true
}

// firstAdded returns the first added line in a run of lines.
func (f scannedFile) firstAdded(first, last int) (int, bool) {
	if f.entire {
		return first, true
	}
	if i, _ := slices.BinarySearch(f.fresh, first); i < len(f.fresh) && f.fresh[i] <= last {
		return f.fresh[i], true
	}
	return 0, false
}
