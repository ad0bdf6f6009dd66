package prose

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	closingPhrase = lazy.Pattern(`(?i)\b(?:clos(?:e|es|ed)|fix(?:|es|ed)|resolv(?:e|es|ed))(?::[ \t]*|[ \t]+)` +
		`(?:([\w.-]+(?:/[\w.-]+)?)?#|gh-|https?://(?:www\.)?github\.com/([\w.-]+/[\w.-]+)/(?:issues|pull)/)(\d{1,9})\b`)
	// negation matches the end of what precedes a keyword: a negative, then only words that carry it on.
	negation = lazy.Pattern(`(?i)(?:\b(?:not|never|cannot|neither|nor|no longer|unable|unlikely|insufficient|nothing|none|fail(?:s|ed)? to` +
		`|(?:do|does|did|wo|ca|is|would|should)nt)|n['’]t|\bno (?:attempt|way|intention))` +
		`(?:,[^,.;:!?\n]{1,30},| \(\w+\)|\s+(?:\w*[^\Wp]ly|\d+%|here|of (?:this|these|it|them)|(?:think|believe|sure)(?: that)? (?:this|it)|said|yet|quite|even|ever|always|itself|alone|by|on|its|own|in|fact|at|all|to|be|been|a|an|the` +
		`|full|complete|real|proper|enough|sufficient|able|going|meant|intend(?:ed)?|expected|supposed|try|trying|attempt(?:ing)?` +
		`|aim|claim|managed?|need|any|means|seem|appear|want|auto|in this (?:pr|change|commit)|(?:address|fix|close|resolve|solve|implement) n?or))*(?:\s+|-)$`)
	// notOnly matches the turns of phrase in which "not" denies nothing.
	notOnly = lazy.Pattern(`(?i)(?:\bnot|n['’]t)\s+(?:only|merely|simply|solely|surprisingly)\b|\b(?:why|whether or)\s+not\b|\b(?:returns?|is|was|to|on|of|be) (?:none|nothing)\b|: (?:none|nothing) *\n`)
	// listJoint is what stands between the references of "does not fix #4 or close #5".
	listJoint = lazy.Pattern(`(?i)^,?\s+n?or\s+(?:does it\s+)?$`)
)

// Reference points at an issue. A rules.Reference converts to it.
type Reference struct {
	Repo   string
	Number int
}

func (r Reference) String() string { return fmt.Sprintf("%s#%d", r.Repo, r.Number) }

// Closing is a closing keyword with what it points at.
type Closing struct {
	Reference
	Text    string // as written
	Negated bool
}

// Shorthand reports whether it names a repository without its owner, which GitHub ignores.
func (c Closing) Shorthand() bool { return c.Repo != "" && !strings.Contains(c.Repo, "/") }

// Affirmed lists the issues that a text closes, each once, less those that it also says it does not close.
func Affirmed(found []Closing) []Reference {
	settled := map[Reference]bool{}
	for _, c := range found {
		settled[c.Reference] = settled[c.Reference] || c.Negated || c.Shorthand()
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

// Closings finds the closing keywords in plain text.
func Closings(text string) []Closing {
	var found []Closing
	end := 0
	for _, m := range closingPhrase().FindAllStringSubmatchIndex(text, -1) {
		before := text[end:m[0]]
		end = m[1]
		group := func(n int) string { return text[max(m[2*n], 0):max(m[2*n+1], 0)] }
		number, _ := strconv.Atoi(group(3)) // Nine digits always fit.
		carried := len(found) > 0 && found[len(found)-1].Negated && listJoint().MatchString(before)
		found = append(found, Closing{
			Reference: Reference{Repo: strings.ToLower(group(1) + group(2)), Number: number},
			Text:      group(0),
			Negated:   carried || negates(before, group(0)),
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

// WithoutClosings returns a text less its closing keywords and their references.
func WithoutClosings(text string) string { return closingPhrase().ReplaceAllString(text, "") }
