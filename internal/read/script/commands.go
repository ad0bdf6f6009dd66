package script

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Command is one simple command of a script.
type Command struct {
	Words []string
	Line  int // in the script, from 1
	// Excuse is what hides its failure, such as "|| true".
	Excuse string
	// Overrun is whether the script goes on past its failure, unless the shell was started with -e.
	Overrun bool

	implied []string // the arguments that a runner takes from the environment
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
			commands = append(commands, Command{Words: words, Line: i + 1, Excuse: excuseOf(strings.TrimSpace(fallback))})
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

// fate is what becomes of a statement's failure.
type fate struct {
	excuse   string
	followed bool // another statement runs after it
	handled  bool // an `if` or a `||` acts on it
}

// commandReader follows a parsed script from top to bottom.
type commandReader struct {
	script   string
	commands []Command
	fates    map[*syntax.Stmt]fate
	// errexit is the latest of `set -e` and `set +e`, as "-" or "+".
	errexit string
	// lastStatusUse is where the script last reads the status of a command.
	lastStatusUse int
	implied       []string
}

var (
	errexitSwitch   = lazy.Pattern(`^set (?:\S+ )*?([-+])(?:[a-z]*e[a-z]*|o errexit)(?: |$)`)
	errexitShebang  = lazy.Pattern(`^\x{FEFF}?#!.* -[a-z]*e`)
	argumentsInName = lazy.Pattern(`^(PYTEST_ADDOPTS|GOFLAGS|SPEC_OPTS|TESTOPTS|MAVEN_ARGS)$`)
)

func parsedCommands(script string, file *syntax.File) []Command {
	r := commandReader{script: script, fates: map[*syntax.Stmt]fate{}}
	r.lastStatusUse = max(strings.LastIndex(script, "$?"), strings.LastIndex(script, "${?}"), strings.LastIndex(script, "PIPESTATUS"))
	if errexitShebang().MatchString(script) {
		r.errexit = "-"
	}
	stack := []fate{{}}
	syntax.Walk(file, func(node syntax.Node) bool {
		if node == nil {
			stack = stack[:len(stack)-1]
			return true
		}
		current := stack[len(stack)-1]
		if stmt, ok := node.(*syntax.Stmt); ok {
			current = cmp.Or(r.fates[stmt], current)
		}
		stack = append(stack, current)
		r.visit(node, current)
		return true
	})
	return r.commands
}

func (r *commandReader) visit(node syntax.Node, outer fate) {
	switch node := node.(type) {
	case *syntax.File:
		r.sequence(node.Stmts, outer)
	case *syntax.Block:
		r.sequence(node.Stmts, outer)
	case *syntax.Subshell:
		r.sequence(node.Stmts, outer)
	case *syntax.FuncDecl:
		r.fates[node.Body] = fate{handled: true} // That is up to its callers.
	case *syntax.IfClause:
		r.branch(node, outer)
	case *syntax.BinaryCmd:
		r.pair(node, outer)
	case *syntax.DeclClause:
		r.assign(node.Args)
	case *syntax.CallExpr:
		r.call(node, outer)
	}
}

func (r *commandReader) sequence(stmts []*syntax.Stmt, outer fate) {
	for i, stmt := range stmts {
		own := outer
		if i+1 < len(stmts) {
			own.followed = true
			if next := r.plain(stmts[i+1]); onlySucceeds().MatchString(next) && !r.statusIsUsed(stmt) && !isDecision(stmt) {
				own.excuse = cmp.Or(own.excuse, "; "+next)
			}
		}
		r.fates[stmt] = own
		if text := r.plain(stmt); text == "exit 0" || text == "exit" {
			outer.excuse = cmp.Or(outer.excuse, text)
		}
	}
}

// isDecision reports whether a statement deals with failure itself.
func isDecision(stmt *syntax.Stmt) bool {
	switch cmd := stmt.Cmd.(type) {
	case *syntax.BinaryCmd:
		return cmd.Op == syntax.OrStmt
	case *syntax.CallExpr, *syntax.Subshell:
		return false
	}
	return true
}

func (r *commandReader) branch(clause *syntax.IfClause, outer fate) {
	acts := func(stmt *syntax.Stmt) bool { return !alwaysSucceeds().MatchString(r.plain(stmt)) }
	tested := fate{excuse: outer.excuse, handled: true}
	if !slices.ContainsFunc(clause.Then, acts) && (clause.Else == nil || !slices.ContainsFunc(clause.Else.Then, acts)) {
		tested.excuse = cmp.Or(tested.excuse, "if … then "+r.plainLast(clause.Then))
	}
	for _, stmt := range clause.Cond {
		r.fates[stmt] = tested
	}
	if r.plainLast(clause.Cond) == "false" {
		outer.excuse = cmp.Or(outer.excuse, "if false")
	}
	r.sequence(clause.Then, outer)
}

func (r *commandReader) pair(pair *syntax.BinaryCmd, outer fate) {
	second := Command{Words: r.lastWords(pair.Y)}
	switch first := r.lastWords(pair.X); {
	case pair.Op == syntax.Pipe && onlySucceeds().MatchString(second.String()):
		r.fates[pair.X] = fate{excuse: "| " + second.String()}
	case pair.Op != syntax.OrStmt:
	case excuseOf(second.String()) != "" && !r.mayFail(pair.Y):
		r.fates[pair.X] = fate{excuse: excuseOf(second.String())}
	case len(first) > 0 && second.RunsTests() && second.Words[0] == first[0]: // a second try
		r.fates[pair.X] = fate{excuse: "|| " + second.String()}
	default:
		r.fates[pair.X] = fate{excuse: outer.excuse, handled: true}
	}
}

// mayFail reports whether a fallback that ends well keeps a record of the failure, as `{ failed=1; echo no; }` does.
func (r *commandReader) mayFail(stmt *syntax.Stmt) bool {
	block, ok := stmt.Cmd.(*syntax.Block)
	return ok && slices.ContainsFunc(block.Stmts, func(inner *syntax.Stmt) bool { return r.plain(inner) == "" })
}

func (r *commandReader) call(call *syntax.CallExpr, own fate) {
	r.assign(call.Assigns)
	command := Command{Words: r.words(call.Args...), Line: int(call.Pos().Line()), Excuse: own.excuse, implied: r.implied}
	if len(command.Words) == 0 {
		return
	}
	if command.Words[0] == "set" {
		if found := errexitSwitch().FindStringSubmatch(command.String()); found != nil {
			r.errexit = found[1]
		}
	}
	if !own.handled && !r.statusIsUsed(call) {
		command.Overrun = own.followed && r.errexit == ""
		if r.errexit == "+" {
			command.Excuse = cmp.Or(command.Excuse, "set +e")
		}
	}
	r.commands = append(r.commands, command.unwrapped()...)
}

func (r *commandReader) assign(assigns []*syntax.Assign) {
	for _, assign := range assigns {
		if assign.Name != nil && assign.Value != nil && argumentsInName().MatchString(assign.Name.Value) {
			r.implied = Split(r.words(assign.Value)[0])
		}
	}
}

func (r *commandReader) statusIsUsed(after syntax.Node) bool {
	return r.lastStatusUse > int(after.Pos().Offset())
}

func (r *commandReader) words(args ...*syntax.Word) (words []string) {
	for _, word := range args {
		words = append(words, unquoted(r.script[word.Pos().Offset():word.End().Offset()]))
	}
	return words
}

// unquoted takes the quotes off a word that has them at both ends.
func unquoted(word string) string {
	if last := len(word) - 1; last > 0 && word[0] == word[last] && (word[0] == '"' || word[0] == '\'') {
		return word[1:last]
	}
	return word
}

// plain returns a statement that is one simple command.
func (r *commandReader) plain(stmt *syntax.Stmt) string {
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok && !stmt.Negated {
		return strings.Join(r.words(call.Args...), " ")
	}
	return ""
}

func (r *commandReader) plainLast(stmts []*syntax.Stmt) string {
	if len(stmts) == 0 {
		return ""
	}
	return r.plain(stmts[len(stmts)-1])
}

// lastWords returns the command that gives a statement its status, if that is plain.
func (r *commandReader) lastWords(stmt *syntax.Stmt) []string {
	if block, ok := stmt.Cmd.(*syntax.Block); ok && len(block.Stmts) > 0 {
		stmt = block.Stmts[len(block.Stmts)-1]
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		return r.words(call.Args...)
	}
	return nil
}

// unwrapped sees through `sh -c SCRIPT` and `sh FILE`.
func (c Command) unwrapped() []Command {
	if shell := path.Base(c.Words[0]); (shell != "sh" && shell != "bash") || len(c.Words) < 2 {
		return []Command{c}
	}
	if len(c.Words) < 3 || !strings.HasPrefix(c.Words[1], "-") || !strings.HasSuffix(c.Words[1], "c") {
		c.Words = c.Words[1:]
		return []Command{c}
	}
	inner := Commands(c.Words[2])
	for i := range inner {
		inner[i].Line, inner[i].Overrun = c.Line, c.Overrun
		inner[i].Excuse = cmp.Or(c.Excuse, inner[i].Excuse)
	}
	return inner
}

var argumentToken = lazy.Pattern(`(?:"[^"]*"|'[^']*'|\S)+`)

// Split parts a list of arguments into words.
func Split(arguments string) []string {
	words := argumentToken().FindAllString(arguments, -1)
	for i, word := range words {
		words[i] = unquoted(word)
	}
	return words
}
