package script

import (
	"encoding/json"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var commandLead = lazy.Pattern(`^\s*(- +)?((?i:(onbuild +|healthcheck .*)?(run|cmd|entrypoint))( +--\S+)* |("[^"]*"|[\w.-]+)\s*:[^;"']*;|("[^"]*"|[\w.-]+)\s*:)?\s*[@+-]*`)

// BareCommand strips from a line whatever a Dockerfile, a Makefile, YAML or JSON would put around a command.
func BareCommand(line string) string {
	// Entries in flow style, or minified, share a line.
	var commands []string
	for _, entry := range inlineEntry().FindAllStringSubmatch(line, -1) {
		commands = append(commands, unquoteCommand(entry[1]))
	}
	rest := strings.TrimSpace(line[len(commandLead().FindString(line)):])
	return strings.Join(append(commands, makeToShell(unquoteCommand(rest), nil)), "; ")
}

var inlineEntry = lazy.Pattern(`[{,]\s*"?[\w:.-]+"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^,{}]+)`)

func unquoteCommand(value string) string {
	var quoted string
	var words []string
	switch value := []byte(strings.TrimSuffix(value, ",")); {
	case len(value) == 0:
	case value[0] == '[' && yaml.Unmarshal(value, &words) == nil:
		return quoteWords(words)
	case (value[0] == '"' || value[0] == '\'') && (json.Unmarshal(value, &quoted) == nil || yaml.Unmarshal(value, &quoted) == nil):
		return strings.ReplaceAll(strings.TrimSpace(quoted), "\n", "; ")
	}
	return value
}

// Loose reads a file whose structure is not known, or is broken, as one script of bare commands.
func Loose(text string) []Script {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i == 0 || !strings.HasSuffix(lines[i-1], `\`) {
			lines[i] = BareCommand(line)
		}
	}
	return wholeScript(strings.Join(lines, "\n"))
}
