package rules

import (
	"strings"
)

func parkedWork() Rule {
	return Rule{
		ID:      "parked-work",
		Summary: "Give work that you leave for later an issue.",
		Notes: []string{
			"A new TODO or FIXME comment that names no issue (`#12`, `owner/repo#12`, `ABC-12` or an issue's address).",
			"Work that the description defers, in a sentence or list item that names no issue.",
			"Both block under `preset: strict`.",
		},
		readsDiff: true,
		check:     checkParkedWork,
	}
}

var (
	issueMention = pattern(`#\d+\b|\b[A-Z][A-Z0-9]+-\d+\b|/(issues?|pull|browse)/[\w-]*\d|(?i:\b(issue|gh)[ -]\d+)`)
	notAnIssue   = pattern(`\b(UTF|SHA|ISO|RFC|AES|HTTP|TLS)-\d+`)
	todoMark     = pattern(`(?:^|[^\w.'"\x60/-]|//)(?:TODO|FIXME)(?:$|[^\w.'"\x60/-])|^\W*(?i:todo|fixme) ?[:(]`)
	todoListItem = pattern(`^\s*([-*] (\[ \] )?)?\**(TODO|FIXME)\**[:(]|<!--\s*(TODO|FIXME)\b`)
	deferral     = pattern(`(?i)\b(?:(?:left|leave|leaves|leaving|saved?|deferred|defer|postponed?)\b[^.]{0,60}\b(?:for|to|as|until) (?:an? |the )?(?:follow[- ]?up|later|future|separate|another|next)\b` +
		`|(?:will|'ll|to be|can be|should be|plan to)\b[^.]{0,80}\b(?:follow[- ]?up|(?:later|future|separate|subsequent|another|next) (?:pr|pull request|change|patch)|(?:done|fixed|handled|added|addressed|fix|handle|add|address)\b[^.]{0,30}\b(?:later|separately))` +
		`|(?:is|are) (?:deferred|postponed)\b|future work|not (?:yet implemented|implemented yet)|follow[- ]?up (?:is |work is )?(?:needed|required))|^\W*(?:todo|follow[- ]?ups?|deferred):\s*\S`)
	noDeferral = pattern(`(?i)\b(?:no|nothing|none|without)\b[^.,;]{0,30}\b(?:follow[- ]?up|left|deferred|future work)|:\s*(?:none|n/a|nothing)\b`)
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
		if p.options.Paths.isDoc(file) || isInstruction(file) {
			return todoListItem().MatchString(line)
		}
		return todoMark().MatchString(commentOn(file, line))
	}
	for _, todo := range newLines(p, isTodo) {
		r.hit()
		if text := strings.TrimSpace(todo.Text); !namesIssue(text + "\n" + todo.continuation) {
			add(text, Finding{
				Path: todo.path, Line: todo.New,
				Message: Code(text) + " parks work with no issue.",
				Fix:     "Do it now, or open an issue and name it there, as in `TODO(#123)`.",
			})
		}
	}
	for line := range strings.Lines(p.prose().plain) {
		if line = strings.TrimSpace(line); !deferral().MatchString(line) || noDeferral().MatchString(line) {
			continue
		}
		r.hit()
		if !namesIssue(line) {
			add(line, Finding{
				Message: "The description defers work with no issue: " + Code(line) + ".",
				Fix:     "Open an issue for it, and put its number on that line.",
			})
		}
	}
}
