// Package glob matches the globs of a policy. They are doublestar's, except that `**` crosses
// folders wherever it stands, as in a workflow's `paths`.
package glob

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
)

// Check says what is wrong with a glob, if anything. The other functions expect one that it accepts.
func Check(glob string) error {
	escaped := false
	for _, r := range glob {
		if escaped && (r == '*' || unicode.IsLetter(r)) {
			return errors.New("folders are separated by `/`, never by a backslash")
		}
		escaped = !escaped && r == '\\'
	}
	if !doublestar.ValidatePattern(glob) {
		return errors.New("a `[` or `{` must be closed, or have a backslash before it")
	}
	return nil
}

// Match reports whether a path or a branch matches a glob.
func Match(glob, path string) bool { return doublestar.MatchUnvalidated(Doublestar(glob), path) }

// MatchAny reports whether a path or a branch matches a list of globs, in which one that starts
// with `!` takes back what those before it matched.
func MatchAny(globs []string, path string) bool {
	for _, glob := range slices.Backward(globs) {
		if glob, negated := strings.CutPrefix(glob, "!"); Match(glob, path) {
			return !negated
		}
	}
	return false
}

// MatchName matches the name of a check, in which a slash is a character like any other.
// A name always matches itself, whatever brackets it holds.
func MatchName(glob, name string) bool {
	flat := func(s string) string { return strings.ReplaceAll(s, "/", "\x00") }
	return glob == name || doublestar.MatchUnvalidated(flat(glob), flat(name))
}

// Quote returns a glob that matches only the text.
func Quote(text string) string {
	return strings.NewReplacer(`*`, `[*]`, `?`, `\?`, `[`, `\[`, `{`, `\{`, `]`, `\]`, `}`, `\}`, `\`, `\\`).Replace(text)
}

// Doublestar spells a glob for that library, to which a `**` inside a name is a plain `*`.
func Doublestar(glob string) string {
	if !strings.Contains(glob, "**") {
		return glob
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(glob, "**")
		out.WriteString(before)
		if !found {
			return out.String()
		}
		glob = strings.TrimLeft(after, "*")
		startsName := out.Len() == 0 || strings.LastIndexAny(out.String(), "/{,") == out.Len()-1
		if startsName && (glob == "" || strings.ContainsAny(glob[:1], "/},")) {
			out.WriteString("**")
		} else {
			out.WriteString("{*,*/**/*}")
		}
	}
}
