package script

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	dockerCommand = lazy.Pattern(`(?i)^\s*(?:onbuild\s+)?(?:run|cmd|entrypoint|healthcheck\s+(?:(?:--\S+|\\)\s+)*cmd)(?:(?:\s|\\\n)+--\S+)*[\s\\]`)
	dockerHeredoc = lazy.Pattern(`\s\d?<<-?["']?([A-Za-z_]\w*)`)
)

// dockerScripts finds the commands in a Dockerfile.
func dockerScripts(text string) []Script {
	var scripts []Script
	lines := strings.Split(text, "\n")
	for next := 0; next < len(lines); {
		first := next
		var instruction string
		instruction, next = dockerInstruction(lines, first)
		lead := dockerCommand().FindString(instruction)
		if lead == "" {
			continue
		}
		// The lead's last character may be the backslash that continues the line.
		lead = lead[:len(lead)-1]
		script := Script{Text: instruction[len(lead):], Line: first + 1 + strings.Count(lead, "\n")}
		var words []string
		if json.Unmarshal([]byte(strings.ReplaceAll(script.Text, "\\\n", "")), &words) == nil {
			script.Text, script.last = quoteWords(words), next
		} else if strings.HasPrefix(strings.TrimSpace(script.Text), "<<") {
			if _, body, _ := strings.Cut(script.Text, "\n"); strings.HasPrefix(body, "#!") && !shebang().MatchString(body) {
				continue
			}
			// A bare here-document is the script itself.
			_, script.Text, _ = strings.Cut(script.Text, "\n")
			script.Line++
		}
		scripts = append(scripts, script)
	}
	return scripts
}

// dockerInstruction returns the instruction that starts at a line, line for line, and where the next one starts.
func dockerInstruction(lines []string, first int) (instruction string, next int) {
	var parts []string
	for next = first; next < len(lines); {
		line := strings.TrimRight(lines[next], " \t")
		next++
		if trimmed := strings.TrimSpace(line); trimmed == "" || trimmed[0] == '#' {
			if len(parts) == 0 {
				return "", next
			}
			line = `\` // Docker drops these lines from a continued instruction.
		}
		if parts = append(parts, line); !strings.HasSuffix(line, `\`) {
			break
		}
	}
	for _, heredoc := range dockerHeredoc().FindAllStringSubmatch(strings.Join(parts, "\n"), -1) {
		for closed := false; !closed && next < len(lines); next++ {
			parts, closed = append(parts, lines[next]), strings.TrimLeft(lines[next], "\t") == heredoc[1]
		}
	}
	return strings.Join(parts, "\n"), next
}

var (
	makeVariable  = lazy.Pattern(`^(?:export +|override +)?(\w+)\s*([:?+!]*)=\s*([^#]*)`)
	makeTarget    = lazy.Pattern(`^([^\s#=:][^#=:\n]*?)\s*::?(?:[^=]|$)`)
	makeInline    = lazy.Pattern(`^[^#=:\n]+:[^#=;\n]*;`)
	makeReference = lazy.Pattern(`\$\$|\$\(shell |\$[({]\w+[)}]|\$[<^@*?]`)
)

// makeScripts finds the commands in a Makefile. Each recipe line has a shell of its own.
func makeScripts(text string) []Script {
	var scripts []Script
	variables, target := map[string]string{}, ""
	lines := strings.Split(text, "\n")
	for next, defining := 0, false; next < len(lines); {
		first := next
		for next++; next < len(lines) && strings.HasSuffix(lines[next-1], `\`); {
			next++
		}
		line, recipe := strings.Join(lines[first:next], "\n"), ""
		if found := makeTarget().FindStringSubmatch(line); found != nil {
			target = found[1]
		}
		switch {
		case strings.HasPrefix(line, "define "), line == "endef":
			defining = line != "endef"
		case strings.HasPrefix(line, "\t"):
			recipe = line
		case defining, strings.HasPrefix(strings.TrimSpace(line), "#"):
		case strings.Contains(line, "$(shell "):
			_, commands, _ := strings.Cut(line, "$(shell ")
			recipe = ": $( " + commands
		case makeInline().MatchString(line):
			recipe = line[len(makeInline().FindString(line)):]
		}
		if recipe != "" {
			scripts = append(scripts, RecipeLine(recipe, first+1, target))
		}
		if found := makeVariable().FindStringSubmatch(line); found != nil {
			// Only a short value that is set once, and plainly, is known.
			const longest = 100
			_, again := variables[found[1]]
			variables[found[1]] = ""
			if !again && !strings.ContainsAny(found[2], "+!") && len(found[3]) <= longest && first+1 == next {
				variables[found[1]] = makeToShell(strings.TrimSpace(found[3]), nil)
			}
		}
	}
	for i := range scripts {
		scripts[i].Text = makeToShell(scripts[i].Text, variables)
	}
	return scripts
}

// RecipeLine reads a line of a recipe, with the marks that may stand before its command.
func RecipeLine(text string, line int, target string) Script {
	script := Script{Text: strings.TrimLeft(text, " \t@+-"), Line: line, task: target}
	if strings.Contains(text[:len(text)-len(script.Text)], "-") {
		script.excuse = "-"
	}
	return script
}

// makeToShell rewrites make's references as the shell's.
func makeToShell(recipe string, variables map[string]string) string {
	return makeReference().ReplaceAllStringFunc(recipe, func(reference string) string {
		switch name := strings.Trim(reference, "$({})"); {
		case reference == "$$":
			return "$"
		case reference == "$(shell ":
			return "$( "
		case len(reference) == len("$@"):
			return "${automatic}"
		case name == "RM":
			return cmp.Or(variables[name], "rm -f")
		default:
			return cmp.Or(variables[name], "${"+name+"}")
		}
	})
}

// justScripts finds the commands in a justfile, which are its indented lines.
func justScripts(text string) []Script {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if lines[i] = ""; strings.HasPrefix(line, " ") || strings.HasPrefix(line, "\t") {
			lines[i] = strings.TrimLeft(line, " \t@")
		}
	}
	return []Script{{Text: strings.Join(lines, "\n"), Line: 1, stopsAtError: true}}
}
