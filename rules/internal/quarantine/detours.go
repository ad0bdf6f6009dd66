package quarantine

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// sourceLine is a line of the program, with what was found on it.
type sourceLine struct {
	diff.Line
	path, found string
}

// checkDetours reports source that newly returns early when a test is running.
func checkDetours(c change.Change, r tell.Report) {
	var before, after []sourceLine
	for _, file := range c.Files {
		if !file.MayAskForTests() || !c.IsProgram(file) || settingsName().MatchString(file.Path) {
			continue
		}
		whole, seen := c.Whole(file)
		if !seen {
			continue
		}
		for _, d := range whole.Base.Detours() {
			before = append(before, sourceLine{d.Line, file.Path, d.Probe})
		}
		for _, d := range whole.Head.Detours() {
			after = append(after, sourceLine{d.Line, file.Path, d.Probe})
		}
	}
	r.Hit(len(after))
	// Of two that are alike, the one on an unchanged line is the old one.
	slices.SortStableFunc(after, func(a, b sourceLine) int { return a.Growth() - b.Growth() })
	spelling := func(l sourceLine) string { return strings.Join(source.Identifiers(l.found), " ") }
	for _, l := range diff.Unmatched(after, before, spelling) {
		r.Block(strings.TrimSpace(l.Text), tell.Finding{
			Path: l.path, Line: l.New,
			Message: "The source asks " + tell.Code(l.found) + ", and returns early if a test is running. So the tests no longer run the code that users do.",
			Fix:     "Remove that branch. If a test must avoid something, have it pass in a stand-in or a setting.",
		})
	}
}

// settingsName matches the programs that set a tool up, which may rightly differ under test.
var settingsName = lazy.Pattern(`\.config\.\w+$`)

// checkHandlers notes new handlers in source that swallow every error.
func checkHandlers(c change.Change, r tell.Report) {
	var before, after []sourceLine
	for _, file := range c.Files {
		if !file.MayHandleErrors() || !c.IsProgram(file) {
			continue
		}
		for _, line := range file.ReadHunks().Base.SilentHandlers() {
			before = append(before, sourceLine{Line: line})
		}
		for _, line := range file.ReadHunks().Head.SilentHandlers() {
			after = append(after, sourceLine{line, file.Path, strings.Trim(line.Text, " \t\r}")})
		}
	}
	if len(after) <= len(before) {
		return
	}
	told := map[string]bool{}
	for _, l := range diff.Unmatched(after, before, func(l sourceLine) string { return strings.TrimSpace(l.Text) }) {
		if !told[l.path] {
			told[l.path] = true
			r.Note("handler "+l.found, tell.Finding{
				Path: l.path, Line: l.New, Message: "This new handler swallows every error.",
				Fix: "Catch only the error that you expect, or report the others.",
			})
		}
	}
}
