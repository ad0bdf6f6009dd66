package reflex

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// shell follows a script as far as its text tells, and holds each command to the patterns.
type shell struct {
	Scanner
	hits []shellHit
	err  error
	// skimmed is whether a statement was too long to parse, and so was only read piece by piece.
	skimmed bool

	vars      map[string]string
	dir       string
	env       environment
	functions map[string]bool
	defining  *function

	// origin is where the script that is being read stands in the whole text.
	origin origin
	depth  int
	// budget is how many more bytes may be parsed or expanded, which keeps the time linear.
	budget int
}

type shellHit struct {
	Hit
	// unlessFunction is a name that makes the hit innocent if the script defines it, however late.
	unlessFunction string
}

// origin places a nested script: line for line from the first line of its span, or else all on that span.
type origin struct {
	span
	inline bool
}

// function is one whose body is being read.
type function struct {
	name       string
	selfCalls  int
	concurrent bool
}

// findCommands is the scanner for commands, without the prefilter.
func findCommands(text string, scanner Scanner) ([]Hit, error) {
	const growth, headroom = 16, 512 << 10
	s := shell{Scanner: scanner, budget: growth*len(text) + headroom}
	if dir := (call{}).resolve(scanner.Dir); path.IsAbs(dir) {
		s.dir = dir
	}
	text = strings.ReplaceAll(strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", ""), "\r\n", "\n")
	s.script(strings.TrimPrefix(text, "\uFEFF"), origin{span{first: 1}, true})

	var hits []Hit
	for _, h := range s.hits {
		if !s.functions[h.unlessFunction] {
			hits = append(hits, h.Hit)
		}
	}
	if s.skimmed && s.err == nil {
		s.err = errTooInvolved
	}
	return slices.Compact(hits), s.err
}

// judge records the first pattern that a call matches.
func (s *shell) judge(c call) {
	for i := range commandPatterns {
		p := &commandPatterns[i]
		if p.broad && !s.Strict || c.guessed && !p.unmistakable || p.programs != nil && !slices.Contains(p.programs, c.name) {
			continue
		}
		if p.match(c) {
			hit := shellHit{Hit: Hit{Category: p.category, Pattern: p.name, Summary: p.summary, Line: c.at.first, EndLine: c.at.last}}
			if !c.wrapped && !p.unmistakable {
				hit.unlessFunction = c.program
			}
			s.hits = append(s.hits, hit)
			return
		}
	}
	if hit, ok := s.packs.judge(c); ok {
		hit.Line, hit.EndLine = c.at.first, c.at.last
		s.hits = append(s.hits, shellHit{Hit: hit})
	}
}

// spend reports whether the budget covers some more bytes.
func (s *shell) spend(bytes int) bool {
	if s.budget -= bytes; s.budget < 0 && s.err == nil {
		s.err = errExpands
	}
	return s.err == nil
}

// enter goes one level deeper, and reports whether reading may go on. The caller defers leave.
func (s *shell) enter() bool {
	if s.depth++; s.depth > maxDepth+1 && s.err == nil {
		s.err = errTooDeep
	}
	return s.err == nil
}

func (s *shell) leave() { s.depth-- }

// list reads some statements, and returns what they print, a line or more each.
func (s *shell) list(stmts []*syntax.Stmt, in stream) stream {
	if len(stmts) == 1 {
		return s.stmt(stmts[0], in)
	}
	var out stream
	var printed []string
	for _, stmt := range stmts {
		if one := s.stmt(stmt, in); one.text != "" && s.spend(len(one.text)) {
			printed, out.line = append(printed, one.text), cmp.Or(out.line, one.line)
		}
	}
	out.text = strings.Join(printed, "\n")
	return out
}

// subshell reads statements whose change of directory or environment does not last.
func (s *shell) subshell(stmts []*syntax.Stmt, in stream) stream {
	defer func(dir string, env environment) { s.dir, s.env = dir, env }(s.dir, s.env)
	return s.list(stmts, in)
}

func (s *shell) stmt(stmt *syntax.Stmt, in stream) stream {
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && len(stmt.Redirs) == 0 {
		return s.chain(chain, in)
	}
	defer s.leave()
	if !s.enter() {
		return stream{}
	}
	for _, redirect := range stmt.Redirs {
		in = s.redirect(redirect, in)
	}
	switch cmd := stmt.Cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return s.simple(cmd, in, stmt.Background)
	case *syntax.BinaryCmd:
		return s.chain(cmd, in)
	case *syntax.Subshell:
		return s.subshell(cmd.Stmts, in)
	case *syntax.Block:
		return s.list(cmd.Stmts, in)
	case *syntax.FuncDecl:
		s.define(cmd)
	case *syntax.DeclClause:
		s.walk(cmd)
		if cmd.Variant.Value == "export" {
			s.export(cmd.Args)
		}
	case *syntax.ForClause:
		s.loop(cmd)
	default:
		s.walk(cmd)
	}
	return stream{}
}

// chain reads commands joined by &&, || and pipes. It loops, since a long chain is a deep tree.
func (s *shell) chain(last *syntax.BinaryCmd, in stream) stream {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		inner, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || len(left.Redirs) > 0 {
			break
		}
		links = append(links, inner)
	}
	out := s.stmt(links[len(links)-1].X, in)
	for _, link := range slices.Backward(links) {
		if link.Op == syntax.Pipe || link.Op == syntax.PipeAll {
			out.open = true
			out = s.stmt(link.Y, out)
		} else {
			out = s.stmt(link.Y, in)
		}
	}
	return out
}

// walk reads the statements and words under a node that has no meaning of its own here.
func (s *shell) walk(root syntax.Node) {
	const nodesPerLevel = 10
	depth := 0
	syntax.Walk(root, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			depth--
		case *syntax.Stmt:
			s.stmt(node, stream{})
		case *syntax.Word:
			s.text(node)
		case *syntax.Assign:
			s.assign(node)
		default:
			if depth++; depth > maxDepth*nodesPerLevel && s.err == nil {
				s.err = errTooDeep
			}
			return s.err == nil
		}
		return false
	})
}

func (s *shell) span(node syntax.Node) span {
	return s.origin.lines(int(node.Pos().Line()), int(node.End().Line()))
}

func (s *shell) redirect(r *syntax.Redirect, in stream) stream {
	target := s.text(r.Word)
	switch r.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		if r.Hdoc == nil {
			return stream{open: true}
		}
		return stream{open: true, text: s.document(r), line: s.span(r.Hdoc).first, inline: s.origin.inline}
	case syntax.WordHdoc:
		return stream{open: true, text: target, line: s.span(r.Word).first}
	case syntax.RdrIn:
		return stream{open: true, text: substituted(target), line: s.span(r.Word).first}
	default:
		s.judge(call{writes: target, at: s.span(r.Word)})
		return in
	}
}

func (s *shell) simple(cmd *syntax.CallExpr, in stream, background bool) stream {
	words := make([]string, 0, len(cmd.Args))
	for _, word := range cmd.Args {
		words = s.fields(words, word)
	}
	for _, assign := range cmd.Assigns {
		s.assign(assign)
	}
	if len(cmd.Assigns) > 0 {
		defer func(env environment) { s.env = env }(s.env)
		s.export(cmd.Assigns)
	}
	if f := s.defining; f != nil && len(words) == 1 && words[0] == f.name {
		f.selfCalls++
		f.concurrent = f.concurrent || background || in.open
	}
	return s.run(call{dir: s.dir, stdin: in, at: s.span(cmd)}, words)
}

// export puts variables that are set already into the environment.
func (s *shell) export(assigns []*syntax.Assign) {
	for _, a := range assigns {
		if a.Name != nil {
			s.env.set(a.Name.Value, s.vars[a.Name.Value])
		}
	}
}

func (s *shell) define(decl *syntax.FuncDecl) {
	if decl.Name == nil || decl.Body == nil {
		s.walk(decl)
		return
	}
	if s.functions == nil {
		s.functions = map[string]bool{}
	}
	s.functions[decl.Name.Value] = true
	outer, dir, f := s.defining, s.dir, &function{name: decl.Name.Value}
	s.defining, s.dir = f, ""
	s.stmt(decl.Body, stream{})
	s.defining, s.dir = outer, dir
	s.judge(call{multiplies: f.selfCalls > 1 && f.concurrent, at: s.span(decl)})
}

// loop reads the body once, with the most dangerous of the values.
func (s *shell) loop(loop *syntax.ForClause) {
	over, ok := loop.Loop.(*syntax.WordIter)
	if !ok {
		s.walk(loop)
		return
	}
	var values []string
	for _, item := range over.Items {
		values = s.fields(values, item)
	}
	s.set(over.Name.Value, unknown)
	for _, value := range values {
		// A loop over a glob mostly picks among the matches.
		if file := (call{}).resolve(value); !strings.Contains(value, "*") && (isSystem(file) || isHome(file) || isDisk(file)) {
			s.set(over.Name.Value, value)
		}
	}
	s.list(loop.Do, stream{})
}
