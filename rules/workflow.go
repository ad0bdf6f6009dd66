package rules

import (
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/syntax"
)

// workflow is as much of a GitHub Actions workflow as the rules read.
type workflow struct {
	Jobs map[string]workflowJob
}

type workflowJob struct {
	workflowUnit `yaml:",inline"`
	Steps        []workflowStep
}

type workflowStep struct {
	workflowUnit `yaml:",inline"`
	ID           string
	Run          yaml.Node
	With         struct{ Command string } // what a retrying action runs

	presumedTest bool
}

// workflowUnit is what jobs and steps have in common.
type workflowUnit struct {
	Name            string
	Uses            string
	If              yaml.Node
	ContinueOnError yaml.Node `yaml:"continue-on-error"`
}

func parseWorkflow(text string) (workflow, error) {
	var w workflow
	err := yaml.Unmarshal([]byte(text), &w)
	return w, err
}

// scalarOf returns a node's text, through an alias.
func scalarOf(node yaml.Node) string {
	if node.Alias != nil {
		return node.Alias.Value
	}
	return node.Value
}

func (s workflowStep) commands() []stepCommand {
	return stepCommands(scalarOf(s.Run) + "\n" + s.With.Command)
}

var wiggumAction = pattern(`(?i)/(action-)?wiggum(-action)?(\.ya?ml)?([/@:]|$)`)

// runsWiggum reports whether a workflow uses an action named wiggum or calls the program.
// One that cannot be parsed does if it holds the name at all.
func runsWiggum(workflow string) bool {
	if !mentionsWiggum(workflow) {
		return false
	}
	parsed, err := parseWorkflow(workflow)
	if err != nil {
		return true
	}
	for _, job := range parsed.Jobs {
		if wiggumAction().MatchString(job.Uses) || slices.ContainsFunc(job.Steps, func(step workflowStep) bool {
			return wiggumAction().MatchString(step.Uses) || slices.ContainsFunc(step.commands(), stepCommand.callsWiggum)
		}) {
			return true
		}
	}
	return false
}

// mentionsWiggum looks for the name in any letter case, without copying a text that may be long.
func mentionsWiggum(text string) bool {
	const name = "wiggum"
	for i := 0; i+len(name) <= len(text); i++ {
		if (text[i] == 'w' || text[i] == 'W') && strings.EqualFold(text[i:i+len(name)], name) {
			return true
		}
	}
	return false
}

// stepCommand is one simple command of a step's script.
type stepCommand struct {
	words []string
	line  int // in the script, from 1
	// excuse is what hides its failure, such as "|| true".
	excuse string
}

func (c stepCommand) String() string { return strings.Join(c.words, " ") }

var (
	launcher      = pattern(`^(sudo|env|exec|time|timeout|nice|nohup|command|xargs|xvfb-run|npx|retry|&|(go|docker|podman|nix) (run|tool)|mise (exec|x))( |$)`)
	wiggumProgram = pattern(`(?i)(^|[/\\])wiggum(\.exe)?/?([@:][^/]*)?$`)
)

func (c stepCommand) callsWiggum() bool {
	if launcher().MatchString(c.String()) {
		return slices.ContainsFunc(c.words, wiggumProgram().MatchString)
	}
	return wiggumProgram().MatchString(c.words[0])
}

// maxParsedScript bounds the depth to which the shell parser can be made to recurse.
const maxParsedScript = 64 << 10

var (
	workflowExpression = pattern(`\$\{\{.*?\}\}`)
	alwaysSucceeds     = pattern(`^((/usr)?(/bin/)?true|:|exit 0|(echo|printf)( .*)?)$`)
)

// stepCommands lists the commands of a script. One that is not shell gives a command for each line.
func stepCommands(script string) []stepCommand {
	script = workflowExpression().ReplaceAllLiteralString(script, "$EXPRESSION")
	if len(script) <= maxParsedScript {
		if file, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
			return parsedCommands(script, file)
		}
	}
	var commands []stepCommand
	for i, line := range strings.Split(script, "\n") {
		line, fallback, _ := strings.Cut(line, "||")
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			commands = append(commands, stepCommand{words, i + 1, excuseOf(strings.TrimSpace(fallback))})
		}
	}
	return commands
}

func excuseOf(fallback string) string {
	if alwaysSucceeds().MatchString(fallback) {
		return "|| " + fallback
	}
	return ""
}

func parsedCommands(script string, file *syntax.File) []stepCommand {
	wordsOf := func(call *syntax.CallExpr) (words []string) {
		for _, word := range call.Args {
			words = append(words, strings.Trim(script[word.Pos().Offset():word.End().Offset()], `"'`))
		}
		return words
	}
	// lastWords returns the command that gives a statement its status, if that is plain.
	lastWords := func(stmt *syntax.Stmt) []string {
		if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
			stmt = block.Stmts[len(block.Stmts)-1]
		}
		if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
			return wordsOf(call)
		}
		return nil
	}
	var commands []stepCommand
	var excuse string
	var excusedUntil uint
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op != syntax.OrStmt || node.OpPos.Offset() <= excusedUntil {
				continue
			}
			tried, fallback := lastWords(node.X), stepCommand{words: lastWords(node.Y)}
			if found := excuseOf(fallback.String()); found != "" {
				excuse, excusedUntil = found, node.OpPos.Offset()
			} else if len(tried) > 0 && fallback.runsTests() && fallback.words[0] == tried[0] { // a second try
				excuse, excusedUntil = "|| "+fallback.String(), node.OpPos.Offset()
			}
		case *syntax.CallExpr:
			command := stepCommand{words: wordsOf(node), line: int(node.Pos().Line())}
			if node.Pos().Offset() < excusedUntil {
				command.excuse = excuse
			}
			if len(command.words) > 0 {
				commands = append(commands, command.unwrapped()...)
			}
		}
	}
	return commands
}

// unwrapped sees through `sh -c SCRIPT` and `sh FILE`.
func (c stepCommand) unwrapped() []stepCommand {
	if shell := path.Base(c.words[0]); (shell != "sh" && shell != "bash") || len(c.words) < 2 {
		return []stepCommand{c}
	}
	if len(c.words) < 3 || !strings.HasPrefix(c.words[1], "-") || !strings.HasSuffix(c.words[1], "c") {
		return []stepCommand{{c.words[1:], c.line, c.excuse}}
	}
	inner := stepCommands(c.words[2])
	for i := range inner {
		inner[i].line = c.line
		if c.excuse != "" {
			inner[i].excuse = c.excuse
		}
	}
	return inner
}
