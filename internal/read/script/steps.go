package script

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var otherLanguage = lazy.Pattern(`^(python|node|ruby|perl|Rscript|julia)`)

// stepScripts finds the commands in a workflow, an action or another CI file.
func stepScripts(text string) []Script {
	var root yaml.Node
	if yaml.Unmarshal([]byte(text), &root) != nil {
		return Loose(text)
	}
	return InYAML(&root, text)
}

// InYAML finds the commands in a CI file that has been parsed.
func InYAML(root *yaml.Node, text string) []Script {
	reader := stepReader{lines: strings.Split(text, "\n"), read: map[*yaml.Node]bool{}}
	reader.visit(root, "")
	return reader.scripts
}

// runKeys lists the keys whose value is shell.
func runKeys() []string {
	return []string{"run", "command", "cmd", "cmds", "script", "before_script", "after_script"}
}

type stepReader struct {
	lines   []string
	read    map[*yaml.Node]bool // aliases may name a node many times
	scripts []Script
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
	script := Script{Text: withoutExpressions(node.Value), Line: node.Line, stopsAtError: true}
	switch {
	case node.Kind == yaml.AliasNode:
		s.collect(node.Alias, node.Alias.Column)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			s.collect(item, item.Column-1)
		}
	case node.Kind != yaml.ScalarNode:
	case node.Style&yaml.LiteralStyle != 0:
		script.Line++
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

var expression = lazy.Pattern(`\$\{\{.*?\}\}`)

// withoutExpressions puts a variable in place of each of a workflow's expressions, so that a shell can parse the rest.
func withoutExpressions(script string) string {
	return expression().ReplaceAllLiteralString(script, "${expression}")
}
