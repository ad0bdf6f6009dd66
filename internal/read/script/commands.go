package script

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Command is one simple command of a script.
type Command struct {
	Words []string
	Line  int // in the script, from 1
	// Excuse is what hides its failure, such as "|| true".
	Excuse string
}

func (c Command) String() string { return strings.Join(c.Words, " ") }

// maxParsedScript bounds the depth to which the shell parser can be made to recurse.
const maxParsedScript = 64 << 10

// Commands lists the commands of a script. One that is not shell gives a command for each line.
func Commands(script string) []Command {
	script = expression().ReplaceAllLiteralString(script, "$EXPRESSION")
	if len(script) <= maxParsedScript {
		if file, err := syntax.NewParser().Parse(strings.NewReader(script), ""); err == nil {
			return parsedCommands(script, file)
		}
	}
	var commands []Command
	for i, line := range strings.Split(script, "\n") {
		line, fallback, _ := strings.Cut(line, "||")
		if words := strings.Fields(line); len(words) > 0 && !strings.HasPrefix(words[0], "#") {
			commands = append(commands, Command{words, i + 1, excuseOf(strings.TrimSpace(fallback))})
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

func parsedCommands(script string, file *syntax.File) []Command {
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
	var commands []Command
	var excuse string
	var excusedUntil uint
	for node := range syntax.Preorder(file) {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			if node.Op != syntax.OrStmt || node.OpPos.Offset() <= excusedUntil {
				continue
			}
			tried, fallback := lastWords(node.X), Command{Words: lastWords(node.Y)}
			if found := excuseOf(fallback.String()); found != "" {
				excuse, excusedUntil = found, node.OpPos.Offset()
			} else if len(tried) > 0 && fallback.RunsTests() && fallback.Words[0] == tried[0] { // a second try
				excuse, excusedUntil = "|| "+fallback.String(), node.OpPos.Offset()
			}
		case *syntax.CallExpr:
			command := Command{Words: wordsOf(node), Line: int(node.Pos().Line())}
			if node.Pos().Offset() < excusedUntil {
				command.Excuse = excuse
			}
			if len(command.Words) > 0 {
				commands = append(commands, command.unwrapped()...)
			}
		}
	}
	return commands
}

// unwrapped sees through `sh -c SCRIPT` and `sh FILE`.
func (c Command) unwrapped() []Command {
	if shell := path.Base(c.Words[0]); (shell != "sh" && shell != "bash") || len(c.Words) < 2 {
		return []Command{c}
	}
	if len(c.Words) < 3 || !strings.HasPrefix(c.Words[1], "-") || !strings.HasSuffix(c.Words[1], "c") {
		return []Command{{c.Words[1:], c.Line, c.Excuse}}
	}
	inner := Commands(c.Words[2])
	for i := range inner {
		inner[i].Line = c.Line
		if c.Excuse != "" {
			inner[i].Excuse = c.Excuse
		}
	}
	return inner
}
