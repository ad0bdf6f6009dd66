package settings

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Attributes is what .gitattributes files say of which files are generated, outer files first.
type Attributes []generatedMark

// generatedMark is a line of .gitattributes that sets or unsets linguist-generated.
type generatedMark struct {
	dir, glob string
	set       bool
}

var attributeLine = lazy.Pattern(`^\s*(?:"([^"]+)"|([^\s#]\S*))\s(?:.*\s)?([-!]?)linguist-generated(?:=(\S*))?(?:\s|$)`)

// ReadAttributes reads the .gitattributes of a folder.
func ReadAttributes(dir, text string) Attributes {
	var marks Attributes
	for line := range strings.Lines(text) {
		m := attributeLine().FindStringSubmatch(line)
		if m == nil {
			continue
		}
		glob := m[1] + m[2]
		if !strings.Contains(glob, "/") {
			glob = "**/" + glob
		}
		marks = append(marks, generatedMark{
			dir:  strings.TrimPrefix(dir+"/", "./"),
			glob: strings.TrimPrefix(glob, "/"),
			set:  m[3] == "" && m[4] != "false",
		})
	}
	return marks
}

// Generated reports whether the last line that matches a file sets linguist-generated.
func (a Attributes) Generated(file string) bool {
	for _, mark := range slices.Backward(a) {
		if inside, ok := strings.CutPrefix(file, mark.dir); ok && doublestar.MatchUnvalidated(mark.glob, inside) {
			return mark.set
		}
	}
	return false
}
