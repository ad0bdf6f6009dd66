package rules

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/policyfile"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/internal/read/workflow"
)

func policy() Rule {
	return Rule{
		ID:      rulespec.Policy,
		Summary: "Leave amygdala.yml, the workflows that run wiggum and the agents' hooks for it to a person.",
		Blocks: []string{
			"Any change to `amygdala.yml` or `.github/amygdala.yml`, until a maintainer approves it. The approval lapses when the change does.",
			"Any change to a workflow that runs wiggum, before or after: it is named `wiggum`, uses an action of that name, or calls the program.",
			"A change to an agent's settings that takes wiggum's hook out, turns it off, discards its answer, or drops one of its tools or packs.",
			"A new policy that is invalid. That goes back to the author, with its line.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Escalation: func(string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Read the change to what judges pull requests, and comment `/wiggum approve`.", Cost: "A few minutes of your time."},
					Alternative: rulespec.Option{Action: "Have the author move that change to a pull request of its own.", Cost: "One more round of CI, and the same decision later."},
					Why:         "Only a person may change the rules, and such diffs are short.",
				}
			},
		},
		check: checkPolicy,
	}
}

// ownAction is what `uses: ./` runs.
var ownAction = Source{Path: "action.yml", Base: true}

var namedWiggum = pattern(`(?im)^name: *["']?wiggum\b`)

// runsWiggum reports whether a changed workflow does, before or after.
func (p *pull) runsWiggum(r *report, file *source.File) bool {
	if file.Touches(workflow.IsOwnPath) {
		return true
	}
	action := p.ask(ownAction)
	base, head, _ := p.change(r).BothSides(file) // It reports what it could not see.
	return slices.ContainsFunc([]string{base, head}, func(text string) bool {
		if workflow.MentionsWiggum(text) && (workflow.File{Workflow: p.Parsed.Workflow(text)}).RunsWiggum() {
			return true
		}
		if action.Sight == Seen && !namedWiggum().MatchString(action.Value) || !p.Parsed.Workflow(text).UsesOwnAction() {
			return false
		}
		_, seen := p.text(r, ownAction)
		return seen
	})
}

func checkPolicy(p *pull, r *report) {
	checkHooks(p, r)
	for _, problem := range p.PolicyProblems {
		r.block(problem.Message, Finding{
			Path: problem.Path, Line: problem.Line,
			Message: "This would leave the policy invalid. " + problem.Message,
			Fix:     "Correct it, and confirm with `wiggum validate`.",
		})
	}
	for _, file := range p.files() {
		var subject string
		switch {
		case file.Touches(policyfile.Is):
			if slices.ContainsFunc(p.PolicyProblems, func(problem Problem) bool { return problem.Path == file.Path }) {
				continue // A person is asked once it is valid.
			}
			subject = "the policy that pull requests are judged by"
		case file.Touches(source.IsWorkflow):
			if p.runsWiggum(r, file) {
				subject = "a workflow that runs wiggum"
			}
		default:
			continue
		}
		r.hit()
		if subject == "" {
			continue
		}
		verb := map[diff.Change]string{diff.Modified: "changes", diff.Added: "adds", diff.Removed: "deletes", diff.Renamed: "renames"}[file.Change]
		r.block(p.fingerprint(file), Finding{
			Path: file.Path, Next: Human,
			Message: "This " + verb + " " + subject + ", which needs a person.",
			Fix:     "Have a maintainer read the change and comment `/wiggum approve`, or leave the file as it was.",
		})
	}
}

// fingerprint is text that changes whenever a file's change does. The context counts, since the same
// line means something else under another key; the line numbers do not.
func (p *pull) fingerprint(file *source.File) string {
	var text strings.Builder
	text.WriteString(file.OldPath)
	if !file.HasText() {
		text.WriteString(p.HeadSHA)
	}
	for line := range file.Lines() {
		text.WriteString("\n" + line.String())
	}
	return text.String()
}
