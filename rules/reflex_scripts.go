package rules

import (
	"encoding/json"
	"errors"
	"io"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// shellScript is some shell that a file would run.
type shellScript struct {
	text string
	line int // where it starts in the file
	// last is where it ends, if its lines are not the file's lines. Otherwise it is zero.
	last int
}

// place turns a run of the script's lines into the file's.
func (s shellScript) place(first, last int) (int, int) {
	if s.last != 0 {
		return s.line, s.last
	}
	return s.line + first - 1, s.line + last - 1
}

// scriptReader finds the shell in one kind of file.
type scriptReader func(text string) []shellScript

var (
	shellFile  = pattern(`(?i)\.(sh|bash|zsh|ksh|dash|fish|command)(\.(in|j2|tmpl|tpl|template))?$|(^|/)\.(bashrc|bash_profile|zshrc|zprofile|profile|envrc)$|(^|/)\.(husky|githooks)/[^/.]+$`)
	dockerFile = pattern(`(?i)(^|/)(docker|container)file([._-][^/]*)?$|\.(docker|container)file$`)
	makeFile   = pattern(`(?i)(^|/)(gnu)?makefile([._-][^/]*)?$|\.(mk|mak|make)$`)
	justFile   = pattern(`(?i)(^|/)\.?justfile$|\.just$`)
	stepsFile  = pattern(`(^|/)(action|\.gitlab-ci|\.travis|azure-pipelines|bitbucket-pipelines|\.circleci/config|[Tt]askfile)\.ya?ml$`)
	tasksFile  = pattern(`(^|/)(package|composer|deno|\.claude/settings(\.local)?)\.json$`)
	shebang    = pattern(`^\x{FEFF}?#!.*[/ ](ba|z|k|mk|da|a)?sh\b`)
)

// namedScripts returns the reader for a file that its name shows to run, or nil.
func namedScripts(file string) scriptReader {
	switch {
	case shellFile().MatchString(file):
		return wholeScript
	case isWorkflow(file), stepsFile().MatchString(file):
		return stepScripts
	case tasksFile().MatchString(file):
		return taskScripts
	case languageOf(file) != nil, strings.HasSuffix(file, ".md"): // such as dockerfile.go
		return nil
	case dockerFile().MatchString(file):
		return dockerScripts
	case makeFile().MatchString(file):
		return makeScripts
	case justFile().MatchString(file):
		return justScripts
	}
	return nil
}

// mayHaveShebang reports whether a file starts with a shell's #! line or, where the diff does not
// show that line, is named as such files are.
func mayHaveShebang(file File) bool {
	for line := range file.lines(func(l Line) bool { return l.New != 0 }) {
		if line.New == 1 {
			return strings.Contains(line.Text, "#!") && shebang().MatchString(line.Text)
		}
		break
	}
	return slices.Contains([]string{"", ".in", ".run", ".cgi", ".postinst", ".preinst", ".postrm", ".prerm"}, path.Ext(file.Path))
}

func wholeScript(text string) []shellScript { return []shellScript{{text: text, line: 1}} }

func shebangScripts(text string) []shellScript {
	if !shebang().MatchString(text) {
		return nil
	}
	return wholeScript(text)
}

var commandLead = pattern(`^\s*(- +)?((?i:(onbuild +|healthcheck .*)?(run|cmd|entrypoint))( +--\S+)* |("[^"]*"|[\w.-]+)\s*:[^;"']*;|("[^"]*"|[\w.-]+)\s*:)?\s*[@+-]*`)

// bareCommand strips from a line whatever a Dockerfile, a Makefile, YAML or JSON would put around a command.
func bareCommand(line string) string {
	// Entries in flow style, or minified, share a line.
	var commands []string
	for _, entry := range inlineEntry().FindAllStringSubmatch(line, -1) {
		commands = append(commands, unquoteCommand(entry[1]))
	}
	rest := strings.TrimSpace(line[len(commandLead().FindString(line)):])
	return strings.Join(append(commands, makeToShell(unquoteCommand(rest), nil)), "; ")
}

var inlineEntry = pattern(`[{,]\s*"?[\w:.-]+"?\s*:\s*("(?:[^"\\]|\\.)*"|'[^']*'|[^,{}]+)`)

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

// looseScripts reads a file whose structure is not known, or is broken, as one script of bare commands.
func looseScripts(text string) []shellScript {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if i == 0 || !strings.HasSuffix(lines[i-1], `\`) {
			lines[i] = bareCommand(line)
		}
	}
	return wholeScript(strings.Join(lines, "\n"))
}

// quoteWords writes a command that is given as a list of words as shell.
func quoteWords(words []string) string {
	var out strings.Builder
	for _, word := range words {
		out.WriteString("'" + strings.ReplaceAll(word, "'", `'\''`) + "' ")
	}
	return out.String()
}

var otherLanguage = pattern(`^(python|node|ruby|perl|Rscript|julia)`)

// stepScripts finds the commands in a workflow, an action or another CI file.
func stepScripts(text string) []shellScript {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil {
		return looseScripts(text)
	}
	reader := stepReader{lines: strings.Split(text, "\n"), read: map[*yaml.Node]bool{}}
	reader.visit(&root, "")
	return reader.scripts
}

// runKeys lists the keys whose value is shell.
func runKeys() []string {
	return []string{"run", "command", "cmd", "cmds", "script", "before_script", "after_script"}
}

type stepReader struct {
	lines   []string
	read    map[*yaml.Node]bool // aliases may name a node many times
	scripts []shellScript
}

func (s *stepReader) visit(node *yaml.Node, parent string) {
	if node.Kind != yaml.MappingNode {
		for _, child := range node.Content {
			s.visit(child, parent)
		}
		return
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		if node.Content[i].Value == "shell" && otherLanguage().MatchString(node.Content[i+1].Value) {
			return
		}
	}
	for i := 0; i+1 < len(node.Content); i += 2 {
		key, value := node.Content[i], node.Content[i+1]
		runs := slices.Contains(runKeys(), key.Value)
		// An action's `script` input is mostly JavaScript, and a variable is only text.
		if runs && (parent != "with" || key.Value != "script") && parent != "env" && parent != "outputs" {
			s.collect(value, key.Column)
		}
		s.visit(value, key.Value)
	}
}

func (s *stepReader) collect(node *yaml.Node, column int) {
	if s.read[node] {
		return
	}
	s.read[node] = true
	script := shellScript{text: withoutExpressions(node.Value), line: node.Line}
	switch {
	case node.Kind == yaml.AliasNode:
		s.collect(node.Alias, node.Alias.Column)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			s.collect(item, item.Column-1)
		}
	case node.Kind != yaml.ScalarNode:
	case node.Style&yaml.LiteralStyle != 0:
		script.line++
		s.scripts = append(s.scripts, script)
	default:
		// The value is folded from the lines that are indented beyond its key.
		script.last = node.Line
		for n := node.Line; n < len(s.lines); n++ {
			if rest := strings.TrimLeft(s.lines[n], " "); rest != "" && len(s.lines[n])-len(rest) < column {
				break
			} else if rest != "" {
				script.last = n + 1
			}
		}
		s.scripts = append(s.scripts, script)
	}
}

// taskScripts finds the strings under "scripts", "tasks" or "hooks" in a JSON manifest.
func taskScripts(text string) []shellScript {
	var scripts []shellScript
	decoder := json.NewDecoder(strings.NewReader(text))
	section, depth, line, counted := "", 0, 1, 0
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return scripts
		} else if err != nil {
			return looseScripts(text)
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
			if isKey && depth == 1 {
				section = token
			} else if !isKey && (section == "scripts" || section == "tasks" || section == "hooks") {
				scripts = append(scripts, shellScript{text: token, line: line, last: line})
			}
		}
	}
}
