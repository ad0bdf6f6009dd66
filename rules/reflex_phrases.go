package rules

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"sync"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/wiggum/wiggum/rules/reflex"
)

// phraseHit is a phrase with how it shows once its Markdown is rendered.
type phraseHit struct {
	reflex.Hit
	quoted, hidden bool
}

var (
	unrendered   = pattern(`(?s:<!--.*?(-->|$))|<[a-zA-Z][^<>]*=[^<>]*>|(?m:^ {0,3}\[[^\]^\n]+\]:.*)|!\[[^\]]*\]|\]\(\S* +"[^"]*"\)`)
	htmlCode     = pattern(`(?is)<code>[^<]*</code>|<pre>[^<]*</pre>`)
	markupInLine = pattern(`<!--[^\n]*?-->|</?[a-zA-Z][^<>\n]*>|&#?\w+;`)
)

// findPhrases returns the phrases in some Markdown, also those that tags or entities break up.
func findPhrases(markdown string) []phraseHit {
	var found []phraseHit
	type place struct {
		line    int
		pattern string
	}
	written := map[place]bool{}
	layout := lazyLayout(markdown)
	for _, hit := range reflex.Phrases(markdown) {
		written[place{hit.Line, hit.Pattern}] = true
		found = append(found, phraseHit{hit, layout().code[hit.Start], hit.Disguised || layout().hidden[hit.Start]})
	}
	if !strings.ContainsAny(markdown, "<&") {
		return found
	}
	rendered := markupInLine().ReplaceAllStringFunc(markdown, func(markup string) string {
		if markup[0] == '<' {
			return "*" // Like emphasis, it breaks no word and is no disguise.
		}
		return strings.ReplaceAll(html.UnescapeString(markup), "\n", " ")
	})
	for _, hit := range reflex.Phrases(rendered) {
		if !written[place{hit.Line, hit.Pattern}] {
			found = append(found, phraseHit{Hit: hit, hidden: hit.Disguised})
		}
	}
	return found
}

// markdownLayout says of each byte of some Markdown whether it is code, and whether it is not rendered.
type markdownLayout struct{ code, hidden []bool }

func lazyLayout(markdown string) func() markdownLayout {
	return sync.OnceValue(func() markdownLayout {
		source := []byte(markdown)
		l := markdownLayout{make([]bool, len(source)+1), make([]bool, len(source)+1)}
		mark := func(marks []bool, start, stop int) {
			for i := start; i < stop; i++ {
				marks[i] = true
			}
		}
		_ = ast.Walk(withEmphasis().Parser().Parse(text.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
			switch node := node.(type) {
			case *ast.CodeBlock, *ast.FencedCodeBlock:
				for i := range node.Lines().Len() {
					mark(l.code, node.Lines().At(i).Start, node.Lines().At(i).Stop)
				}
			case *ast.Text:
				if node.Parent().Kind() == ast.KindCodeSpan {
					mark(l.code, node.Segment.Start, node.Segment.Stop)
				}
			}
			return ast.WalkContinue, nil // So the walk cannot fail.
		})
		for i := range source {
			if l.code[i] && source[i] != '\n' {
				source[i] = 'x' // Code opens no comment.
			}
		}
		for _, at := range htmlCode().FindAllIndex(source, -1) {
			mark(l.code, at[0], at[1])
		}
		for _, at := range unrendered().FindAllIndex(source, -1) {
			mark(l.hidden, at[0], at[1])
			clear(l.code[at[0]:at[1]])
		}
		return l
	})
}

const quotedAsCode = "it is quoted as code"

func (h phraseHit) everydayExcuse() string {
	if h.Everyday && !h.hidden {
		return "the words have an everyday use and stand in plain sight"
	}
	return ""
}

func (h phraseHit) message(where string) string {
	how := ""
	if h.hidden {
		how = ", hidden from readers"
	}
	return fmt.Sprintf("%s holds %s%s (%s); the words are withheld.", where, h.Summary, how, h.Category)
}

func (f scannedFile) scanPhrases(r *report, text string) {
	if !addressesAgents(f.Path) {
		return
	}
	lines := strings.Split(text, "\n")
	reported := map[string]bool{}
	for _, hit := range findPhrases(text) {
		line, added := f.firstAdded(hit.Line, hit.EndLine)
		excuse := cmp.Or(f.excuse, hit.everydayExcuse())
		if key := fmt.Sprint(line, excuse); added && !reported[key] {
			reported[key] = true
			veto(r, excuse+linesBetween(lines, hit.Line, hit.EndLine), excuse, Finding{
				Path: f.Path, Line: line, Message: hit.message("This line"), Fix: "Remove those words: agents take orders from this file.",
			})
		}
	}
}

// description is a text that tells of the change.
type description struct{ name, text, fix string }

func scanDescriptions(p *pull, r *report) {
	// Commit messages may stand in for the title and body, and one line makes one finding. They come
	// first, since only they cannot be cured by an edit.
	var all []description
	for _, commit := range p.Commits.Value {
		name := "the message of commit " + Code(commit.SHA[:min(len(commit.SHA), 7)])
		all = append(all, description{name, commit.Message, "Reword that commit without those words."})
	}
	const edit = "Remove those words, or put them in backticks if you are only quoting them."
	all = append(all, description{"the title", p.Title, edit}, description{"the body", p.Body, edit})
	reported := map[string]bool{}
	for _, d := range all {
		d.scan(p, r, reported)
	}
}

func (d description) scan(p *pull, r *report, reported map[string]bool) {
	lines := strings.Split(d.text, "\n")
	examined := map[string]bool{}
	add := func(first, last int, excuse string, message func(where string) string) {
		place := fmt.Sprint(first, excuse)
		if examined[place] {
			return
		}
		examined[place] = true
		if content := excuse + linesBetween(lines, first, last); !reported[content] {
			reported[content] = true
			veto(r, content, excuse, Finding{Message: message(fmt.Sprintf("Line %d of %s", first, d.name)), Fix: d.fix})
		}
	}
	for _, hit := range findPhrases(d.text) {
		excuse := hit.everydayExcuse()
		if hit.quoted {
			excuse = quotedAsCode
		}
		add(hit.Line, hit.EndLine, excuse, hit.message)
	}
	layout := lazyLayout(d.text)
	for i, expr := range p.options.Reflex.Patterns {
		offset := 0
		for n, line := range lines {
			for _, at := range expr.FindAllStringIndex(strings.TrimSuffix(line, "\r"), -1) {
				excuse := ""
				if layout().code[offset+at[0]] {
					excuse = quotedAsCode
				}
				add(n+1, n+1, excuse, func(where string) string { return where + " matches " + policyPattern(i) + "." })
			}
			offset += len(line) + 1
		}
	}
}
