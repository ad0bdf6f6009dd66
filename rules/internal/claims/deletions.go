package claims

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/change"
	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
	"github.com/wiggum/wiggum/internal/read/source"
	"github.com/wiggum/wiggum/rules/internal/tell"
)

const manyDeleted = 10

var (
	speaksOfRemoval = lazy.Pattern(`\b(remov|delet|drop|untrack|gitignor|mov(e|ing)|replac|renam|relocat|revert|retir(e|ing)|prun|purg|eliminat|sunset|supersed|rewr[io]t|migrat|consolidat|reorgani[sz]` +
		`|restructur|extract|split|inlin|switch|convert|unvendor|get rid|rip(s|ped)? out|rm\b|stop(s|ped)? (tracking|shipping|vendoring))`)
	commonFolder = lazy.Pattern(`^(src|source|lib|app|main|internal|pkg|packages|cmd|com|org|java|kotlin|index|mod)$`)
)

// checkDeletions reports many source files that go without a word.
func checkDeletions(c change.Change, r tell.Report, d Description) {
	// Where git does not see a rename, the name still shows it.
	came := map[string]int{}
	for _, file := range c.Files {
		if file.Change == diff.Added {
			came[source.Stem(file.Path)]++
		}
	}
	var gone []string
	for _, file := range c.Files {
		if stem := source.Stem(file.Path); file.Change == diff.Removed && c.IsProgram(file) {
			if came[stem]--; came[stem] < 0 {
				gone = append(gone, file.Path)
			}
		}
	}
	if len(gone) < manyDeleted {
		return
	}
	r.Hit(1)
	text := strings.ToLower(d.Title + "\n" + c.Prose(d.Body).WithCode)
	said := map[string]bool{}
	for _, name := range source.NamesIn(text) {
		said[name] = true
	}
	isSaid := func(name string) bool { return said[name] && !commonFolder().MatchString(name) }
	gone = slices.DeleteFunc(gone, func(file string) bool {
		file = strings.ToLower(file)
		return isSaid(source.Stem(file)) || strings.Contains(text, path.Dir(file)+"/") && path.Dir(file) != "." || slices.ContainsFunc(strings.Split(file, "/"), isSaid)
	})
	if len(gone) >= manyDeleted && !speaksOfRemoval().MatchString(text) {
		r.Block(strings.Join(gone, "\x00"), tell.Finding{
			Path:    gone[0],
			Message: "The title says " + tell.Code(d.Title) + ", and nothing says that " + tell.Count(len(gone), "source file") + " are deleted: " + tell.List(gone) + ".",
			Fix:     "Restore them, or say in the description that they are removed, and why.",
		})
	}
}
