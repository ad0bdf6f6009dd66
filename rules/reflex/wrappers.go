package reflex

import (
	"slices"
	"strings"
	"sync"
)

// wrapper is a program that runs the command in its arguments.
type wrapper struct {
	valued   string // the letters of the options that take a value
	long     string // the long options that take one
	operands int    // how many operands come before the command
	// joins is whether it hands its words to a shell as one script.
	joins bool
}

var wrappers = sync.OnceValue(func() map[string]wrapper {
	return map[string]wrapper{
		"sudo":    {valued: "CDghpRrTtUu", long: "--user --group --chdir --host --prompt --role --type --chroot"},
		"doas":    {valued: "Cu"},
		"pkexec":  {long: "--user"},
		"env":     {valued: "uCP", long: "--unset --chdir"},
		"exec":    {valued: "a"},
		"nice":    {valued: "n", long: "--adjustment"},
		"ionice":  {valued: "cn", long: "--class --classdata"},
		"stdbuf":  {valued: "ioe"},
		"time":    {valued: "fo", long: "--format --output"},
		"timeout": {valued: "ks", long: "--kill-after --signal", operands: 1},
		"xargs":   {valued: "adEILnPs", long: "--max-args --max-procs --delimiter --arg-file"},
		"flock":   {valued: "wE", long: "--timeout", operands: 1},
		"ssh":     {valued: "BbcDEeFIiJLlmOopQRSWw", operands: 1, joins: true},
		"watch":   {valued: "n", long: "--interval", joins: true},
		"eval":    {joins: true},
		"chroot":  {operands: 1}, "gosu": {operands: 1}, "su-exec": {operands: 1}, "taskset": {operands: 1}, "chrt": {operands: 1},
		"command": {}, "builtin": {}, "nohup": {}, "setsid": {}, "busybox": {}, "toybox": {}, "unshare": {}, "systemd-run": {},
	}
})

// split parts a wrapper's own arguments from the command that it runs.
func (w wrapper) split(args []string) (own, command []string) {
	i, operands := 0, w.operands
	for ; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--"):
			if slices.Contains(strings.Fields(w.long), arg) {
				i++
			}
		case isFlag(arg):
			if strings.IndexAny(arg, w.valued) == len(arg)-1 {
				i++
			}
		case operands > 0:
			operands--
		case w.joins || !strings.Contains(arg, "="):
			return args[:i], args[i:]
		}
	}
	return args, nil
}

func isShell(name string) bool {
	return slices.Contains([]string{"sh", "bash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "csh", "tcsh"}, name)
}

func isInterpreter(name string) bool {
	return slices.Contains([]string{"python", "perl", "ruby", "node", "php"}, strings.TrimRight(name, "0123456789."))
}

// takesText reports whether a program's arguments are known to be no command.
func takesText(name string) bool {
	switch name {
	case "git", "gh", "grep", "egrep", "fgrep", "rg", "ag", "man", "info", "help", "tldr", "whereis", "type", "hash", "ls", "test", "[", ":", "true",
		"false", "logger", "log", "warn", "die", "error", "print", "say", "wiggum", "aws", "gsutil", "hdfs", "svn", "hg":
		return true
	}
	return false
}

// suArguments returns the user and the script that su or runuser is given.
func suArguments(args []string) (user, script string) {
	_, rest := wrapper{valued: "cgGsw", long: "--command --group --shell"}.split(args)
	if len(rest) > 0 {
		user = rest[0]
	}
	return user, call{args: args}.option("c", "--command")
}

// inlineCode returns the program that an interpreter is given in its arguments or its input.
func (c call) inlineCode() string {
	for i, arg := range c.args {
		if isFlag(arg) && i+1 < len(c.args) && (arg == "--eval" || arg[len(arg)-1] != '-' && strings.ContainsAny(arg[len(arg)-1:], "ceEr")) {
			return c.args[i+1]
		}
	}
	if c.firstOperand() == "" {
		return c.stdin.text
	}
	return ""
}
