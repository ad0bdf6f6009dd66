package prose

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// statement is a sentence that a description says plainly, of its own change.
type statement struct {
	text string
	// listed is whether it is in a list, and ofPart whether its place ties it to a part of the change.
	listed, ofPart bool
}

var (
	// otherSubject matches a heading over what is not this change's own work.
	otherSubject = lazy.Pattern(`(?i)\b(follow[- ]?ups?|future|to[- ]?dos?|next|later|remaining|deferred|not|out of scope|non-goals?|(?:implementation|action) plan|^\W*plan|roadmap|background|context|history` +
		`|previous\w*|before|alternatives?|prompt|issues?|request|task|release notes|changelog|commits|upstream|suggest\w*|recommend\w*|guidelines|how to|steps|problem)\b`)
	// wholeSubject matches a heading or a label over what is said of the whole change.
	wholeSubject = lazy.Pattern(`(?i)^\W*(?:(?:summary|overview|description|what|why|changes?|changed|made|notes?|nb|risks?|impact|scope|type|kind|of|and|test(?:s|ing)?|plan|verification|validation` +
		`|checklist|details|assessment|for|reviewers?|breaking|compatibility|dependencies|tl;dr|docs?|chore|fix|feat|refactor|style|ci)(?:\([^)]*\))?\W*)+$`)
	unsaid   = lazy.Pattern("`[^`]*`|~~.*?~~|\"[^\"]*\"|“[^”]*”|\\B'[^']*'\\B")
	fullStop = lazy.Pattern(`[.!?]+[)*_]*(?: |$)`)
	checkBox = lazy.Pattern(`^\[([ xX]?)\] *`)
)

// paragraphs joins the lines that were only wrapped, and leaves out code and the sections on other work.
func paragraphs(lines []Line) []statement {
	const wrappedFrom = 50
	var found []statement
	var open strings.Builder
	last := ""
	flush := func() {
		if open.Len() > 0 {
			found[len(found)-1].text = open.String()
		}
		open.Reset()
	}
	skipBelow, ofPart, leadsElsewhere, underLead := 0, false, false, false
	for _, line := range lines {
		first, _ := utf8.DecodeRuneInString(line.Text)
		if open.Len() > 0 && line.Kind == Text && line.Text != "" && (unicode.IsLower(first) || len(last) >= wrappedFrom) {
			open.WriteString(" " + line.Text)
			last = line.Text
			continue
		}
		flush()
		if lead := strings.TrimRight(last, "*_"); last != "" && line.Kind != Item || strings.HasSuffix(lead, ":") {
			isLead := strings.HasSuffix(lead, ":") || strings.HasPrefix(last, "**") && strings.HasSuffix(last, "**")
			if line.Level == 0 || isLead {
				leadsElsewhere, underLead = isLead && otherSubject().MatchString(lead), isLead && !wholeSubject().MatchString(lead)
			}
		}
		last = line.Text
		switch {
		case line.Kind == Heading && (skipBelow == 0 || line.Level <= skipBelow):
			if skipBelow, ofPart, leadsElsewhere, underLead = 0, !wholeSubject().MatchString(line.Text), false, false; ofPart && otherSubject().MatchString(line.Text) {
				skipBelow = line.Level
			}
		case skipBelow > 0, line.Text == "", line.Kind == Code, line.Kind == Row, leadsElsewhere && line.Level > 0:
		default:
			found = append(found, statement{listed: line.Level > 0, ofPart: ofPart || line.Level > 1 || underLead && line.Level > 0})
			open.WriteString(line.Text)
		}
	}
	flush()
	return found
}

// statements lists the sentences of a title and a body, less questions, quotations and unticked boxes.
func statements(title string, body Document) []statement {
	const longest = 400
	var found []statement
	for _, p := range append([]statement{{text: title}}, paragraphs(body.Lines)...) {
		if box := checkBox().FindStringSubmatch(p.text); box != nil {
			if strings.TrimSpace(box[1]) == "" {
				continue
			}
			p.text = p.text[len(box[0]):]
		}
		text := strings.NewReplacer("*", "", "’", "'").Replace(unsaid().ReplaceAllString(p.text, placeholder)) + " "
		start := 0
		for _, end := range append(fullStop().FindAllStringIndex(text, -1), []int{len(text), len(text)}) {
			p.text = strings.TrimFunc(text[start:end[0]], func(r rune) bool {
				return r == '_' || unicode.IsSpace(r) || unicode.IsMark(r) || unicode.IsSymbol(r) && string(r) != placeholder
			})
			if start = end[1]; p.text != "" && len(p.text) <= longest && !strings.Contains(text[end[0]:end[1]], "?") {
				found = append(found, p)
			}
		}
	}
	return found
}
