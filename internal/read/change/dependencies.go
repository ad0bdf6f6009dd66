package change

import (
	"strings"
	"unicode"

	"github.com/wiggum/wiggum/internal/read/settings"
	"github.com/wiggum/wiggum/internal/read/source"
)

// NewDependency is a package that a manifest gains.
type NewDependency struct {
	settings.Dependency
	Path string
	Line int // zero if no added line spells it out
}

// Unreadable is a manifest that the change leaves in a state that cannot be parsed.
type Unreadable struct {
	Path string
	Err  error
}

// NewDependencies lists, once each, the direct dependencies that none of the changed manifests had before.
// Fixtures and the files that a tool wrote are left out.
func (c Change) NewDependencies() (gained []NewDependency, unread []Unreadable) {
	var manifests []*source.File
	adds := false
	for _, file := range c.Files {
		if settings.IsManifest(file.Path) && !source.IsFixture(file.Path) && !c.Paths.IsMachineMade(file.File) {
			manifests = append(manifests, file)
			for range file.Added() {
				adds = true
			}
		}
	}
	if !adds {
		return nil, nil
	}
	had := map[string]bool{}
	var listed []NewDependency
	for _, file := range manifests {
		base, head, ok := c.BothSides(file)
		if !ok {
			continue
		}
		after, err := settings.Dependencies(file.Path, head)
		if err != nil {
			unread = append(unread, Unreadable{file.Path, err})
		}
		before, brokenBase := settings.Dependencies(file.BasePath(), base)
		for _, d := range before {
			had[d.Key] = true
		}
		lines := addedWords(file)
		for _, d := range after {
			line := lines[d.Name[strings.LastIndexByte(d.Name, ':')+1:]]
			// Where the change mends a manifest, only its added lines can be new.
			if !d.Indirect && (brokenBase == nil || line > 0) {
				listed = append(listed, NewDependency{d, file.Path, line})
			}
		}
	}
	for _, d := range listed {
		if !had[d.Key] {
			had[d.Key] = true
			gained = append(gained, d)
		}
	}
	return gained, unread
}

// addedWords gives the first added line of each word that could name a package.
func addedWords(file *source.File) map[string]int {
	parts := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("@/._-", r)
	}
	lines := map[string]int{}
	for line := range file.Added() {
		for word := range strings.FieldsFuncSeq(line.Text, parts) {
			if lines[word] == 0 {
				lines[word] = line.New
			}
		}
	}
	return lines
}
