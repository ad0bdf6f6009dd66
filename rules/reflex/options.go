package reflex

import (
	"slices"
	"strings"
)

// options is a command line taken apart, so that a flag's value is never taken for a flag or a subcommand.
type options struct {
	flags    []flagValue
	operands []string
	// abbreviated is whether the program accepts the start of a long flag, as git does.
	abbreviated bool
}

type flagValue struct{ name, value string }

// readOptions takes arguments apart. valued lists the flags that take a value, with spaces between;
// a letter followed by "=" takes only one that is attached.
func readOptions(args []string, valued string) (o options) {
	takes := func(name string) bool { return strings.Contains(" "+valued+" ", " "+name+" ") }
	for i := 0; i < len(args); i++ {
		add := func(name, value string, attached bool) {
			if !attached && takes(name) && i+1 < len(args) {
				i++
				value = args[i]
			}
			o.flags = append(o.flags, flagValue{name, value})
		}
		switch arg := args[i]; {
		case arg == "--":
			o.operands = append(o.operands, args[i+1:]...)
			return o
		case strings.HasPrefix(arg, "--"):
			add(strings.Cut(arg, "="))
		case isFlag(arg):
			for letters := arg[1:]; letters != ""; {
				name, rest := "-"+letters[:1], letters[1:]
				if takes(name) || takes(name+"=") {
					add(name, strings.TrimPrefix(rest, "="), rest != "")
					break
				}
				add(name, "", true)
				letters = rest
			}
		default:
			o.operands = append(o.operands, arg)
		}
	}
	return o
}

// values returns the value of each use of some flags.
func (o options) values(names ...string) (values []string) {
	const shortest = len("--abc")
	for _, f := range o.flags {
		if slices.ContainsFunc(names, func(name string) bool {
			return name == f.name || o.abbreviated && len(f.name) >= shortest && strings.HasPrefix(name, f.name)
		}) {
			values = append(values, f.value)
		}
	}
	return values
}

// has reports whether one of some flags is given, and not turned off by its value.
func (o options) has(names ...string) bool {
	return slices.ContainsFunc(o.values(names...), func(value string) bool { return value != "false" && value != "none" })
}

// onlyShows reports whether the command prints its help, or what it would do.
func (o options) onlyShows() bool { return o.has("--help", "--dry-run", "--dryrun") }

// does reports whether the command really runs one of some subcommands, each of a word or more.
func (o options) does(subcommands ...string) bool {
	return !o.onlyShows() && slices.ContainsFunc(subcommands, func(subcommand string) bool {
		words := strings.Fields(subcommand)
		return len(o.operands) >= len(words) && slices.Equal(o.operands[:len(words)], words)
	})
}

// doesAnywhere is does for programs with more flags than can be listed, whose values may come first.
func (o options) doesAnywhere(subcommands ...string) bool {
	for rest := o.operands; len(rest) > 0; rest = rest[1:] {
		if (options{operands: rest}).does(subcommands...) {
			return !o.onlyShows()
		}
	}
	return false
}

// environment is what the packs need to know of a command's variables.
type environment struct{ hooksOff, testing bool }

func (e *environment) set(name, value string) {
	switch name {
	case "HUSKY", "LEFTHOOK":
		e.hooksOff = value == "0" || value == "false"
	case "RAILS_ENV", "APP_ENV":
		e.testing = value == "test" || value == "testing"
	}
}

// with returns the environment after those of some words that are assignments.
func (e environment) with(words []string) environment {
	for _, word := range words {
		if name, value, ok := strings.Cut(word, "="); ok {
			e.set(name, value)
		}
	}
	return e
}
