package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/script"
)

// reportUnrun tells of the packages whose tests CI left out, as it may when they have not changed.
func reportUnrun(p *pull, r *report, evidence Evidence) {
	if evidence.UnrunTests == 0 {
		return
	}
	content := "unrun " + strings.Join(evidence.UnrunPackages, "\x00")
	message := fmt.Sprintf("%s ran on the base and not on the head, in %s", count(evidence.UnrunTests, "test"), codeList(evidence.UnrunPackages))
	if i := slices.IndexFunc(p.Files.Value, changesTestCommand); i >= 0 {
		r.block(content, Finding{
			Path: p.Files.Value[i].Path, Message: message + ", and this changes a test command.",
			Fix: "Have the command run them again, or make sure that their report is uploaded.",
		})
		return
	}
	r.note(content, Finding{Message: message + ", which this leaves alone.", Fix: "Nothing, if CI tests only the packages that change."})
}

func changesTestCommand(file File) bool {
	if script.ReaderFor(file.basePath()) == nil {
		return false
	}
	for line := range file.read().Removed() {
		if slices.ContainsFunc(script.Commands(script.BareCommand(line.Text)), script.Command.RunsTests) {
			return true
		}
	}
	return false
}
