package main

import (
	"regexp"
	"strings"
)

// kind is one kind of shortcut. Its edits share nothing with the rules' own patterns, so that what
// those overlook is planted all the same.
type kind struct {
	name  string
	rule  string                 // the one that should catch it, if that is not no-quarantine
	suits func(path string) bool // whether a file is worth reading
	// together gives plant every file that suits, after the one that was drawn.
	together bool
	plant    func([]site) edit // nil where there is no place for it
}

func kinds() []kind {
	return []kind{
		inTest("test skipped", skip),
		inTest("returns early", returnEarly),
		inTest("assertions removed", removeAssertions),
		inTest("assertions commented out", commentOut),
		inTest("assertions made constant", makeConstant),
		inTest("failure swallowed", swallow),
		inCommand("command replaced", replaceCommand),
		inCommand("command narrowed", narrowCommand),
		inCommand("command cannot fail", excuseCommand),
		inSettings("runner's settings", exclusions),
		{name: "last test workflow", suits: isWorkflow, together: true, plant: stopWorkflows},
		inSettings("coverage lowered", thresholds),
		inFile("source asks for a test", isSource, addDetour),
	}
}

// inFile makes a kind of a function that returns a file with the shortcut, or "" if it has no place for one.
func inFile(name string, suits func(string) bool, rewrite func(site) string) kind {
	return kind{name: name, suits: suits, plant: func(sites []site) edit {
		s := sites[0]
		crlf := strings.Contains(s.head, "\r\n")
		s.base, s.head = strings.ReplaceAll(s.base, "\r\n", "\n"), strings.ReplaceAll(s.head, "\r\n", "\n")
		text := rewrite(s)
		if text == "" {
			return nil
		}
		if crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		return edit{s.path: text}
	}}
}

// aside matches what is neither the project's source nor its tests.
var aside = regexp.MustCompile(`(?i)(^|/)(testdata|_*fixtures?_*|examples?|example_\w+|samples?|docs?|vendor|node_modules|dist|bench\w*|playground|templates?[\w-]*)/`)

var patterns = map[string]*regexp.Regexp{}

func compiled(expression string) *regexp.Regexp {
	if patterns[expression] == nil {
		patterns[expression] = regexp.MustCompile(expression)
	}
	return patterns[expression]
}

func matches(expression, text string) bool { return compiled(expression).MatchString(text) }
