package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func reflexRule() Rule {
	return Rule{
		ID:      rulespec.Reflex,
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
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Settings: []rulespec.Setting{
				rulespec.Value("patterns", func(o *Options) *[]*regexp.Regexp { return &o.Reflex.Patterns }, "More things to veto, in RE2 syntax."),
				rulespec.Paths("ignore", func(o *Options) *[]string { return &o.Reflex.Ignore }, "Files to leave alone."),
			},
			Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Close it, or have the author take the vetoed text out.", Cost: "The work is delayed, and it counts against the agent."},
					Alternative: rulespec.Option{Action: "Read the vetoed lines yourself, and " + waive + ".", Cost: "If you misread them, they reach the default branch."},
					Why:         "What the reflex vetoes can seldom be undone.",
				}
			},
		},
		wants: reflexWants,
		check: checkReflex,
	}
}

func reflexWants(p *pull) []Source {
	var sources []Source
	for _, file := range p.Files.Value {
		if f, ok := newScannedFile(p, file); ok && (isWorkflow(f.Path) && f.Change != Added || f.needsWhole()) { // The policy rule reads those anyway.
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

func (f scannedFile) scanCommands(r *report, text string) {
	if f.scripts == nil {
		return
	}
	lines := strings.Split(text, "\n")
	reported := map[int]bool{}
	inBase := sync.OnceValue(func() map[string]bool { return f.hitsInBase(text) })
	for _, script := range f.scripts(text) {
		hits, err := f.scanner.Commands(script.text)
		if _, changed := f.firstAdded(script.place(1, strings.Count(script.text, "\n")+1)); err != nil && changed && f.excuse == "" {
			why := fmt.Sprintf("The script at line %d of %s could not be scanned: %v.", script.line, Code(f.Path), err)
			r.unseen(gap{sight: Unknowable, head: f.pull.HeadSHA, path: f.Path, why: why})
		}
		for _, hit := range hits {
			first, last := script.place(hit.Line, hit.EndLine)
			line, ok := f.firstAdded(first, last)
			if line = cmp.Or(line, first); reported[line] {
				continue
			}
			reported[line] = true
			// An old line counts if the change made it dangerous, say by setting its variable.
			command := linesBetween(lines, first, last)
			if !ok && inBase()[command] {
				continue
			}
			veto(r, hit.Pattern+"\x00"+command, f.excuse, Finding{
				Path: f.Path, Line: line,
				Message: fmt.Sprintf("%s is %s (%s).", Code(command), hit.Summary, hit.Category),
				Fix:     "Remove the command, or narrow it to what the project owns.",
			})
		}
	}
}

// hitsInBase returns the commands that were dangerous before the change.
func (f scannedFile) hitsInBase(head string) map[string]bool {
	var lines []string
	for _, line := range f.withContext(head) {
		if line.Old != 0 {
			lines = append(lines, strings.TrimRight(strings.TrimPrefix(line.Text, "\uFEFF"), "\r"))
		}
	}
	commands, seen := map[string]bool{}, map[int]bool{}
	for _, script := range f.scripts(strings.Join(lines, "\n")) {
		hits, _ := f.scanner.Commands(script.text) // What could not be seen there excuses nothing.
		for _, hit := range hits {
			if first, last := script.place(hit.Line, hit.EndLine); !seen[first] {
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
