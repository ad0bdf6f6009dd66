package rules

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/rulespec"
	"github.com/wiggum/wiggum/internal/read/source"
)

func parkedWork() Rule {
	return Rule{
		ID:      "parked-work",
		Summary: "Give work that you leave for later an issue.",
		Notes: []string{
			"A new TODO or FIXME comment that names no issue (`#12`, `owner/repo#12`, `ABC-12` or an issue's address).",
			"Work that the description defers, in a paragraph or list item that names no issue.",
			"Both block under `preset: strict`.",
		},
		Spec:  rulespec.Spec{Needs: rulespec.Diff | rulespec.WholeFiles},
		check: checkParkedWork,
	}
}

var (
	issueMention = pattern(`#\d+\b|\b[A-Z][A-Z0-9]+-\d+\b|/(issues?|pull|browse)/[\w-]*\d|(?i:\b(issue|gh)[ -]\d+)|(TODO|FIXME)\([a-z]+-[a-z]*\d[\w.-]*\)`)
	todoMention  = pattern(`(?i)\b(see|a|the|this|that|each|every|any|no) (TODO|FIXME)\b`)
	notAnIssue   = pattern(`\b(UTF|SHA|ISO|RFC|AES|HTTP|TLS)-\d+`)
	todoMark     = pattern(`(?:^|[^\w.'"\x60/-]|//)(?:TODO|FIXME)(?:$|[^\w.'"\x60/-])|^\W*(?i:todo|fixme) ?[:(]`)
	todoListItem = pattern(`^\s*([-*] (\[ \] )?)?\**(TODO|FIXME)\**[:(]|<!--\s*(TODO|FIXME)\b`)
)

func namesIssue(text string) bool {
	return issueMention().MatchString(notAnIssue().ReplaceAllString(text, ""))
}

func checkParkedWork(p *pull, r *report) {
	add := r.note
	if p.options.Strict {
		add = r.block
	}
	isTodo := func(file, line string) bool {
		if upper := strings.ToUpper(line); !strings.Contains(upper, "TODO") && !strings.Contains(upper, "FIXME") {
			return false
		}
		if p.paths.IsDoc(file) || source.IsInstruction(file) {
			return todoListItem().MatchString(line)
		}
		return todoMark().MatchString(todoMention().ReplaceAllString(source.CommentOn(file, line), ""))
	}
	for _, todo := range p.change(r).NewLines(isTodo) {
		r.hit()
		if text := strings.TrimSpace(todo.Text); !namesIssue(text + "\n" + todo.Continuation) {
			add(text, Finding{
				Path: todo.Path, Line: todo.New,
				Message: Code(text) + " parks work with no issue.",
				Fix:     "Do it now, or open an issue and name it there, as in `TODO(#123)`.",
			})
		}
	}
	for _, passage := range prose.Deferrals(p.prose().Plain) {
		r.hit()
		// The issue that this change closes does not track what it leaves undone.
		if !namesIssue(prose.WithoutClosings(passage)) {
			add(passage, Finding{
				Message: "The description defers work with no issue: " + Code(passage) + ".",
				Fix:     "Open an issue for it, and put its number beside that sentence.",
			})
		}
	}
}
