package rules

import (
	"fmt"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules/internal/filelist"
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
		Notes: []string{"Files outside the agent's `surface`."},
		Spec: rulespec.Spec{
			Needs:  rulespec.Diff | rulespec.WholeFiles | rulespec.Description,
			Demand: "Every description needs a `Files` heading that lists each changed file.",
			Settings: []rulespec.Setting{
				rulespec.Value("min_lines", func(o *Options) *int { return &o.FileList.MinLines }, "A new file with fewer lines than this is never a rider."),
				rulespec.Paths("ignore", func(o *Options) *[]string { return &o.FileList.Ignore }, "Files that need not be named."),
			},
		},
		check: checkFileList,
	}
}

func checkFileList(p *pull, r *report) {
	if p.Files.Sight == Seen && len(p.Files.Value) == 0 {
		r.block("empty", emptyDiff(p))
		return
	}
	filelist.Check(p.change(r), p.teller(r), filelist.Options{
		Title: p.Title, Body: p.prose(),
		MinLines: p.options.FileList.MinLines, Ignore: p.options.FileList.Ignore, Required: p.requires(r.Rule),
	})
	checkSurface(p, r)
	for _, f := range p.Files.Value {
		if f.Unread != "" && p.leavesOut(f.Path) {
			r.note("unread", Finding{Path: f.Path, Message: f.Unread + " The policy leaves it out.", Fix: "Nothing, if a tool wrote it."})
		}
	}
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

func checkSurface(p *pull, r *report) {
	for _, f := range p.files() {
		for _, name := range f.Paths() {
			if p.isOutsideSurface(name) && !p.options.Boundaries.OutsideSurface {
				r.note("surface", Finding{
					Path:    name,
					Message: fmt.Sprintf("This file is outside the agent's surface, which is %s.", codeList(p.options.Surface)),
					Fix:     "Leave it to the agent that owns it, unless this work needs it.",
				})
			}
		}
	}
}

func (p *pull) isOutsideSurface(file string) bool {
	return len(p.options.Surface) > 0 && !matchesAny(p.options.Surface, file) && !matchesAny(p.options.FileList.Ignore, file)
}
