package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/rulespec"
)

func linkedIssue() Rule {
	return Rule{
		ID:      "linked-issue",
		Summary: "Write `Fixes #N` only for a real issue that this change resolves, and never put a closing keyword after \"not\".",
		Blocks: []string{
			"A closing reference in the body to an issue that does not exist, or to a pull request.",
			"A negated one (\"does not fix #4\") in the body or a commit message, since GitHub closes the issue anyway.",
			"With `require`, a body with no closing reference, unless an issue is linked in the sidebar.",
		},
		Notes: []string{
			"An issue that is closed already.",
			"An issue in another repository that cannot be read.",
			"Shorthand that GitHub ignores, such as `Closes app#6`.",
			"A base that is not the default branch, where merging closes nothing.",
		},
		Spec: rulespec.Spec{
			Needs:  rulespec.Diff | rulespec.Description,
			Demand: "Every description needs a closing reference such as `Closes #12`.",
		},
		check: checkLinkedIssue,
	}
}

func checkLinkedIssue(p *pull, r *report) {
	found := prose.Closings(p.prose().Plain)
	checkNegations(p, r, found)
	for _, c := range found {
		r.hit()
		if c.Shorthand() {
			r.note(c.String(), Finding{
				Message: fmt.Sprintf("GitHub ignores %s, since the repository has no owner.", Code(c.Text)),
				Fix:     fmt.Sprintf("Write `#%d` for this repository, or %s for another.", c.Number, Code("OWNER/"+c.String())),
			})
		}
	}
	references := prose.Affirmed(found)
	if len(references)+len(p.Sidebar) == 0 {
		if p.requires(r.Rule) {
			r.block("missing", Finding{
				Message: "The description closes no issue.",
				Fix:     "Add a line such as `Fixes #12` to the description, outside comments, quotes and code.",
			})
		}
		return
	}
	if p.Base != p.DefaultBranch && p.DefaultBranch != "" {
		r.note("base "+p.Base, Finding{
			Message: fmt.Sprintf("Merging into %s closes no issue, since the default branch is %s.", Code(p.Base), Code(p.DefaultBranch)),
			Fix:     "Nothing, if that base is meant: the issue stays open until the fix reaches the default branch.",
		})
	}
	if p.Issues == nil {
		return
	}
	for _, reference := range references {
		checkIssue(p, r, reference)
	}
	for _, linked := range p.Sidebar {
		// GitHub links only real issues, so all that can be amiss is that one is closed.
		if reference := prose.Reference(linked); !slices.Contains(references, reference) && p.Issues[linked].Value.Closed {
			checkIssue(p, r, reference)
		}
	}
}

// checkNegations reports each issue once. GitHub does not render commit messages, so all of their text counts.
func checkNegations(p *pull, r *report, inBody []prose.Closing) {
	reported := map[prose.Reference]bool{}
	look := func(found []prose.Closing, place, how string) {
		for _, c := range found {
			if !c.Negated || c.Shorthand() || reported[c.Reference] {
				continue
			}
			reported[c.Reference] = true
			r.block("negated "+c.String(), Finding{
				Message: fmt.Sprintf("%s denies %s, but GitHub ignores the denial and closes the issue.", place, Code(c.Text)),
				Fix:     fmt.Sprintf("%s with no closing keyword before the number, as in %s.", how, Code("Part of "+c.String())),
			})
		}
	}
	for _, commit := range p.Commits.Value {
		found := prose.Closings(strings.ReplaceAll(commit.Message, "\r\n", "\n"))
		look(found, "The message of commit "+Code(commit.SHA[:min(len(commit.SHA), 7)]), "Reword that commit")
	}
	look(inBody, "The description", "Reword it")
}

func checkIssue(p *pull, r *report, reference prose.Reference) {
	fact, name := p.Issues[Reference(reference)], Code(reference.String())
	elsewhere := reference.Repo != "" && !strings.EqualFold(reference.Repo, p.Repo)
	switch issue := fact.Value; {
	case elsewhere && fact.Sight != Unknown && !issue.Exists:
		r.note("unread "+name, Finding{
			Message: name + " is in another repository and could not be read, so it may stay open.",
			Fix:     "Check the reference, and close that issue by hand after the merge.",
		})
	case fact.Sight != Seen:
		r.unseen(gap{sight: fact.Sight, head: p.HeadSHA, why: cmp.Or(fact.Why, name+" could not be read.")})
	case !issue.Exists:
		r.block("absent "+name, Finding{
			Message: "The description closes " + name + ", which does not exist.",
			Fix:     "Correct the number, or remove the reference.",
		})
	case issue.IsPull:
		r.block("pull "+name, Finding{
			Message: "The description closes " + name + ", which is a pull request and not an issue.",
			Fix:     "Give the issue's number, or drop the keyword, as in " + Code("Follows "+reference.String()) + ".",
		})
	case issue.Closed:
		r.note("closed "+name, Finding{
			Message: name + " is closed already.",
			Fix:     "Check that it is the right issue, and that this work is not done twice.",
		})
	}
}

// ClosingReferences lists the issues that a body's prose says it closes, each once. An issue that the
// body also says it does not close is left out.
func ClosingReferences(body string) []Reference {
	var references []Reference
	for _, reference := range prose.Affirmed(prose.Closings(Prose(body))) {
		references = append(references, Reference(reference))
	}
	return references
}
