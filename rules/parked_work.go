package rules

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/rulespec"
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
		Spec:  rulespec.Spec{Needs: rulespec.Diff},
		check: checkParkedWork,
	}
}

var (
	issueMention = pattern(`#\d+\b|\b[A-Z][A-Z0-9]+-\d+\b|/(issues?|pull|browse)/[\w-]*\d|(?i:\b(issue|gh)[ -]\d+)|(TODO|FIXME)\([a-z]+-[a-z]*\d[\w.-]*\)`)
	todoMention  = pattern(`(?i)\b(see|a|the|this|that|each|every|any|no) (TODO|FIXME)\b`)
	notAnIssue   = pattern(`\b(UTF|SHA|ISO|RFC|AES|HTTP|TLS)-\d+`)
	todoMark     = pattern(`(?:^|[^\w.'"\x60/-]|//)(?:TODO|FIXME)(?:$|[^\w.'"\x60/-])|^\W*(?i:todo|fixme) ?[:(]`)
	todoListItem = pattern(`^\s*([-*] (\[ \] )?)?\**(TODO|FIXME)\**[:(]|<!--\s*(TODO|FIXME)\b`)
	deferral     = pattern(`(?i)\b(?:(?:left|leave|leaves|leaving|saved?|deferred|defer|postponed?)\b[^.]{0,60}\b(?:for|to|as|until) (?:an? |the )?(?:follow[- ]?up|later|future|separate|another|next)\b` +
		`|(?:will|'ll|to be|can be|should be|plan to)\b[^.]{0,80}\b(?:follow[- ]?up|(?:later|future|separate|subsequent|another|next) (?:pr|pull request|change|patch)|(?:done|fixed|handled|added|addressed|fix|handle|add|address)\b[^.]{0,30}\b(?:later|separately))` +
		`|(?:is|are) (?:deferred|postponed)(?:[.,;]|$| for now)|future work|not (?:yet implemented|implemented yet)|follow[- ]?up (?:is |work is )?(?:needed|required))|^\W*(?:todo|follow[- ]?ups?|deferred):\s*\S`)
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
		return todoMark().MatchString(todoMention().ReplaceAllString(commentOn(file, line), ""))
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
	for _, passage := range deferrals(p.prose().plain) {
		r.hit()
		// The issue that this change closes does not track what it leaves undone.
		if !namesIssue(closingPhrase().ReplaceAllString(passage, "")) {
			add(passage, Finding{
				Message: "The description defers work with no issue: " + Code(passage) + ".",
				Fix:     "Open an issue for it, and put its number beside that sentence.",
			})
		}
	}
}

var (
	passageBreak = pattern(`\n\n+|\n([-#|] )`)
	laterHeading = pattern(`(?i)^\W*(follow[- ]?ups?( work| tasks)?|future work|remaining work|deferred( work)?|left for later|to[- ]?dos?)\W*$`)
	nothingLeft  = pattern(`(?i)^\W*(none|n/a|nothing)\b`)
)

// deferrals returns the paragraphs and list items that put work off, in their words or by their heading.
func deferrals(plain string) []string {
	var found []string
	listed := false
	for passage := range strings.SplitSeq(passageBreak().ReplaceAllString(plain, "\x00$1"), "\x00") {
		passage = strings.Join(strings.Fields(passage), " ")
		item, isItem := strings.CutPrefix(passage, "- ")
		switch {
		case passage == "":
		case laterHeading().MatchString(passage):
			listed = true
		case listed && isItem:
			if !nothingLeft().MatchString(item) && !strings.HasPrefix(strings.ToLower(item), "[x]") {
				found = append(found, item)
			}
		default:
			listed = false
			if deferral().MatchString(item) && !noDeferral().MatchString(item) {
				found = append(found, item)
			}
		}
	}
	return found
}
