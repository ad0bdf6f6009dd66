package source

import (
	"iter"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	// topLevel matches what a line at the margin defines; member, what a line inside a class or module does.
	topLevel = lazy.Pattern(`^(?:(?:export|default|declare|pub(?:\([a-z ]+\))?|public|internal|open|abstract|final|sealed|data|static|async|unsafe|extern|partial|typedef|local|actual|expect|inline|suspend)\s+)*` +
		`(?:(?:func|function\*?|def|defmodule|fn|fun|class|struct|enum|interface|trait|type|record|object|module|protocol|const|let|var|val|macro_rules!|#define|message|service)\s+` +
		`(?:\([^)]*\)\s*|[A-Z][\w<>?]*\.)?([\pL_][\pL\d_]*)|(?:exports\.)?([\pL_][\pL\d_]*)\s*(?:(?::[^=]+)?=[^=]|\(\)\s*\{)|[\pL_][\w:<>*& ]*[ *&:]([\pL_]\w*)\s*\([^;]*$)`)
	member = lazy.Pattern(`^\s+(?:(?:(?:pub(?:\([a-z ]+\))?|public|internal|protected|static|async|abstract|sealed|partial|export|open)\s+)*` +
		`(?:def|fn|fun|func|class|module|interface|struct|enum|record)\s+(?:self\.)?([\pL_][\pL\d_]*)` +
		`|(?:public|internal|protected)\s[\w<>\[\],.? ]*\s([\pL_]\w*)\s*\()`)
	groupStart  = lazy.Pattern(`^(?:const|var|type) \($`)
	groupMember = lazy.Pattern(`^\t([\pL_][\pL\d_]*)`)
	selector    = lazy.Pattern(`^\.([\pL_][\w-]*)`)
	typeStart   = lazy.Pattern(`\b(?:class|module|interface|struct|enum|record)\s`)
	// namespace matches a line of Ruby that, with a type straight after it, only says where that type belongs.
	namespace  = lazy.Pattern(`^\s*(?:module|class) [\w:]+\s*$`)
	overrides  = lazy.Pattern(`\b[Oo]verride\b`)
	implements = lazy.Pattern(`^(?:unsafe )?impl\b.* for `)
)

// Definition is a name that a line gives to something.
type Definition struct {
	Name string
	// Method marks a function inside a type, which any other type may have too.
	Method bool
	// Borrowed marks a name that stands elsewhere first: a method that overrides, or a namespace that is opened again.
	Borrowed bool
}

// Definitions yields the identifiers that a new source file offers to others.
func Definitions(f diff.File) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, definition := range Defined(f) {
			if !yield(definition.Name) {
				return
			}
		}
	}
}

// Defined lists what a source file's added lines define.
func Defined(f diff.File) []Definition {
	if IsData(f.Path) {
		return nil
	}
	var (
		all      []Definition
		grouped  bool   // inside one of Go's const ( … ) blocks
		outer    string // the last line at the margin
		previous string
	)
	for line := range f.Added() {
		const reach = 300
		text := WithoutComment(f.Path, line.Text[:min(len(line.Text), reach)])
		if strings.TrimSpace(text) == "" {
			continue
		}
		var m []string
		indented := text[0] == ' ' || text[0] == '\t'
		isMember := indented && !grouped
		switch {
		case grouped:
			grouped, m = text != ")", groupMember().FindStringSubmatch(text)
		case indented:
			m = member().FindStringSubmatch(text)
		case text[0] == '.':
			m = selector().FindStringSubmatch(text)
		case groupStart().MatchString(text):
			grouped = true
		case !strings.Contains(text, "require(") && !strings.HasPrefix(text, "from "):
			m = topLevel().FindStringSubmatch(text)
		}
		if m != nil {
			isType := typeStart().MatchString(text)
			if isType && len(all) > 0 && namespace().MatchString(previous) {
				all[len(all)-1].Borrowed = true
			}
			method := isMember && !isType
			all = append(all, Definition{
				Name: strings.Join(m[1:], ""), Method: method,
				Borrowed: method && (overrides().MatchString(previous+text) || implements().MatchString(outer)),
			})
		}
		if previous = text; !indented {
			outer = text
		}
	}
	return all
}
