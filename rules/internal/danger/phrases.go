package danger

import (
	"cmp"
	"fmt"
	"html"
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/prose"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
	"github.com/wiggum/wiggum/rules/reflex"
)

// phraseHit is a phrase with how it shows once its Markdown is rendered.
type phraseHit struct {
	reflex.Hit
	quoted, hidden bool
}

var markupInLine = lazy.Pattern(`<!--[^\n]*?-->|</?[a-zA-Z][^<>\n]*>|&#?\w+;`)

// findPhrases returns the phrases in some Markdown, also those that tags or entities break up.
func findPhrases(markdown string) []phraseHit {
	var found []phraseHit
	type place struct {
		line    int
		pattern string
	}
	written := map[place]bool{}
	layout := sync.OnceValue(func() prose.Layout { return prose.ReadLayout(markdown) })
	for _, hit := range reflex.Phrases(markdown) {
		written[place{hit.Line, hit.Pattern}] = true
		found = append(found, phraseHit{hit, layout().Code[hit.Start], hit.Disguised || layout().Hidden[hit.Start]})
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

func (f scannedFile) scanPhrases(r tell.Report, text string) {
	if !source.AddressesAgents(f.Path) {
		return
	}
	lines := strings.Split(text, "\n")
	reported := map[string]bool{}
	for _, hit := range findPhrases(text) {
		line, added := f.firstWritten(hit.Line, hit.EndLine)
		excuse := cmp.Or(f.excuse, hit.everydayExcuse())
		if key := fmt.Sprint(line, excuse); added && !reported[key] {
			reported[key] = true
			veto(r, excuse+linesBetween(lines, hit.Line, hit.EndLine), excuse, tell.Finding{
				Path: f.Path, Line: line, Message: hit.message("This line"), Fix: "Remove those words: agents take orders from this file.",
			})
		}
	}
}

// Description is a text that tells of the change.
type Description struct{ Name, Text, Fix string }

func (d Description) scan(r tell.Report, options Options, reported map[string]bool) {
	lines := strings.Split(d.Text, "\n")
	examined := map[string]bool{}
	add := func(first, last int, excuse string, message func(where string) string) {
		place := fmt.Sprint(first, excuse)
		if examined[place] {
			return
		}
		examined[place] = true
		if content := excuse + linesBetween(lines, first, last); !reported[content] {
			reported[content] = true
			veto(r, content, excuse, tell.Finding{Message: message(fmt.Sprintf("Line %d of %s", first, d.Name)), Fix: d.Fix})
		}
	}
	for _, hit := range findPhrases(d.Text) {
		excuse := hit.everydayExcuse()
		if hit.quoted {
			excuse = quotedAsCode
		}
		add(hit.Line, hit.EndLine, excuse, hit.message)
	}
	layout := sync.OnceValue(func() prose.Layout { return prose.ReadLayout(d.Text) })
	for i, expr := range options.Patterns {
		offset := 0
		for n, line := range lines {
			for _, at := range expr.FindAllStringIndex(strings.TrimSuffix(line, "\r"), -1) {
				excuse := ""
				if layout().Code[offset+at[0]] {
					excuse = quotedAsCode
				}
				add(n+1, n+1, excuse, func(where string) string { return where + " matches " + policyPattern(i) + "." })
			}
			offset += len(line) + 1
		}
	}
}
