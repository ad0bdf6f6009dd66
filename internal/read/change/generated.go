package change

import (
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
)

const (
	attributesFile = ".gitattributes"
	// maxEvidence bounds the whole files asked for, of each kind, since each may cost a request.
	maxEvidence = 6
)

// MachineMade returns what says whether a tool wrote a file. It goes by the path and the diff and, for
// the doubtful files, by the attributes above them and their headers. Those are the base's, which the
// change cannot edit.
func (c Change) MachineMade(doubtful []*source.File) func(*source.File) bool {
	var folders, headers []string
	listed := map[string]bool{}
	add := func(to *[]string, name string) {
		if !listed[name] {
			listed[name] = true
			*to = append(*to, name)
		}
	}
	for _, f := range doubtful {
		if c.Paths.IsMachineMade(f.File) {
			continue
		}
		for dir := f.Path; dir != path.Dir(dir); {
			dir = path.Dir(dir)
			add(&folders, path.Join(dir, attributesFile))
		}
		if f.Change != diff.Added && !f.Binary && (len(f.Hunks) == 0 || f.Hunks[0][0].Old > 1) {
			add(&headers, f.BasePath())
		}
	}
	// Outer attributes come first, since inner ones override them.
	slices.SortStableFunc(folders, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
	var attributes settings.Attributes
	for _, file := range folders[:min(len(folders), maxEvidence)] {
		text, _ := c.Text(file, Base) // It reports what it cannot read.
		attributes = append(attributes, settings.ReadAttributes(path.Dir(file), text)...)
	}
	headed := map[string]bool{}
	for _, file := range headers[:min(len(headers), maxEvidence)] {
		text, _ := c.Text(file, Base)
		headed[file] = source.HeaderSaysGenerated(file, text)
	}
	return func(f *source.File) bool {
		return headed[f.BasePath()] || attributes.Generated(f.Path) || c.Paths.IsMachineMade(f.File)
	}
}
