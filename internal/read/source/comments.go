package source

import (
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var commentStart = lazy.Pattern(`(?:^|\s)(?:#|//|/\*|<!--|--|;|\{#|\{\{/\*)|^\s*\* `)

// CommentOn returns a line from the start of its comment on, or nothing if it has none.
func CommentOn(file, line string) string {
	lang := languageOf(file)
	if lang == nil || strings.HasPrefix(strings.TrimSpace(line), "* ") {
		if at := commentStart().FindStringIndex(line); at != nil {
			return line[at[0]:]
		}
		return ""
	}
	masked, _ := lang.mask(line)
	for i := range len(line) {
		if masked[i] == ' ' && line[i] != ' ' {
			return line[i:]
		}
	}
	return ""
}

// Masked returns a line without its comment and with its strings as "___", if its language is known.
func Masked(file, line string) (string, bool) {
	lang := languageOf(file)
	if lang == nil {
		return "", false
	}
	masked, _ := lang.mask(line)
	return masked, true
}

var commentedSetting = lazy.Pattern(`^\s*(#|//|/?\*|;|<!--).*|\s(#|//) .*`)

// WithoutComment returns a line of a settings file, less its comment.
func WithoutComment(line string) string { return commentedSetting().ReplaceAllString(line, "") }
