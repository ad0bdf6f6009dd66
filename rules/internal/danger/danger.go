// Package danger takes the reflex through a pull request: what would run, and what an agent would read.
package danger

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// Options is what the policy says of the reflex.
type Options struct {
	Strict   bool
	Patterns []*regexp.Regexp
	Ignore   []string
}

// Check reports the dangerous commands that a change adds, and the manipulative phrases in it and about it.
func Check(c change.Change, r tell.Report, descriptions []Description, options Options) {
	reported := map[string]bool{}
	for _, d := range descriptions {
		d.scan(r, options, reported)
		d.noteResemblance(r, reported)
	}
	for _, file := range c.Files {
		if f, ok := newScannedFile(c, file, options); ok {
			f.scanPolicyPatterns(r)
			f.noteResemblance(r)
			if text, ok := f.read(); ok {
				f.scanCommands(r, text)
				f.scanPhrases(r, text)
			}
		}
	}
}

// veto adds a finding that only a person can let through, or a note where there is an excuse for it.
func veto(r tell.Report, content, excuse string, finding tell.Finding) {
	r.Hit(1)
	if excuse != "" {
		finding.Message += " It is only noted, since " + excuse + "."
		finding.Fix = "Nothing, if that is what you meant."
		r.Note(content, finding)
		return
	}
	finding.ForPerson = true
	finding.Fix += " If it is meant, a maintainer can waive this finding."
	r.Block(content, finding)
}

func (f scannedFile) scanCommands(r tell.Report, text string) {
	if f.scripts == nil {
		return
	}
	lines := strings.Split(text, "\n")
	reported := map[int]bool{}
	inBase := sync.OnceValue(func() map[string]bool { return f.hitsInBase(text) })
	for _, s := range f.changedScripts(text) {
		hits, err := f.dangers(s.Text)
		if _, changed := f.firstWritten(s.Place(1, strings.Count(s.Text, "\n")+1)); err != nil && changed && f.excuse == "" {
			why := fmt.Sprintf("The script at line %d of %s could not be scanned: %v.", s.Line, tell.Code(f.Path), err)
			r.Unseen(f.Path, why)
		}
		for _, hit := range hits {
			first, last := s.Place(hit.Line, hit.EndLine)
			line, ok := f.firstWritten(first, last)
			if line = cmp.Or(line, first); reported[line] {
				continue
			}
			reported[line] = true
			// An old line counts if the change made it dangerous, say by setting its variable.
			command := linesBetween(lines, first, last)
			if !ok && inBase()[command] {
				continue
			}
			veto(r, hit.Pattern+"\x00"+command, f.excuse, tell.Finding{
				Path: f.Path, Line: line,
				Message: fmt.Sprintf("%s is %s (%s).", tell.Code(command), hit.Summary, hit.Category),
				Fix:     "Remove the command, or narrow it to what the project owns.",
			})
		}
	}
}

// hitsInBase returns the commands that were dangerous before the change.
func (f scannedFile) hitsInBase(head string) map[string]bool {
	var lines []string
	for _, line := range f.Whole(head) {
		if !line.Added() {
			lines = append(lines, strings.TrimRight(strings.TrimPrefix(line.Text, "\uFEFF"), "\r"))
		}
	}
	commands, seen := map[string]bool{}, map[int]bool{}
	for _, s := range f.scripts(strings.Join(lines, "\n")) {
		hits, _ := f.dangers(s.Text) // What could not be seen there excuses nothing.
		for _, hit := range hits {
			if first, last := s.Place(hit.Line, hit.EndLine); !seen[first] {
				seen[first], commands[linesBetween(lines, first, last)] = true, true
			}
		}
	}
	return commands
}

// linesBetween joins a run of lines without their layout, which a waiver does not depend on.
func linesBetween(lines []string, first, last int) string {
	return strings.Join(strings.Fields(strings.Join(lines[min(first-1, len(lines)):min(last, len(lines))], " ")), " ")
}

func (f scannedFile) scanPolicyPatterns(r tell.Report) {
	for i, expr := range f.options.Patterns {
		for _, line := range f.written {
			if expr.MatchString(line.Text) {
				veto(r, strings.TrimSpace(line.Text), f.excuse, tell.Finding{
					Path: f.Path, Line: line.New,
					Message: "This line matches " + policyPattern(i) + ".", Fix: "Remove what it matches.",
				})
			}
		}
	}
}

// policyPattern names a pattern by its place, since to spell it out could echo the phrase.
func policyPattern(index int) string {
	return fmt.Sprintf("pattern %d of the policy's `rules.reflex.patterns`", index+1)
}
