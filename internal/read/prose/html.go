package prose

import (
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// placeholder stands for something that is shown and is no prose.
const placeholder = "\uFFFC"

// SummaryRank ranks the summary of a folded section below every heading.
const SummaryRank = 7

var (
	// A comment or tag that is never closed swallows the rest, as it does in a browser.
	htmlMarkup = lazy.Pattern(`(?s)<!--(?:-?>|.*?(?:--!?>|\z))|<[!?][^>]*>?|<(/?)([a-zA-Z][^\s/>]*)(?:=\s*"[^"]*"?|=\s*'[^']*'?|[^>])*>?`)
	linkTarget = lazy.Pattern(`(?i)\shref\s*=\s*["']?([^"'\s>]+)`)
	issueLabel = lazy.Pattern(`^ ?#\d+$`)
)

// htmlReader lays HTML out as lines of text.
type htmlReader struct {
	keepCode bool
	lines    []Line

	current Line // the line being written, less its text
	text    []byte
	spaced  bool // white space is due before the next word

	quotes, spans, blocks, lists int // how many of each are open
	link                         string
	linkStart                    int
}

func readHTML(source string, keepCode bool) []Line {
	r := &htmlReader{keepCode: keepCode}
	end := 0
	for _, m := range htmlMarkup().FindAllStringSubmatchIndex(source, -1) {
		r.content(source[end:m[0]])
		end = m[1]
		if m[4] >= 0 {
			r.tag(strings.ToLower(source[m[4]:m[5]]), m[2] == m[3], source[m[0]:m[1]])
		}
	}
	r.content(source[end:])
	r.endLine()
	if n := len(r.lines); n > 0 && r.lines[n-1].Text == "" {
		return r.lines[:n-1]
	}
	return r.lines
}

func (r *htmlReader) content(escaped string) {
	switch {
	case r.quotes > 0, r.spans+r.blocks > 0 && !r.keepCode:
	case r.blocks > 0:
		for line := range strings.Lines(html.UnescapeString(escaped)) {
			r.current.Kind = Code
			if r.say(line); strings.HasSuffix(line, "\n") {
				r.endLine()
			}
		}
	default:
		r.say(html.UnescapeString(escaped))
	}
}

// say adds text to the line, with each run of white space as one space.
func (r *htmlReader) say(text string) {
	for _, c := range text {
		if unicode.IsSpace(c) {
			r.spaced = len(r.text) > 0
			continue
		}
		if r.spaced {
			r.text, r.spaced = append(r.text, ' '), false
		}
		r.text = utf8.AppendRune(r.text, c)
	}
}

func (r *htmlReader) tag(name string, opens bool, whole string) {
	nest := func(depth *int) {
		if opens {
			*depth++
		} else {
			*depth = max(*depth-1, 0)
		}
	}
	if name == "blockquote" {
		r.endParagraph()
		nest(&r.quotes)
	}
	if r.quotes > 0 {
		return
	}
	switch name {
	case "code", "tt", "kbd", "samp":
		if r.blocks == 0 && r.keepCode {
			r.say("`")
		} else if r.blocks == 0 && opens {
			r.say(placeholder)
		}
		nest(&r.spans)
	case "pre":
		r.endParagraph()
		nest(&r.blocks)
	case "ul", "ol":
		r.endParagraph()
		nest(&r.lists)
		r.start(false, Line{})
	case "li":
		r.start(opens, Line{Kind: Item, Level: r.lists})
	case "tr":
		r.start(opens, Line{Kind: Row, Level: r.lists})
	case "h1", "h2", "h3", "h4", "h5", "h6":
		r.start(opens, Line{Kind: Heading, Level: int(name[1] - '0')})
	case "summary":
		r.start(opens, Line{Kind: Heading, Level: SummaryRank})
	case "td", "th":
		if opens && len(r.text) > 0 {
			r.say(" | ")
		}
	case "br":
		if r.current.Kind == Row {
			r.say(" ")
		} else {
			r.endLine()
		}
	case "p", "div", "details", "table", "hr", "dl", "dt", "dd":
		r.endParagraph()
	case "del", "s", "strike":
		r.say("~~")
	case "img":
		r.say(placeholder)
	case "a":
		r.anchor(opens, whole)
	}
}

// anchor puts a link's target in place of a label such as "#4", which may stand for any repository's issue.
func (r *htmlReader) anchor(opens bool, whole string) {
	if m := linkTarget().FindStringSubmatch(whole); opens && m != nil {
		r.link, r.linkStart = html.UnescapeString(m[1]), len(r.text)
		return
	}
	if label := r.text[r.linkStart:]; r.link != "" && issueLabel().Match(label) {
		r.text, r.spaced = r.text[:r.linkStart], label[0] == ' '
		r.say(r.link)
	}
	r.link = ""
}

// start begins a line of some kind at its opening tag, and goes back to plain text at its closing one.
func (r *htmlReader) start(opens bool, line Line) {
	r.endLine()
	r.current = Line{Level: r.lists}
	if opens {
		r.current = line
	}
}

// endLine ends a line that has text. One that has none yet keeps its kind, as in <li><p>.
func (r *htmlReader) endLine() {
	if len(r.text) == 0 {
		return
	}
	r.current.Text = string(r.text)
	r.lines = append(r.lines, r.current)
	r.current, r.text, r.spaced = Line{Level: r.lists}, r.text[:0], false
	r.link, r.linkStart = "", 0
}

func (r *htmlReader) endParagraph() {
	r.endLine()
	if n := len(r.lines); n > 0 && r.lines[n-1].Text != "" && r.lists == 0 {
		r.lines = append(r.lines, Line{})
	}
}
