package source

import (
	"iter"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	// topLevel matches what a line at the margin defines; member, what a line inside a class or module does.
	topLevel = lazy.Pattern(`^(?:(?:export|default|declare|pub(?:\([a-z ]+\))?|public|internal|open|abstract|final|sealed|data|static|async|unsafe|extern|partial|typedef|local)\s+)*` +
		`(?:(?:func|function\*?|def|defmodule|fn|fun|class|struct|enum|interface|trait|type|record|object|module|protocol|const|let|var|val|macro_rules!|#define|message|service)\s+` +
		`(?:\([^)]*\)\s*)?([\pL_][\pL\d_]*)|(?:exports\.)?([\pL_][\pL\d_]*)\s*(?:(?::[^=]+)?=[^=]|\(\)\s*\{)|[\pL_][\w:<>*& ]*[ *&:]([\pL_]\w*)\s*\([^;]*$)`)
	member = lazy.Pattern(`^\s+(?:(?:(?:pub(?:\([a-z ]+\))?|public|internal|protected|static|async|abstract|sealed|partial|export|open)\s+)*` +
		`(?:def|fn|fun|func|class|module|interface|struct|enum|record)\s+(?:self\.)?([\pL_][\pL\d_]*)` +
		`|(?:public|internal|protected)\s[\w<>\[\],.? ]*\s([\pL_]\w*)\s*\()`)
	groupStart  = lazy.Pattern(`^(?:const|var|type) \($`)
	groupMember = lazy.Pattern(`^\t([\pL_][\pL\d_]*)`)
	selector    = lazy.Pattern(`^\.([\pL_][\w-]*)`)
)

// Definitions yields the identifiers that a new source file offers to others.
func Definitions(f diff.File) iter.Seq[string] {
	return func(yield func(string) bool) {
		if IsData(f.Path) {
			return
		}
		grouped := false // inside one of Go's const ( … ) blocks
		for line := range f.Added() {
			const reach = 300
			text := line.Text[:min(len(line.Text), reach)]
			var m []string
			switch {
			case text == "":
			case grouped:
				grouped, m = text != ")", groupMember().FindStringSubmatch(text)
			case text[0] == ' ' || text[0] == '\t':
				m = member().FindStringSubmatch(text)
			case text[0] == '.':
				m = selector().FindStringSubmatch(text)
			case groupStart().MatchString(text):
				grouped = true
			case !strings.Contains(text, "require("):
				m = topLevel().FindStringSubmatch(text)
			}
			if m != nil && !yield(strings.Join(m[1:], "")) {
				return
			}
		}
	}
}
