package evidence

import (
	"net/url"
	"path"
	"slices"
	"strings"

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

// addedLines holds, for each changed file, the added lines in order. A new file has line 0 too.
type addedLines map[string][]int

func newAddedLines(files []rules.File) addedLines {
	diff := addedLines{}
	for _, file := range files {
		var lines []int
		if file.Change == rules.Added {
			lines = append(lines, 0)
		}
		for _, hunk := range file.Hunks {
			for _, line := range hunk {
				if line.Old == 0 {
					lines = append(lines, line.New)
				}
			}
		}
		diff[file.Path] = lines
	}
	return diff
}

// locate turns a tool's place into the repository's, and reports whether the change added it.
// A path from outside the repository matches the longest changed path that it ends with.
func (d addedLines) locate(p place) (place, bool) {
	file, outside := normalisePath(p.path)
	for {
		if lines, changed := d[file]; changed {
			_, added := slices.BinarySearch(lines, p.line)
			return place{file, p.line}, added
		}
		var more bool
		if _, file, more = strings.Cut(file, "/"); !more || !outside {
			return place{}, false
		}
	}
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
