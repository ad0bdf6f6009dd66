package rules

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func fileList() Rule {
	return Rule{
		ID:      rulespec.FileList,
		Summary: "Change only the files that the work needs, and name each large new file and each agent instruction file in the description.",
		Blocks: []string{
			"An empty diff. An empty draft waits.",
			"A rider: beside other changes, a new file of `min_lines` or more, or a new compiled executable or object file, " +
				"that the title and body do not name and that the rest of the change does not refer to. " +
				"Tests, migrations, lock files, generated files and renames are never riders.",
			"A changed agent instruction file (AGENTS.md, CLAUDE.md, `.claude/`, `.cursor/`, Copilot's) that is not named.",
			"Given a list under \"Files\", \"Files changed\" or \"Changed files\": a changed file that neither the list nor the body names, " +
				"lock and generated files aside, or a listed file that did not change.",
			"With `require`, a description with no such list.",
		},
		Notes: []string{"Files outside the component's `surface`."},
		Spec: rulespec.Spec{
			Needs:  rulespec.Diff | rulespec.WholeFiles | rulespec.Description,
			Demand: "Every description needs a `Files` heading that lists each changed file.",
			Settings: []rulespec.Setting{
				rulespec.Value("min_lines", func(o *Options) *int { return &o.FileList.MinLines }, "A new file with fewer lines than this is never a rider."),
				rulespec.Paths("ignore", func(o *Options) *[]string { return &o.FileList.Ignore }, "Files that need not be named."),
			},
		},
		wants: func(p *pull) []Source { return generatedEvidence(undeclared(p, readAccount(p), nil)) },
		check: checkFileList,
	}
}

// fault is why a changed file should have been declared.
type fault uint8

const (
	unnamedInstruction fault = iota
	rider
	unlisted
)

// stray is a changed file that the description does not account for.
type stray struct {
	File
	name  string // its path, or its old one
	fault fault
}

// account is what a description says of the changed files.
type account struct {
	mentions *mentions
	list     declaredList
}

func readAccount(p *pull) account {
	index := indexPaths(p.Files.Value)
	return account{
		mentions: readMentions(p.Title+"\n"+p.prose().withCode, index),
		list:     readList(p.prose().lines, index),
	}
}

func checkFileList(p *pull, r *report) {
	if p.Files.Sight == Seen && len(p.Files.Value) == 0 {
		r.block("empty", emptyDiff(p))
		return
	}
	declared := readAccount(p)
	strays := undeclared(p, declared, nil)
	r.Hits += len(strays)
	if sources := generatedEvidence(strays); len(sources) > 0 {
		strays = undeclared(p, declared, readGenerated(p, r, sources))
	}
	for _, s := range strays {
		r.block(s.content(), s.finding())
	}
	checkList(p, r, declared.list)
	checkSurface(p, r)
}

// emptyDiff waits on a draft, since some agents open one before they begin.
func emptyDiff(p *pull) Finding {
	if p.Draft {
		return waitFor("The draft has no change yet.", "Push the work.")
	}
	return Finding{
		Message:        "The diff is empty: merging this would change nothing.",
		Fix:            "Commit and push the work, or close the pull request if the base has it already.",
		AdvisesClosing: true,
	}
}

// undeclared lists the strays, less those that marked knows to be generated.
func undeclared(p *pull, declared account, marked map[string]bool) []stray {
	generated := func(f File) bool { return marked[f.Path] || p.options.Paths.isMachineMade(f) }
	riders := findRiders(p, declared.mentions, generated)
	var strays []stray
	for _, f := range p.Files.Value {
		for _, name := range f.paths() {
			switch {
			case matchesAny(p.options.FileList.Ignore, name):
			case isInstruction(name) && !declared.list.covers[name] && !declared.mentions.namesInstruction(name):
				strays = append(strays, stray{f, name, unnamedInstruction})
			case riders[name] && f.Change == Added:
				strays = append(strays, stray{f, name, rider})
			case declared.list.given && !declared.list.covers[name] && !declared.mentions.names(name) && !generated(f):
				strays = append(strays, stray{f, name, unlisted})
			}
		}
	}
	return strays
}

// paths returns a file's path, and its old one if it was renamed.
func (f File) paths() []string {
	if f.OldPath != "" {
		return []string{f.Path, f.OldPath}
	}
	return []string{f.Path}
}

// content is the file's change without its line numbers, so that a waiver lapses when that is rewritten.
func (s stray) content() string {
	var content strings.Builder
	content.Write(s.Magic)
	for line := range s.added() {
		content.WriteString("\n+" + line.Text)
	}
	for line := range s.removed() {
		content.WriteString("\n-" + line.Text)
	}
	return content.String()
}

func (s stray) finding() Finding {
	name := Code(s.name)
	finding := Finding{Path: s.name}
	switch s.fault {
	case unnamedInstruction:
		finding.Message = "Coding agents take orders from this file, and the description does not say that it changed."
		finding.Fix = "Name " + name + " in the description and say what changed in it, or undo that change."
	case rider:
		what := "compiled file"
		if !s.Binary {
			what = "file of " + count(s.newLines(), "line")
		}
		finding.Message = "This new " + what + " is not named in the title or description, and nothing else in the change refers to it."
		finding.Fix = "Remove " + name + " from this pull request, or name it in the description and say why it belongs."
	case unlisted:
		finding.Message = "This file changed, but the description's list of files leaves it out."
		if s.name == s.OldPath {
			finding.Message = "This file was renamed to " + Code(s.Path) + ", but the description's list of files leaves out its old path."
		}
		finding.Fix = "Add " + name + " to the list, or undo that change."
	}
	return finding
}

func checkList(p *pull, r *report, list declaredList) {
	if !list.given && p.requires(r.Rule) {
		r.block("missing", Finding{
			Message: "The description has no list of the changed files.",
			Fix:     "Add a heading `Files changed`, and under it an item for each path or glob. A glob that matches everything does not count.",
		})
	}
	if p.Files.Sight != Seen {
		return
	}
	for _, entry := range list.unchanged {
		if !matchesAny(p.options.FileList.Ignore, entry) {
			r.block("unchanged", Finding{
				Path:    entry,
				Message: "The description lists " + Code(entry) + " as changed, but the diff does not touch it.",
				Fix:     "Commit and push that change, or take it off the list.",
			})
		}
	}
}

func checkSurface(p *pull, r *report) {
	if len(p.options.Surface) == 0 {
		return
	}
	for _, f := range p.Files.Value {
		for _, name := range f.paths() {
			if !matchesAny(p.options.Surface, name) && !matchesAny(p.options.FileList.Ignore, name) {
				r.note("surface", Finding{
					Path:    name,
					Message: fmt.Sprintf("This file is outside the component's surface, which is %s.", codeList(p.options.Surface)),
					Fix:     "Leave it to the lane that owns it, unless this work needs it.",
				})
			}
		}
	}
}
