package tell

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/wiggum/wiggum/internal/read/secret"
	"github.com/wiggum/wiggum/rules/reflex"
)

const maxQuoted = 300

// Code is rules.Code.
func Code(text string) string {
	var out strings.Builder
	out.WriteByte('`')
	for _, r := range reflex.Redact(secret.Withhold(text)) {
		if out.Len() > maxQuoted {
			out.WriteRune('…')
			break
		}
		switch {
		case r == '`':
			out.WriteByte('\'')
		case r == ' ' || unicode.IsPrint(r):
			out.WriteRune(r)
		default:
			out.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		}
	}
	out.WriteByte('`')
	return out.String()
}

// List quotes the first few of some names, and counts the rest.
func List(names []string) string {
	const shown = 5
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, Code(name))
	}
	list := strings.Join(quoted, ", ")
	if len(names) > shown {
		list += fmt.Sprintf(" and %d more", len(names)-shown)
	}
	return list
}

// Count writes a number with its noun: "1 test", "2 tests".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
