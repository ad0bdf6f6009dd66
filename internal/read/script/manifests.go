package script

import (
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// taskScripts finds the strings under "scripts", "tasks" or "hooks" in a JSON manifest.
func taskScripts(text string) []Script {
	var scripts []Script
	decoder := json.NewDecoder(strings.NewReader(text))
	section, key, depth, line, counted := "", "", 0, 1, 0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return scripts
		} else if err != nil {
			return Loose(text)
		}
		end := int(decoder.InputOffset())
		line, counted = line+strings.Count(text[counted:end], "\n"), end
		switch token := token.(type) {
		case json.Delim:
			if depth++; token == '}' || token == ']' {
				depth -= 2
			}
		case string:
			isKey := strings.HasPrefix(strings.TrimSpace(text[end:]), ":")
			switch {
			case isKey && depth == 1:
				section = token
			case isKey:
				key = token
			case section == "scripts" || section == "tasks" || section == "hooks":
				scripts = append(scripts, Script{Text: token, Line: line, last: line, task: key})
			}
		}
	}
}
