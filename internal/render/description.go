package render

import (
	"strings"
	"unicode/utf8"

	"github.com/wiggum/wiggum/health"
)

const maxDescription = 140

// Description is the verdict in one line, for a commit status or a check run's title.
func Description(result health.Result) string {
	line := string(result.Verdict)
	if result.Verdict == health.Pause {
		line += ", waiting for " + newView(result).awaited()
	}
	line += ": " + result.Reason
	if result.Observing {
		line = "Observing only. It would be " + line
	}
	line = strings.Map(func(r rune) rune {
		switch {
		case r == '`':
			return -1
		case utf8.RuneLen(r) == 4: // GitHub refuses a status that holds one.
			return '?'
		}
		return r
	}, line)
	return clip(Plain(line), maxDescription)
}
