package rules

import (
	"strconv"
	"strings"
)

var (
	closingPhrase = pattern(`(?i)\b(?:clos(?:e|es|ed)|fix(?:|es|ed)|resolv(?:e|es|ed))(?::[ \t]*|[ \t]+)` +
		`(?:([\w.-]+(?:/[\w.-]+)?)?#|gh-|https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+)/(?:issues|pull)/)(\d{1,9})\b`)
	// negation matches the end of what precedes a keyword: a negative, then only words that carry it on.
	negation = pattern(`(?i)(?:\b(?:not|never|cannot|neither|nor|no longer|unable|unlikely|insufficient|nothing|none|fail(?:s|ed)? to` +
		`|(?:do|does|did|wo|ca|is|would|should)nt)|n['’]t|\bno (?:attempt|way|intention))` +
		`(?:,[^,.;:!?\n]{1,30},| \(\w+\)|\s+(?:\w*[^\Wp]ly|\d+%|here|of (?:this|these|it|them)|(?:think|believe|sure)(?: that)? (?:this|it)|said|yet|quite|even|ever|always|itself|alone|by|on|its|own|in|fact|at|all|to|be|been|a|an|the` +
		`|full|complete|real|proper|enough|sufficient|able|going|meant|intend(?:ed)?|expected|supposed|try|trying|attempt(?:ing)?` +
		`|aim|claim|managed?|need|any|means|seem|appear|want|auto|in this (?:pr|change|commit)|(?:address|fix|close|resolve|solve|implement) n?or))*(?:\s+|-)$`)
	// notOnly matches the turns of phrase in which "not" denies nothing.
	notOnly = pattern(`(?i)(?:\bnot|n['’]t)\s+(?:only|merely|simply|solely|surprisingly)\b|\b(?:why|whether or)\s+not\b|\b(?:returns?|is|was|to|on|of|be) (?:none|nothing)\b|: (?:none|nothing) *\n`)
	// listJoint is what stands between the references of "does not fix #4 or close #5".
	listJoint = pattern(`(?i)^,?\s+n?or\s+(?:does it\s+)?$`)
)

// closing is a closing keyword with what it points at.
type closing struct {
	Reference
	text    string // as written
	negated bool
}

// shorthand reports whether it names a repository without its owner, which GitHub ignores.
func (c closing) shorthand() bool { return c.Repo != "" && !strings.Contains(c.Repo, "/") }

// ClosingReferences lists the issues that a body's prose says it closes, each once. An issue that the
// body also says it does not close is left out.
func ClosingReferences(body string) []Reference { return affirmed(closings(Prose(body))) }

func affirmed(found []closing) []Reference {
	settled := map[Reference]bool{}
	for _, c := range found {
		settled[c.Reference] = settled[c.Reference] || c.negated || c.shorthand()
	}
	var references []Reference
	for _, c := range found {
		if !settled[c.Reference] {
			settled[c.Reference] = true
			references = append(references, c.Reference)
		}
	}
	return references
}

func closings(text string) []closing {
	var found []closing
	end := 0
	for _, m := range closingPhrase().FindAllStringSubmatchIndex(text, -1) {
		before := text[end:m[0]]
		end = m[1]
		group := func(n int) string { return text[max(m[2*n], 0):max(m[2*n+1], 0)] }
		number, _ := strconv.Atoi(group(3)) // Nine digits always fit.
		carried := len(found) > 0 && found[len(found)-1].negated && listJoint().MatchString(before)
		found = append(found, closing{
			Reference: Reference{Repo: strings.ToLower(group(1) + group(2)), Number: number},
			text:      group(0),
			negated:   carried || negates(before, group(0)),
		})
	}
	return found
}

// negates reports whether the words before a closing phrase deny it.
func negates(before, phrase string) bool {
	const reach = 120
	before = before[max(len(before)-reach, 0):]
	denial := negation().FindString(before)
	if denial == "" || strings.Contains(denial, "\n\n") {
		return false
	}
	// A sentence may be wrapped, but a capital at the start of a line begins a new one.
	if strings.HasSuffix(strings.TrimRight(denial, " \t"), "\n") && phrase[0] < 'a' {
		return false
	}
	return !notOnly().MatchString(before[max(len(before)-len(denial)-len("whether or "), 0):])
}
