package rules

import (
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/rules/internal/leftovers"
)

func leftoversRule() Rule {
	return Rule{
		ID:      "leftovers",
		Summary: "Commit only what you mean to: no conflict marker, credential, breakpoint or tool's litter, and no remark in place of code.",
		Blocks: []string{
			"Conflict markers.",
			"A credential, which is never quoted and must be rotated: a private key, a secret's value in a new `.env`, or a token of " +
				"Anthropic, AWS, Azure Storage, DigitalOcean, Docker Hub, GitHub, GitLab, Google, Hugging Face, npm, OpenAI, PyPI, RubyGems, " +
				"SendGrid, Shopify, Slack or Stripe. Placeholders pass, and so does a password in `.env.example`.",
			"Code replaced by a remark that stands for it, such as `// ... existing code ...`.",
			"A symbolic link that leaves the repository.",
			"A submodule that moves, while title and body say neither its name nor \"submodule\".",
			"`node_modules/`, `__pycache__/`, `.DS_Store`, `*.orig` or `*.rej`, newly added.",
			"A debugger's breakpoint in source, unless a linter's directive or a condition about debugging shows that it is meant.",
		},
		Notes: []string{
			"Conflict markers inside a string or a page's code block, or in a test whose strings cannot be told from its code.",
			"A private key in a test or an example.",
		},
		Spec: rulespec.Spec{
			Needs: rulespec.Diff | rulespec.WholeFiles,
			Misses: []string{
				"Anything in a fixture or a vendored file, and a line that only moved.",
				"A credential in another format, in a binary file, split or encoded, or in a commit that a later one undid. " +
					"A password outside a new `.env`. Use a secret scanner as well.",
				"Code that is dropped with no remark, or with one in other words or another language than English.",
				"A link that leaves by way of another link, or by being moved. A new submodule.",
				"Debugging output, such as `console.log` or `dbg!`.",
			},
		},
		check: func(p *pull, r *report) {
			leftovers.Check(p.change(r), p.teller(r))
			if !p.InProgress {
				leftovers.Submodules(p.change(r), p.teller(r), p.Title, p.Body)
			}
		},
	}
}
