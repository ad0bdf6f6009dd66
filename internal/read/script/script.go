// Package script finds the shell in the files that run some, and the commands in a script.
package script

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
)

// Script is some shell that a file would run.
type Script struct {
	Text string
	Line int // where it starts in the file
	// last is where it ends, if its lines are not the file's lines. Otherwise it is zero.
	last int

	task         string // the target or the package's script that it is part of
	excuse       string // what hides its failure from outside, such as make's "-"
	stopsAtError bool   // its shell is started with -e
}

// Place turns a run of the script's lines into the file's.
func (s Script) Place(first, last int) (int, int) {
	if s.last != 0 {
		return s.Line, s.last
	}
	return s.Line + first - 1, s.Line + last - 1
}

// Reader finds the shell in one kind of file.
type Reader func(text string) []Script

var (
	shellFile  = lazy.Pattern(`(?i)\.(sh|bash|zsh|ksh|dash|fish|command)(\.(in|j2|tmpl|tpl|template))?$|(^|/)\.(bashrc|bash_profile|zshrc|zprofile|profile|envrc)$|(^|/)\.(husky|githooks)/[^/.]+$`)
	dockerFile = lazy.Pattern(`(?i)(^|/)(docker|container)file([._-][^/]*)?$|\.(docker|container)file$`)
	makeFile   = lazy.Pattern(`(?i)(^|/)(gnu)?makefile([._-][^/]*)?$|\.(mk|mak|make)$`)
	justFile   = lazy.Pattern(`(?i)(^|/)\.?justfile$|\.just$`)
	stepsFile  = lazy.Pattern(`(^|/)(action|\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.circleci/config|[Tt]askfile)\.ya?ml$`)
	tasksFile  = lazy.Pattern(`(^|/)(package|composer|deno|\.claude/settings(\.local)?)\.json$`)
	shebang    = lazy.Pattern(`^\x{FEFF}?#!.*[/ ](ba|z|k|mk|da|a)?sh\b`)
)

// ReaderFor returns the reader for a file that its name shows to run, or nil.
func ReaderFor(file string) Reader {
	switch {
	case shellFile().MatchString(file):
		return wholeScript
	case source.IsWorkflow(file), stepsFile().MatchString(file):
		return stepScripts
	case tasksFile().MatchString(file):
		return taskScripts
	case source.HasTestedLanguage(file), strings.HasSuffix(file, ".md"): // such as dockerfile.go
		return nil
	case dockerFile().MatchString(file):
		return dockerScripts
	case makeFile().MatchString(file):
		return makeScripts
	case justFile().MatchString(file):
		return justScripts
	}
	return nil
}

// MayHaveShebang reports whether a file starts with a shell's #! line or, where the diff does not
// show that line, is named as such files are.
func MayHaveShebang(file diff.File) bool {
	for line := range file.Lines() {
		if line.Removed() {
			continue
		}
		if line.New == 1 {
			return strings.Contains(line.Text, "#!") && shebang().MatchString(line.Text)
		}
		break
	}
	return slices.Contains([]string{"", ".in", ".run", ".cgi", ".postinst", ".preinst", ".postrm", ".prerm"}, path.Ext(file.Path))
}

func wholeScript(text string) []Script { return []Script{{Text: text, Line: 1}} }

// WithShebang reads a file as shell if its first line says that it is.
func WithShebang(text string) []Script {
	if !shebang().MatchString(text) {
		return nil
	}
	return wholeScript(text)
}

// quoteWords writes a command that is given as a list of words as shell.
func quoteWords(words []string) string {
	var out strings.Builder
	for _, word := range words {
		out.WriteString("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
	}
	return out.String()
}
