package reflex

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// call is one command with its words expanded, as a pattern sees it.
type call struct {
	program string // as written
	name    string // without its directory, in lower case
	args    []string
	dir     string // the working directory, where the script has set it
	env     environment
	stdin   stream
	at      span

	wrapped  bool // another program runs it, so it is no shell function
	elevated bool // sudo runs it
	guessed  bool // it stands among the arguments of an unknown program

	// A redirection and a function's definition reach the patterns as calls with no program.
	writes     string
	multiplies bool
}

// span is a run of lines.
type span struct{ first, last int }

// stream is what flows into or out of a command.
type stream struct {
	open bool   // it is a pipe or a file, and no terminal
	text string // what it holds, where the script says
	line int    // where that text starts
	// inline is whether the text stands in the script line for line, as in a here-document.
	inline bool
}

func programName(program string) string {
	name := foldName(program[strings.LastIndexByte(program, '/')+1:])
	if strings.HasPrefix(name, "mkfs.") {
		return "mkfs"
	}
	return strings.TrimSuffix(name, ".exe")
}

// installed reports whether the program is the system's, and no script of the same name.
func (c call) installed() bool {
	return !strings.Contains(c.program, "/") || isSystem(path.Dir(c.resolve(c.program)))
}

func isFlag(arg string) bool { return strings.HasPrefix(arg, "-") }

// hasFlag reports whether one of the letters, or one of the long flags, is given.
func (c call) hasFlag(letters string, long ...string) bool {
	for _, arg := range c.args {
		switch {
		case arg == "--":
			return false
		case strings.HasPrefix(arg, "--"):
			// GNU programs accept any unambiguous start of a long flag.
			if slices.ContainsFunc(long, func(flag string) bool { return strings.HasPrefix(flag, arg) }) {
				return true
			}
		case isFlag(arg) && strings.ContainsAny(arg, letters):
			return true
		}
	}
	return false
}

func (c call) recursive() bool { return c.hasFlag("rR", "--recursive") }

// option returns the value of an option, whether it is attached or the next word.
func (c call) option(letter, long string) string {
	for i, arg := range c.args {
		value, given := strings.CutPrefix(arg, long+"=")
		if !given && isFlag(arg) && !strings.HasPrefix(arg, "--") {
			_, value, given = strings.Cut(arg, letter)
		}
		if given && value != "" {
			return value
		}
		if (given || arg == long) && i+1 < len(c.args) {
			return c.args[i+1]
		}
	}
	return ""
}

// setting returns the last value of an argument such as dd's of=FILE.
func (c call) setting(key string) (value string) {
	for _, arg := range c.args {
		if rest, ok := strings.CutPrefix(arg, key); ok {
			value = rest
		}
	}
	return value
}

func (c call) firstOperand() string {
	for _, arg := range c.args {
		if !isFlag(arg) {
			return arg
		}
	}
	return ""
}

func (c call) firstOperandIn(words ...string) bool { return slices.Contains(words, c.firstOperand()) }

func (c call) hasMode(mode *regexp.Regexp) bool {
	return mode.MatchString(c.firstOperand())
}

// targets reports whether an operand is a path of some kind.
func (c call) targets(kind func(string) bool) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool { return !isFlag(arg) && kind(c.resolve(arg)) })
}
