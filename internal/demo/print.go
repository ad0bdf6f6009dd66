package demo

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/internal/ledger"
	"github.com/wiggum/wiggum/internal/render"
	"github.com/wiggum/wiggum/rules"
)

const (
	width = 80
	// labelWidth fits REQUALIFYING and a gap.
	labelWidth = 14
	indent     = "   "

	// The parameters of ANSI graphics sequences.
	bold, dim, red, green, yellow = "1", "2", "1;31", "1;32", "1;33"
)

type page struct {
	strings.Builder
	colour bool
}

// Print writes the story for a person, and says what to try next.
func (s Story) Print(w io.Writer, colour bool) error {
	p := &page{colour: colour}
	fmt.Fprintf(p, "The real wiggum App, watching %s on a stand-in for GitHub. The story is\n", s.Repository)
	p.WriteString("made up; each answer is read back from what wiggum published.\n")
	for i, scene := range s.Scenes {
		fmt.Fprintf(p, "\n%s\n", p.paint(bold, fmt.Sprintf("%d. %s", i+1, scene.Title)))
		for _, step := range scene.Steps {
			p.step(step)
		}
	}
	fmt.Fprintf(p, "\n%s\n", p.paint(bold, "Try next"))
	if s.Out == "" {
		p.suggest("wiggum demo --out tour", "keep these comments and the state branch to read")
	} else {
		p.suggest(filepath.Join(s.Out, commentsFolder), "each comment in full")
		p.suggest(filepath.Join(s.Out, ledger.BranchName), "the state branch; start with README.md")
	}
	p.suggest("wiggum replay", "in your own clone: what it would have held")
	p.suggest("wiggum check", "judge the branch that you are on")
	p.suggest("wiggum loop --help", "run your own agent under it")
	p.suggest("wiggum init", "add it to a repository, only observing at first")
	_, err := io.WriteString(w, p.String())
	return err
}

func (p *page) suggest(what, why string) {
	fmt.Fprintf(p, "%s%-23s %s\n", indent, render.Plain(what), p.paint(dim, why))
}

func (p *page) step(step Step) {
	p.WriteString(indent + step.Event + "\n")
	if step.Result != nil {
		p.verdict(step.Result)
	}
	for _, t := range step.Transitions {
		tone := map[health.Status]string{health.Active: green, health.Requalifying: yellow, health.Suspended: red}[t.To]
		p.row(tone, string(t.To), t.Component+": "+t.Reason)
	}
	if len(step.Merged) > 0 {
		var numbers []string
		for _, number := range step.Merged {
			numbers = append(numbers, fmt.Sprint("#", number))
		}
		p.row(dim, "merged", strings.Join(numbers, ", "))
	}
	for _, closure := range step.Closed {
		p.row(dim, fmt.Sprint("closed #", closure.Issue), closure.Comment)
	}
}

// verdict shows the reason, with the place and the fix of the finding that it comes from.
func (p *page) verdict(result *health.Result) {
	tone := red
	switch result.Verdict {
	case health.Proceed:
		tone = green
	case health.Pause:
		tone = yellow
	}
	for _, f := range result.Findings {
		if f.Level == rules.Block && strings.Contains(result.Reason, f.Message) {
			p.row(tone, string(result.Verdict), result.Reason)
			p.row(dim, "fix", f.Fix)
			return
		}
	}
	p.row(tone, string(result.Verdict), result.Reason)
}

// row writes a label, and beside it a text that is wrapped to the page.
func (p *page) row(tone, label, text string) {
	margin := len(indent) + labelWidth
	p.WriteString(indent + p.paint(tone, label) + strings.Repeat(" ", max(labelWidth-len(label), 1)))
	column := margin
	for i, word := range strings.Fields(render.Plain(text)) {
		length := utf8.RuneCountInString(word)
		if i > 0 && column+1+length > width {
			p.WriteString("\n" + strings.Repeat(" ", margin))
			column = margin
		} else if i > 0 {
			p.WriteByte(' ')
			column++
		}
		p.WriteString(word)
		column += length
	}
	p.WriteByte('\n')
}

func (p *page) paint(tone, text string) string {
	if !p.colour {
		return text
	}
	return "\x1b[" + tone + "m" + text + "\x1b[0m"
}
