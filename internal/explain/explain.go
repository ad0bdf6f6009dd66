// Package explain gives a rule's page, from the declaration that the manual is generated from too.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/wiggum/wiggum/health"
	"github.com/wiggum/wiggum/rules"
)

// Page is what one rule asks.
type Page struct {
	Rule    string   `json:"rule"`
	Summary string   `json:"summary"`
	Blocks  []string `json:"blocks"`
	Notes   []string `json:"notes"`
}

// Names lists the rules.
func Names() (names []string) {
	for _, rule := range all() {
		names = append(names, rule.ID)
	}
	return names
}

func all() []rules.Rule { return slices.Concat(rules.All(), health.OwnRules()) }

// Rule finds the page of a rule, by its name or the id of one of its findings.
func Rule(name string) (Page, error) {
	wanted := strings.ToLower(strings.NewReplacer("_", "-", " ", "-").Replace(strings.Trim(name, " `")))
	for _, rule := range all() {
		digits, isFinding := strings.CutPrefix(wanted, rule.ID+"-")
		if wanted == rule.ID || (isFinding && strings.Trim(digits, "0123456789abcdef") == "") {
			return Page{rule.ID, rule.Summary, append([]string{}, rule.Blocks...), append([]string{}, rule.Notes...)}, nil
		}
	}
	for _, known := range Names() {
		if len(wanted) > 3 && len(wanted) < 2*len(known) && (strings.Contains(known, wanted) || levenshtein.ComputeDistance(known, wanted) <= 2) {
			return Page{}, fmt.Errorf("there is no rule %q; did you mean %s?", name, known)
		}
	}
	return Page{}, fmt.Errorf("there is no rule %.80q; name one of %s", name, strings.Join(Names(), ", "))
}

// String writes the page as Markdown.
func (p Page) String() string {
	text := "# " + p.Rule + "\n\n" + p.Summary
	if len(p.Blocks) > 0 {
		text += "\n\nBlocks:\n\n- " + strings.Join(p.Blocks, "\n- ")
	}
	if len(p.Notes) > 0 {
		text += "\n\nNotes:\n\n- " + strings.Join(p.Notes, "\n- ")
	}
	return text
}
