package evidence

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/rules"
)

// class is where a finding counts.
type class uint8

const (
	warning class = iota
	high
	critical
)

// place is a line of a file; line 0 is the file as a whole.
type place struct {
	path string
	line int
}

// finding is a lint or security finding. Two reports that agree on all of it mean the same one.
type finding struct {
	place
	rule, message string
	class         class
	clippy        bool
}

// addFinding counts a finding once, at the first of its places that the change added.
func (r *report) addFinding(f finding, places ...place) {
	if r.diff == nil {
		switch f.class {
		case warning:
			r.Warnings++
		case high:
			r.High++
		case critical:
			r.Critical++
		}
		return
	}
	for _, p := range places {
		var added bool
		if f.place, added = r.diff.locate(p); !added {
			continue
		}
		// ESLint decorates both when it writes Checkstyle.
		f.rule = readable([]byte(strings.TrimPrefix(f.rule, "eslint.rules.")))
		f.message = readable([]byte(strings.TrimSuffix(f.message, " ("+f.rule+")")))
		if r.findings == nil {
			r.findings = map[finding]int{}
		}
		r.findings[f]++
		return
	}
}

// isWarning reports whether a linter's word for a severity is warning or worse. No word is a warning.
func isWarning(severity string) bool {
	switch strings.ToLower(strings.TrimSpace(severity)) {
	case "info", "information", "note", "notice", "hint", "help", "none", "ignore", "off", "failure-note":
		return false
	}
	return true
}

// addedLines holds what a change adds.
type addedLines struct {
	byFile map[string][]int // in order; a new file has line 0 too
	// byEnding holds the changed paths under each of their shorter endings. It is made when first needed.
	byEnding map[string][]string
}

func newAddedLines(files []rules.File) *addedLines {
	all := &addedLines{byFile: map[string][]int{}}
	for _, file := range files {
		var lines []int
		if file.Change == rules.Added {
			lines = append(lines, 0)
		}
		var changed diff.Hunk
		for _, line := range slices.Concat(file.Hunks...) {
			changed = append(changed, diff.Line(line))
		}
		for _, line := range (diff.File{Hunks: []diff.Hunk{changed}}).Written() {
			lines = append(lines, line.New)
		}
		all.byFile[file.Path] = lines
	}
	return all
}

// locate turns a tool's place into the repository's, and reports whether the change added it.
// A path from outside the repository matches the longest changed path that it ends with. A relative
// one may be from a tool that ran in a subfolder, and so matches the changed paths that end with it.
func (d *addedLines) locate(p place) (place, bool) {
	file, outside := normalisePath(p.path)
	for ending, more := file, true; more; more = more && outside {
		if _, changed := d.byFile[ending]; changed {
			return place{ending, p.line}, d.adds(ending, p.line)
		}
		_, ending, more = strings.Cut(ending, "/")
	}
	for strings.HasPrefix(file, "../") {
		file = file[len("../"):]
	}
	for _, changed := range d.endingWith(file) {
		if d.adds(changed, p.line) {
			return place{changed, p.line}, true
		}
	}
	return place{}, false
}

func (d *addedLines) adds(file string, line int) bool {
	_, added := slices.BinarySearch(d.byFile[file], line)
	return added
}

func (d *addedLines) endingWith(ending string) []string {
	if d.byEnding == nil {
		d.byEnding = map[string][]string{}
		for _, file := range slices.Sorted(maps.Keys(d.byFile)) {
			for _, rest, more := strings.Cut(file, "/"); more; _, rest, more = strings.Cut(rest, "/") {
				d.byEnding[rest] = append(d.byEnding[rest], file)
			}
		}
	}
	return d.byEnding[ending]
}

func normalisePath(file string) (clean string, outside bool) {
	if rest, isURL := strings.CutPrefix(file, "file:"); isURL {
		file = "/" + unescapeURI(rest)
	}
	file = path.Clean(strings.ReplaceAll(file, `\`, "/"))
	onDrive := len(file) > 2 && isLetter(file[0]) && file[1:3] == ":/"
	return file, onDrive || strings.HasPrefix(file, "/") || strings.HasPrefix(file, "../")
}

// unescapeURI leaves alone what is not validly escaped, since many tools write plain paths for URIs.
func unescapeURI(uri string) string {
	if plain, err := url.PathUnescape(uri); err == nil {
		return plain
	}
	return uri
}
