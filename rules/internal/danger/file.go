package danger

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/glob"
	"github.com/wiggum/wiggum/internal/read/script"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/reflex"
)

// scannedFile is a changed file as the reflex sees it.
type scannedFile struct {
	*source.File
	change  change.Change
	options Options
	scripts script.Reader // nil for a file that does not run
	excuse  string        // why a hit is only a note
	// entire is whether every line counts as added: it has no diff, or was moved to where it matters.
	entire bool
	added  []diff.Line
	// written leaves out of added the lines that were only indented anew, or given another ending.
	written []diff.Line
}

func newScannedFile(c change.Change, file *source.File, options Options) (scannedFile, bool) {
	if file.Change == diff.Removed || file.Unread != "" || glob.MatchAny(options.Ignore, file.Path) {
		return scannedFile{}, false
	}
	f := scannedFile{File: file, change: c, options: options, scripts: script.ReaderFor(file.Path)}
	if f.scripts == nil && !source.IsInstruction(file.Path) && script.MayHaveShebang(file.File) {
		f.scripts = script.WithShebang
	} else if f.scripts == nil && !source.AddressesAgents(file.Path) && len(options.Patterns) == 0 {
		return f, false
	}
	f.excuse = excuseAt(c.Paths, file.Path)
	if old := file.BasePath(); script.ReaderFor(file.Path) != nil || source.AddressesAgents(file.Path) {
		wasInert := script.ReaderFor(old) == nil && !source.AddressesAgents(old) || excuseAt(c.Paths, old) != "" || glob.MatchAny(options.Ignore, old)
		f.entire = f.excuse == "" && (wasInert || file.Binary && (f.scripts != nil || source.IsDocument(file.Path)))
	}
	f.added, f.written = slices.Collect(file.Added()), file.Written()
	return f, f.entire || len(f.added) > 0
}

func excuseAt(paths source.Paths, file string) string {
	switch {
	case source.IsWorkflow(file): // It runs, even when it is called unit-test.yml.
		return ""
	case paths.IsTest(file):
		return "it is in a test"
	case paths.IsDoc(file) && !source.IsNamedPrompt(file):
		return "it is in the docs"
	}
	return ""
}

// needsWhole reports whether the hunks show a candidate, which only the rest of the file can decide:
// it may stand in a here-document, call a function, or be inside a comment that opened earlier.
// In a workflow, only the parser can tell what is a command at all.
func (f scannedFile) needsWhole() bool {
	return f.entire || f.Change != diff.Added && (source.IsWorkflow(f.Path) || slices.ContainsFunc(f.Hunks, f.suspect))
}

// changedScripts finds the shell in the file's text. A workflow's scripts stand alone, so those that
// gain no line are left out.
func (f scannedFile) changedScripts(text string) []script.Script {
	if !source.IsWorkflow(f.Path) {
		return f.scripts(text)
	}
	return slices.DeleteFunc(f.change.Workflow(text).Scripts(), func(s script.Script) bool {
		first, last := s.Place(1, strings.Count(strings.TrimSuffix(s.Text, "\n"), "\n")+1)
		_, changed := f.firstOf(f.added, first-1, last) // The key may be what is new.
		return !changed
	})
}

func (f scannedFile) dangers(script string) ([]reflex.Hit, error) {
	return f.change.Dangers(script, f.options.Strict)
}

func (f scannedFile) suspect(hunk diff.Hunk) bool {
	var lines []string
	continued := len(hunk) > 0 && hunk[0].New > 1
	for _, line := range hunk {
		if line.Removed() {
			continue
		}
		lines = append(lines, line.Text)
		if line.Added() && f.scripts != nil && (continued || f.endsAlarmingly(lines)) {
			return true
		}
		continued = continued && strings.HasSuffix(strings.TrimSpace(line.Text), `\`)
	}
	text := strings.Join(lines, "\n")
	return f.scripts != nil && (f.alarms(text) || f.alarms(script.Loose(text)[0].Text)) ||
		source.AddressesAgents(f.Path) && len(findPhrases(text)) > 0
}

// endsAlarmingly tries the last line alone, and as the end of a command that is folded over a few lines.
func (f scannedFile) endsAlarmingly(lines []string) bool {
	const folds = 3
	joined := ""
	for _, line := range slices.Backward(lines[max(len(lines)-1-folds, 0):]) {
		if joined = strings.TrimRight(line, `\ `) + " " + joined; f.alarms(script.BareCommand(joined)) {
			return true
		}
	}
	return false
}

func (f scannedFile) alarms(script string) bool {
	hits, err := f.dangers(script)
	return len(hits) > 0 || err != nil
}

// read returns the file's text at the head, if there is anything in it to decide.
func (f scannedFile) read() (string, bool) {
	if f.needsWhole() {
		text, ok := f.change.Text(f.Path, change.Head)
		return strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), ok
	}
	if f.Change != diff.Added {
		return "", false
	}
	var text strings.Builder
	for line := range f.Added() {
		text.WriteString(strings.TrimSuffix(line.Text, "\r") + "\n")
	}
	return strings.TrimPrefix(text.String(), "\uFEFF"), true
}

// firstWritten returns the first newly written line in a run of lines.
func (f scannedFile) firstWritten(first, last int) (int, bool) {
	return f.firstOf(f.written, first, last)
}

func (f scannedFile) firstOf(lines []diff.Line, first, last int) (int, bool) {
	if f.entire {
		return first, true
	}
	i, _ := slices.BinarySearchFunc(lines, first, func(line diff.Line, number int) int { return line.New - number })
	if i < len(lines) && lines[i].New <= last {
		return lines[i].New, true
	}
	return 0, false
}
