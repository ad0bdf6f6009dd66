package source

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Reported is a test as a report names it.
type Reported struct {
	Suite string // its class, package or file
	Name  string
}

func (t Reported) String() string { return strings.TrimPrefix(t.Suite+" "+t.Name, " ") }

var titleVariable = lazy.Pattern(`%[a-z#]|\$\{[^}]*\}|#\{[^}]*\}|\$[\w.]+|["'\x60]\s*\+.*`)

// Names reports whether a declaration is the test in a report, or something that holds it.
func (d Declaration) Names(test Reported) bool {
	if !d.Titled {
		if d.Test {
			test.Suite = ""
		}
		return slices.Contains(Identifiers(test.String()), d.Name)
	}
	full := " " + strings.Join(LowerWords(test.String()), " ") + " "
	pieces := titleVariable().Split(d.Name, -1)
	matched := false
	for i, piece := range pieces {
		words := LowerWords(piece)
		if len(words) == 0 {
			continue
		}
		piece = " " + strings.Join(words, " ") + " "
		// A test's title ends its full name, unless it holds tests of its own, as in Go.
		if last := d.Test && i == len(pieces)-1 && !d.in.lang.reportsByPackage; !strings.Contains(full, piece) || (last && !strings.HasSuffix(full, piece)) {
			return false
		}
		matched = true
	}
	return matched
}

// IsIn reports whether a test's full name points at a file: at its package in Go, else at its stem.
func (t Reported) IsIn(file string) bool {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if ReportsByPackage(file) {
		if name = path.Base(path.Dir(file)); name == "." {
			return true
		}
	}
	spaced := func(text string) string { return " " + strings.Join(LowerWords(text), " ") + " " }
	place := t.Suite
	if lang := languageOf(file); lang != nil && lang.moduleInTestName || place == "" {
		place = t.String()
	}
	return strings.Contains(spaced(place), spaced(name))
}

// LowerWords splits a text at all but letters and digits.
func LowerWords(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// ReportsByPackage reports whether reports name a test's folder, and not its file.
func ReportsByPackage(file string) bool {
	lang := languageOf(file)
	return lang != nil && lang.reportsByPackage
}
