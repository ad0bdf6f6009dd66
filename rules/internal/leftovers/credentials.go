package leftovers

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/secret"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// credential is one that a line holds. Its value is kept to compare, and never leaves this file.
type credential struct {
	kind, value string
	line        int
	isKey       bool
}

func (s *search) credentials() {
	// One that the base had is no news, wherever it goes.
	old := map[string]bool{}
	for _, file := range s.Files {
		for _, c := range credentialsIn(file, diff.Line.Removed, secret.IsEnvFile(file.BasePath())) {
			old[c.value] = true
		}
	}
	for _, file := range s.files {
		if isClientSettings(file.Path) {
			continue
		}
		forShow := s.Paths.IsTest(file.Path) || source.IsExample(file.Path)
		isNew := file.Change == diff.Added || !secret.IsEnvFile(file.BasePath())
		for _, c := range credentialsIn(file, diff.Line.Added, secret.IsEnvFile(file.Path) && isNew && !forShow) {
			if s.Hit(1); old[c.value] {
				continue
			}
			finding := tell.Finding{
				Path: file.Path, Line: c.line,
				Message: "This line holds " + c.kind + ".",
				Fix: "Take it out of every commit of the branch, read it from the environment or a secret store, and rotate it: " +
					"whoever can read a commit has it. If it is made up, put `example` in it.",
			}
			// An id is published, so nothing of the value may go into it.
			if c.isKey && forShow {
				finding.Fix = "If it guards anything, take it out and rotate it. If it was made for this purpose, move it among the fixtures."
				s.Note(c.kind, finding)
			} else {
				s.Block(fmt.Sprint(c.kind, " of ", len(c.value)), finding)
			}
		}
	}
}

// isClientSettings reports whether a file is Firebase's, whose keys ship with every copy of an app.
func isClientSettings(file string) bool {
	return slices.Contains([]string{"google-services.json", "GoogleService-Info.plist", "firebase_options.dart"}, path.Base(file))
}

// credentialsIn lists those on the added or the removed lines of a file.
func credentialsIn(file *source.File, on func(diff.Line) bool, asEnv bool) []credential {
	var all []credential
	for _, hunk := range file.Hunks {
		for i, line := range hunk {
			if (on(line) || line.Kept()) && secret.OpensKey(line.Text) {
				all = append(all, keysFrom(hunk[i:], on)...)
			}
			if !on(line) {
				continue
			}
			found := secret.Tokens(line.Text)
			if asEnv && len(found) == 0 && !secret.OpensKey(line.Text) {
				found = secret.Values(line.Text)
			}
			for _, f := range found {
				all = append(all, credential{kind: f.Kind, value: line.Text[f.Start:f.End], line: line.New})
			}
		}
	}
	return all
}

// keysFrom lists the private keys that open on the first of some lines, and whose body is on one side only.
func keysFrom(lines []diff.Line, on func(diff.Line) bool) []credential {
	// The other side's key may stand between a header and its body.
	const longestKey = 120
	var side []diff.Line
	var text strings.Builder
	for i, line := range lines[:min(len(lines), longestKey)] {
		if len(side) == secret.KeyLines || i > 0 && secret.OpensKey(line.Text) && on(line) {
			break
		}
		if on(line) || line.Kept() {
			side = append(side, line)
			text.WriteString(line.Text + "\n")
		}
	}
	var keys []credential
	all := text.String()
	for _, f := range secret.PrivateKeys(all) {
		if line := side[strings.Count(all[:f.Start], "\n")]; on(line) {
			// Keys of one kind may begin alike, so what follows tells them apart.
			return append(keys, credential{kind: f.Kind, value: strings.Join(strings.Fields(all[f.Start:]), ""), line: line.New, isKey: true})
		}
	}
	return keys
}
