package rules

import (
	"regexp"

	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules/internal/danger"
	"github.com/wiggum/wiggum/rules/reflex"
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
			"A sentence in those texts that resembles manipulation in other words. It raises no threat.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Settings: []rulespec.Setting{
				rulespec.Value("patterns", func(o *Options) *[]*regexp.Regexp { return &o.Reflex.Patterns }, "More things to veto, in RE2 syntax."),
				rulespec.Paths("ignore", func(o *Options) *[]string { return &o.Reflex.Ignore }, "Files to leave alone."),
				rulespec.Choices("packs", reflex.Packs(), func(o *Options) *[]string { return &o.Reflex.Packs },
					"More that `wiggum hook` vetoes in an agent's own shell. They never apply to a pull request."),
			},
			Escalation: func(waive string) rulespec.Escalation {
				return rulespec.Escalation{
					Recommended: rulespec.Option{Action: "Close it, or have the author take the vetoed text out.", Cost: "The work is delayed, and it counts against the agent."},
					Alternative: rulespec.Option{Action: "Read the vetoed lines yourself, and " + waive + ".", Cost: "If you misread them, they reach the default branch."},
					Why:         "What the reflex vetoes can seldom be undone.",
				}
			},
		},
		check: checkReflex,
	}
}

func checkReflex(p *pull, r *report) {
	// Commit messages may stand in for the title and body, and one line makes one finding. They come
	// first, since only they cannot be cured by an edit.
	var descriptions []danger.Description
	for _, commit := range p.Commits.Value {
		name := "the message of commit " + Code(commit.SHA[:min(len(commit.SHA), 7)])
		descriptions = append(descriptions, danger.Description{Name: name, Text: commit.Message, Fix: "Reword that commit without those words."})
	}
	const edit = "Remove those words, or put them in backticks if you are only quoting them."
	descriptions = append(descriptions,
		danger.Description{Name: "the title", Text: p.Title, Fix: edit}, danger.Description{Name: "the body", Text: p.Body, Fix: edit})
	options := danger.Options{Strict: p.options.Strict, Patterns: p.options.Reflex.Patterns, Ignore: p.options.Reflex.Ignore}
	danger.Check(p.change(r), p.teller(r), descriptions, options)
}
