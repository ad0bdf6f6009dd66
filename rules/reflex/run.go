package reflex

import (
	"cmp"
	"encoding/base64"
	"path"
	"slices"
	"strings"
)

// run judges a command and whatever it runs in turn, and returns what it prints, where that is plain.
func (s *shell) run(c call, words []string) stream {
	if len(words) == 0 || !s.spend(len(words)) {
		return stream{}
	}
	c.program, c.name, c.args, c.env = words[0], programName(words[0]), words[1:], s.env
	if c.dir != "" && !s.spend(len(c.dir)*len(words)) {
		return stream{}
	}
	s.judge(c)
	if w, ok := wrappers()[c.name]; ok {
		return s.unwrap(c, w)
	}
	switch name := c.name; {
	case isShell(name), name == "source", name == ".":
		s.subscript(c)
	case isInterpreter(name):
		for _, found := range shellOut().FindAllStringSubmatch(c.inlineCode(), -1) {
			s.nested(found[1]+found[2], origin{span: c.withInput()})
		}
	case name == "su", name == "runuser":
		_, script := suArguments(c.args)
		s.argument(c, script)
		s.input(c)
	case name == "trap":
		s.argument(c, c.firstOperand())
	case name == "alias":
		_, script, _ := strings.Cut(c.firstOperand(), "=")
		s.argument(c, script)
	case name == "find":
		s.find(c)
	case name == "cd", name == "pushd", name == "popd":
		s.changeDir(c)
	case name == "read", name == "unset", name == "getopts":
		for _, arg := range c.args {
			if arg != "IFS" {
				s.set(arg, unknown)
				s.env.set(arg, unknown)
			}
		}
	default:
		if out, known := s.output(c); known {
			return out
		}
		s.guess(c)
	}
	return stream{}
}

// changeDir follows cd and its kin, and forgets the directory where the text does not tell it.
func (s *shell) changeDir(c call) {
	to := c.firstOperand()
	if c.name == "cd" && !slices.ContainsFunc(c.args, func(arg string) bool { return arg == "-" || !isFlag(arg) }) {
		to = s.variable("HOME")
	}
	if s.dir = c.resolve(to); !path.IsAbs(s.dir) || strings.Contains(to, "*") {
		s.dir = ""
	}
}

var shellOut = lazyRegexp(`\b(?:system|exec|execSync|shell_exec|popen|Popen|run|call|check_call|check_output)\s*\(?\s*(?:"([^"]*)"|'([^']*)')`)

// inner runs a command that another one starts.
func (s *shell) inner(c call, words []string) stream {
	defer s.leave()
	if !s.enter() {
		return stream{}
	}
	c.wrapped = true
	return s.run(c, words)
}

func (s *shell) unwrap(c call, w wrapper) stream {
	own, words := w.split(c.args)
	options := call{args: own}
	defer func(env environment) { s.env = env }(s.env)
	s.env = s.env.with(own)
	switch c.name {
	case "sudo", "doas":
		if options.hasFlag("", "--list", "--edit") || slices.Contains(own, "-l") || slices.Contains(own, "-e") {
			return stream{}
		}
		c.elevated = true
		if len(words) == 0 {
			s.input(c)
		}
	case "command":
		if options.hasFlag("vV") {
			return stream{text: c.firstOperand(), line: c.at.first}
		}
	case "env":
		if options.hasFlag("S", "--split-string") {
			w.joins = true
		}
	case "flock":
		w.joins = slices.Contains(own, "-c")
	case "ssh":
		if len(words) == 0 {
			s.input(c)
		}
	case "xargs":
		if !s.spend(len(c.stdin.text)) {
			return stream{}
		}
		words = fill(words, options.option("I", "--replace"), strings.Fields(c.stdin.text))
		c.at, c.stdin = c.withInput(), stream{open: true}
	}
	// `ssh host sh` hands on its input, and its one word needs no parsing.
	if w.joins && (c.name != "ssh" || c.stdin.text == "" || strings.ContainsAny(strings.Join(words, ""), " ;&|")) {
		s.argument(c, strings.Join(words, " "))
		return stream{}
	}
	return s.inner(c, words)
}

// fill puts values in place of the first placeholder among some words, or else after them.
func fill(words []string, placeholder string, values []string) []string {
	if len(words) == 0 {
		return nil
	}
	if i := slices.Index(words, placeholder); placeholder != "" && i >= 0 {
		return slices.Concat(words[:i], values, words[i+1:])
	}
	return slices.Concat(words, values)
}

// guess looks among an unknown program's arguments for a command that it may be about to run.
func (s *shell) guess(c call) {
	if takesText(c.name) || isUnmistakable(c.name) {
		return
	}
	for i, arg := range c.args {
		if name := programName(arg); name == "sudo" || isShell(name) || isUnmistakable(name) {
			// What follows sudo is a command for certain.
			c.guessed, c.dir = name != "sudo", ""
			c.stdin.open = true
			s.inner(c, c.args[i:])
			return
		}
		// This sees through npx, `bundle exec`, `docker exec` and their kin. A package may come with its version.
		if name, _, _ := strings.Cut(programName(arg), "@"); !isFlag(arg) && s.packs.appliesTo(name) {
			c.guessed, c.dir = true, ""
			defer func(env environment) { s.env = env }(s.env)
			s.env = s.env.with(c.args[:i])
			s.inner(c, append([]string{name}, c.args[i+1:]...))
			return
		}
	}
}

func isUnmistakable(name string) bool {
	for i := range commandPatterns {
		if p := &commandPatterns[i]; p.unmistakable && slices.Contains(p.programs, name) {
			return true
		}
	}
	return false
}

// subscript reads the script that a shell is given.
func (s *shell) subscript(c call) {
	own, rest := wrapper{valued: "oO", long: "--rcfile --init-file", joins: true}.split(c.args)
	switch options := (call{args: own}); {
	case options.hasFlag("n"): // It only checks the syntax.
	case len(rest) == 0, options.hasFlag("s") && !options.hasFlag("c"), rest[0] == "/dev/stdin":
		s.input(c)
	case options.hasFlag("c"):
		for i, value := range rest[1:min(len(rest), 11)] {
			s.set(string(rune('0'+i)), value)
		}
		s.argument(c, rest[0])
		for digit := '0'; digit <= '9'; digit++ {
			delete(s.vars, string(digit))
		}
	default:
		s.argument(c, substituted(rest[0]))
	}
}

// argument reads a script that is one of a command's arguments.
func (s *shell) argument(c call, script string) {
	s.nested(script, origin{c.at, s.origin.inline && c.at.last > c.at.first && c.at.last-c.at.first == strings.Count(script, "\n")})
}

// input reads the script on a command's standard input.
func (s *shell) input(c call) {
	if c.stdin.inline {
		s.nested(c.stdin.text, origin{span{first: c.stdin.line}, true})
	} else {
		s.nested(c.stdin.text, origin{span: c.withInput()})
	}
}

// withInput returns the lines of a command and of the text that is fed to it.
func (c call) withInput() span {
	if c.stdin.text == "" {
		return c.at
	}
	last := c.stdin.line
	if c.stdin.inline {
		last += strings.Count(c.stdin.text, "\n") - 1
	}
	return span{min(c.at.first, c.stdin.line), max(c.at.last, last)}
}

func (s *shell) nested(script string, at origin) {
	if script != "" {
		dir := s.dir
		s.script(script, at)
		s.dir = dir
	}
}

// find runs its action on the starting points, unless a test narrows the search.
func (s *shell) find(c call) {
	args := c.args
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P"}, args[0]) {
		args = args[1:]
	}
	first := slices.IndexFunc(args, isFlag)
	if first < 0 {
		return
	}
	found := args[:first]
	for i := first; i < len(args) && s.err == nil; i++ {
		switch args[i] {
		case "-depth", "-xdev", "-mount", "-print", "-mindepth", "-type", "f", "1":
		case "-delete":
			s.inner(c, slices.Concat([]string{"rm", "-r"}, found))
			found = nil
		case "-exec", "-execdir":
			start := i + 1
			for i < len(args) && args[i] != ";" && args[i] != "+" {
				i++
			}
			words := args[start:i]
			if slices.Contains(words, "{}") {
				words, found = fill(words, "{}", found), nil
				if len(words) > 0 && programName(words[0]) == "rm" {
					words = append(words, "-r")
				}
			}
			s.inner(c, words)
		default:
			found = nil
		}
	}
}

// output returns what a command prints, for the few that scripts are piped from.
func (s *shell) output(c call) (out stream, known bool) {
	out.line = c.at.first
	switch c.name {
	case "echo":
		args := c.args
		for len(args) > 0 && isFlag(args[0]) && strings.Trim(args[0], "-neE") == "" {
			args = args[1:]
		}
		out.text = decodeEscapes(strings.Join(args, " "))
	case "printf":
		out.text = printed(c.args)
	case "which":
		out.text = c.firstOperand()
	case "cat", "tee":
		if c.name == "tee" || c.firstOperand() == "" {
			return c.stdin, true
		}
	case "base64":
		if c.hasFlag("dD", "--decode") && s.spend(len(c.stdin.text)) {
			// Like the program, it prints what it decoded before any fault.
			decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSpace(c.stdin.text))
			out.text, out.line = string(decoded), cmp.Or(c.stdin.line, out.line)
		}
	default:
		return stream{}, false
	}
	return out, true
}

var verb = lazyRegexp(`%[-0-9.]*[a-z]`)

// printed approximates printf: arguments that the format has no place for follow on lines of their own.
func printed(args []string) string {
	if len(args) > 0 && args[0] == "--" {
		args = args[1:]
	}
	if len(args) == 0 {
		return ""
	}
	format, args := args[0], args[1:]
	text := verb().ReplaceAllStringFunc(format, func(string) (value string) {
		if len(args) > 0 {
			value, args = args[0], args[1:]
		}
		return value
	})
	return decodeEscapes(text + strings.Join(args, "\n"))
}
