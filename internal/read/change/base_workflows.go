package change

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/source"
)

// BaseWorkflows returns the text of every workflow of the base, by path. Each may cost a request.
func (c Change) BaseWorkflows() (map[string]string, bool) {
	listing, ok := c.Text(".github/workflows/", Base)
	texts := map[string]string{}
	for file := range strings.SplitSeq(listing, "\x00") {
		if source.IsWorkflow(file) {
			text, seen := c.Text(file, Base)
			texts[file], ok = text, ok && seen
		}
	}
	return texts, ok
}
