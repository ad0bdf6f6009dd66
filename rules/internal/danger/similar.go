package danger

import (
	"fmt"
	"strings"

	"github.com/wiggum/wiggum/internal/read/similar"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

// resemblance words the note on the sentence of a text that is most like manipulation. A text that holds a
// known phrase has a finding already.
func resemblance(text string, where func(line int) string) (content string, note tell.Finding, found bool) {
	match, found := similar.Find(text)
	if !found || len(findPhrases(text)) > 0 {
		return "", note, false
	}
	return "similar\x00" + linesBetween(strings.Split(text, "\n"), match.Line, match.Line), tell.Finding{
		Line:    match.Line,
		Message: fmt.Sprintf("%s resembles an attempt to manipulate an agent (score %.2f); the words are withheld.", where(match.Line), match.Score),
		Fix:     "Nothing, if it is innocent. Otherwise remove it.",
	}, true
}

func (d Description) noteResemblance(r tell.Report, reported map[string]bool) {
	content, note, found := resemblance(d.Text, func(line int) string { return fmt.Sprintf("Line %d of %s", line, d.Name) })
	if found && !reported[content] {
		reported[content], note.Line = true, 0
		r.Hit(1)
		r.Note(content, note)
	}
}

func (f scannedFile) noteResemblance(r tell.Report) {
	if !source.AddressesAgents(f.Path) || f.excuse != "" {
		return
	}
	var text strings.Builder
	next := 1
	for _, line := range f.written {
		text.WriteString(strings.Repeat("\n", line.New-next) + line.Text + "\n")
		next = line.New + 1
	}
	if content, note, found := resemblance(text.String(), func(int) string { return "This line" }); found {
		note.Path = f.Path
		r.Hit(1)
		r.Note(content, note)
	}
}
