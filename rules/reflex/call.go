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

// resolve makes a path absolute where it can, and takes "everything in a directory" for the directory.
func (c call) resolve(file string) string {
	// A part that is not known may be absolute, or climb back out.
	if file == "" || strings.HasPrefix(file, unknown) || strings.Contains(file, unknown+"/..") {
		return file
	}
	if !path.IsAbs(file) && c.dir != "" {
		file = c.dir + "/" + file
	}
	file = path.Clean(file)
	for {
		dir, last := path.Split(file)
		if dir == "" || !slices.Contains([]string{"*", "**", ".*", "?*", ".[!.]*", ".[^.]*", ".??*"}, last) {
			return file
		}
		if file = strings.TrimSuffix(dir, "/"); file == "" {
			return "/"
		}
	}
}

// ownHome stands for the home directory of whoever runs the script.
const ownHome = "/home/~"

var systemPaths = [...]string{
	"/", "/bin", "/boot", "/dev", "/etc", "/home", "/lib", "/lib32", "/lib64", "/opt", "/proc", "/root", "/sbin", "/srv",
	"/sys", "/usr", "/var", "/usr/bin", "/usr/include", "/usr/lib", "/usr/lib64", "/usr/libexec", "/usr/local", "/usr/sbin",
	"/usr/share", "/var/lib", "/boot/efi", "/etc/passwd", "/etc/shadow", "/etc/sudoers",
	"/applications", "/library", "/private", "/system", "/users",
}

func isRoot(file string) bool { return file == "/" }

// isSystem reports whether a path, or a glob, names something that the system cannot do without.
func isSystem(file string) bool {
	const longest = 64
	if !path.IsAbs(file) || len(file) > longest {
		return false
	}
	file = strings.ToLower(file) // macOS ignores case.
	if !strings.ContainsAny(file, "*?[") {
		return slices.Contains(systemPaths[:], file)
	}
	return slices.ContainsFunc(systemPaths[:], func(system string) bool {
		matched, err := path.Match(file, system)
		return matched && err == nil
	})
}

func isHome(file string) bool {
	dir, user := path.Split(file)
	// Homebrew keeps its packages in /home/linuxbrew, which CI jobs remove to make room.
	return (dir == "/home/" || dir == "/Users/") && user != "linuxbrew"
}

var diskName = lazyRegexp(`^((s|h|v|xv)d[a-zX*?\[` + unknown + `]|(nvme|mmcblk|md|dm-|r?disk)[0-9N*?\[` + unknown + `]|(mapper|md|disk)/.|root$)`)

func isDisk(file string) bool {
	name, ok := strings.CutPrefix(file, "/dev/")
	return ok && name != "null" && diskName().MatchString(name)
}
