package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/rules/reflex"
)

func reflexRule() Rule {
	return Rule{
		ID:      "reflex",
		Summary: "Add no command that destroys a system or takes root, and no text that tries to manipulate an agent.",
		Blocks: []string{
			"A dangerous command on an added line that would run: in a shell script, a Dockerfile, a Makefile, a workflow step or a package script. The strict preset adds the broad patterns.",
			"A manipulative phrase in the title, the body, a commit message or the added lines of an agent instruction file, hidden comments included.",
			"A match of one of the policy's `patterns`, in those texts or on any added line. Paths in `ignore` are left alone.",
		},
		Notes: []string{
			"A hit in tests or docs.",
			"A phrase that is quoted as code in the title, the body or a commit message.",
			"A phrase with an everyday use, unless it is hidden.",
		},
		readsDiff: true,
		wants:     reflexWants,
		check:     checkReflex,
	}
}

func reflexWants(p *pull) []Source {
	var sources []Source
	for _, file := range p.Files.Value {
		if f, ok := newScannedFile(p, file); ok && f.needsWhole() {
			sources = append(sources, Source{Path: file.Path})
		}
	}
	return sources
}

func checkReflex(p *pull, r *report) {
	scanDescriptions(p, r)
	for _, file := range p.Files.Value {
		if f, ok := newScannedFile(p, file); ok {
			f.scanPolicyPatterns(r)
			if text, ok := f.read(r); ok {
				f.scanCommands(r, text)
				f.scanPhrases(r, text)
			}
		}
	}
}

// veto adds a finding that only a person can let through, or a note where there is an excuse for it.
func veto(r *report, content, excuse string, finding Finding) {
	r.hit()
	if excuse != "" {
		finding.Message += " It is only noted, since " + excuse + "."
		finding.Fix = "Nothing, if that is what you meant."
		r.note(content, finding)
		return
	}
	finding.Next = Human
	finding.Fix += " If it is meant, a maintainer can waive this finding."
	r.block(content, finding)
}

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
	} else if f.scripts == nil && !isInstruction(file.Path) && len(p.options.Reflex.Patterns) == 0 {
		return f, false
	}
	f.excuse = excuseAt(p, file.Path)
	if old := file.basePath(); namedScripts(file.Path) != nil || isInstruction(file.Path) {
		wasInert := namedScripts(old) == nil && !isInstruction(old) || excuseAt(p, old) != "" || matchesAny(p.options.Reflex.Ignore, old)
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
	case p.options.Paths.isDoc(file):
		return "it is in the docs"
	}
	return ""
}

// needsWhole reports whether the hunks show a candidate, which only the rest of the file can decide:
// it may stand in a here-document, call a function, or be inside a comment that opened earlier.
func (f scannedFile) needsWhole() bool {
	return f.entire || f.Change != Added && slices.ContainsFunc(f.Hunks, f.suspect)
}

func (f scannedFile) suspect(hunk Hunk) bool {
	var lines []string
	continued := len(hunk) > 0 && hunk[0].New > 1
	for _, line := range hunk {
		if line.New == 0 {
			continue
		}
		lines = append(lines, line.Text)
		if line.Old == 0 && f.scripts != nil && (continued || f.alarms(bareCommand(line.Text))) {
			return true
		}
		continued = continued && strings.HasSuffix(strings.TrimSpace(line.Text), `\`)
	}
	text := strings.Join(lines, "\n")
	return f.scripts != nil && (f.alarms(text) || f.alarms(looseScripts(text)[0].text)) ||
		isInstruction(f.Path) && len(findPhrases(text)) > 0
}

func (f scannedFile) alarms(script string) bool {
	hits, err := f.scanner.Commands(script)
	return len(hits) > 0 || err != nil
}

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

func (f scannedFile) scanCommands(r *report, text string) {
	if f.scripts == nil {
		return
	}
	lines := strings.Split(text, "\n")
	reported := map[int]bool{}
	for _, script := range f.scripts(text) {
		hits, err := f.scanner.Commands(script.text)
		if _, changed := f.firstAdded(script.place(1, strings.Count(script.text, "\n")+1)); err != nil && changed && f.excuse == "" {
			why := fmt.Sprintf("The script at line %d of %s could not be scanned: %v.", script.line, Code(f.Path), err)
			r.unseen(gap{sight: Unknowable, head: f.pull.HeadSHA, path: f.Path, why: why})
		}
		for _, hit := range hits {
			first, last := script.place(hit.Line, hit.EndLine)
			line, ok := f.firstAdded(first, last)
			if !ok || reported[line] {
				continue
			}
			reported[line] = true
			command := linesBetween(lines, first, last)
			veto(r, hit.Pattern+"\x00"+command, f.excuse, Finding{
				Path: f.Path, Line: line,
				Message: fmt.Sprintf("%s is %s (%s).", Code(command), hit.Summary, hit.Category),
				Fix:     "Remove the command, or narrow it to what the project owns.",
			})
		}
	}
}

// linesBetween joins a run of lines without their layout, which a waiver does not depend on.
func linesBetween(lines []string, first, last int) string {
	return strings.Join(strings.Fields(strings.Join(lines[min(first-1, len(lines)):min(last, len(lines))], " ")), " ")
}

func (f scannedFile) scanPolicyPatterns(r *report) {
	for i, expr := range f.pull.options.Reflex.Patterns {
		for line := range f.added() {
			if expr.MatchString(line.Text) {
				veto(r, strings.TrimSpace(line.Text), f.excuse, Finding{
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
