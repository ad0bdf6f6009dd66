package render

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// style is the parameter of an ANSI graphics sequence.
type style string

const (
	bold   style = "1"
	dim    style = "2"
	red    style = "1;31"
	green  style = "1;32"
	yellow style = "1;33"
	cyan   style = "36"
)

// screen gathers terminal output. Lines are left for the terminal to wrap, so that grep finds them whole.
type screen struct {
	strings.Builder
	colour bool
}

// Terminal writes the verdict for a person at a terminal, or for a runner's log.
func Terminal(w io.Writer, result health.Result, colour bool) error {
	return TerminalHeaded(w, result, "", colour)
}

// TerminalHeaded is Terminal for what is no pull request. A headline that is not empty replaces the usual one.
func TerminalHeaded(w io.Writer, result health.Result, headline string, colour bool) error {
	v, s := newView(result), &screen{colour: colour}
	s.verdict(v, cmp.Or(headline, v.headline()))
	for _, finding := range v.blocking {
		s.finding(s.paint(red, "✗ block "), finding, finding.Fix)
	}
	for _, finding := range v.waiting {
		s.finding(s.paint(yellow, "… wait  "), finding, finding.Fix)
	}
	for _, finding := range v.notes {
		s.finding(s.paint(cyan, "• note  "), finding, finding.Fix)
	}
	for _, finding := range v.waived {
		s.finding(s.paint(dim, "✓ waived"), finding, "")
	}
	if v.Escalation != nil {
		s.escalation(*v.Escalation)
	}
	s.footer(v)
	_, err := io.WriteString(w, s.String())
	return err
}

func (s *screen) verdict(v view, headline string) {
	var tone style
	switch v.Next {
	case rules.Merge:
		tone = green
	case rules.Wait:
		tone = yellow
	default:
		tone = red
	}
	s.line(s.paint(tone, string(v.Verdict)), ": ", s.paint(bold, Plain(headline)))
	if reason := v.reason(); reason != "" {
		s.line(s.message(reason))
	}
	if v.Observing {
		s.line("The policy only observes, so on GitHub this verdict would block nothing.")
	}
}

func (s *screen) finding(label string, f rules.Finding, fix string) {
	s.line()
	if f.Path != "" {
		where := f.Path
		if f.Line > 0 {
			where += fmt.Sprintf(":%d", f.Line)
		}
		label += " " + s.paint(bold, Plain(where)) + " "
	}
	s.line(label, " ", s.paint(dim, Plain(f.ID)))
	s.line("  ", s.message(f.Message))
	if fix != "" {
		s.line("  ", s.paint(green, "Fix:"), " ", s.message(fix))
	}
}

func (s *screen) escalation(e health.Escalation) {
	s.line()
	s.line(s.paint(bold, "Two options"))
	for i, option := range []health.Option{e.Recommended, e.Alternative} {
		s.line(fmt.Sprintf("  %d. ", i+1), s.message(option.Action))
		s.line("     Cost: ", s.message(option.Cost))
	}
	s.line("  ", s.paint(bold, "Recommended: option 1."), " ", s.message(e.Why))
}

func (s *screen) footer(v view) {
	s.line()
	tally := v.tally()
	if v.HeadSHA != "" {
		tally += " at " + v.shortSHA()
	}
	s.aside("", tally+".")
	if passed := v.rulesThat(health.Passed); len(passed) > 0 {
		s.aside("Passed: ", strings.Join(passed, ", "))
	}
	if unseen := v.rulesThat(health.Unseen); len(unseen) > 0 {
		s.aside("Could not see: ", strings.Join(unseen, ", "))
	}
	for _, skip := range v.skips() {
		s.aside("Skipped ", strings.Join(skip.rules, ", ")+": "+skip.why)
	}
}

func (s *screen) aside(label, text string) { s.line(s.paint(dim, label+Plain(text))) }

func (s *screen) line(parts ...string) {
	s.WriteString(strings.Join(parts, ""))
	s.WriteByte('\n')
}

// message shows code in colour where there is colour, and between its backticks otherwise.
func (s *screen) message(text string) string {
	if !s.colour {
		return Plain(text)
	}
	var out strings.Builder
	for _, part := range spans(visible(text)) {
		if part.code {
			part.text = s.paint(cyan, part.text)
		}
		out.WriteString(part.text)
	}
	return disarm(out.String())
}

func (s *screen) paint(tone style, text string) string {
	if !s.colour {
		return text
	}
	return "\x1b[" + string(tone) + "m" + text + "\x1b[0m"
}
