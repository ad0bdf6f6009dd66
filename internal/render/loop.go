package render

import (
	"fmt"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// VerdictColumn writes a verdict as wide as the widest, for lines that stand under each other.
func VerdictColumn(verdict health.Verdict, colour bool) string {
	tone := red
	switch verdict {
	case health.Proceed:
		tone = green
	case health.Pause:
		tone = yellow
	}
	return (&screen{colour: colour}).paint(tone, fmt.Sprintf("%-*s", len(health.SwitchMode), verdict))
}

// Clipped makes a message safe for a terminal, and at most limit characters long.
func Clipped(text string, limit int) string { return clip(Plain(text), limit) }

// Item writes a finding on one line of a prompt, with its place and its fix.
func Item(finding rules.Finding) string {
	label := rules.Code(finding.ID)
	if finding.Line > 0 {
		label += " at " + rules.Code(fmt.Sprintf("%s:%d", finding.Path, finding.Line))
	} else if finding.Path != "" {
		label += " at " + rules.Code(finding.Path)
	}
	if finding.Level == rules.Note {
		label += " (only a note)"
	}
	return Plain(fmt.Sprintf("%s: %s Fix: %s", label, finding.Message, finding.Fix))
}
