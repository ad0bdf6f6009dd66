package source

import (
	"iter"
	"path"
	"slices"
	"strings"
	"unicode"
)

// ModuleNames lists the names that a file is loaded by.
func ModuleNames(file string) []string {
	file = strings.ReplaceAll(file, " ", "-")
	name := path.Base(file)
	first, _, _ := strings.Cut(strings.TrimLeft(name, "._"), ".")
	// These stand for the folder that they are in.
	entries := []string{"index", "mod", "init__", "main", "lib", "action", "package", "Cargo", "Dockerfile", "Containerfile", "Makefile", "SKILL"}
	if slices.Contains(entries, first) {
		return []string{name, path.Base(path.Dir(file))}
	}
	return []string{name, Stem(file), first}
}

// Stem is a file's name without its extension.
func Stem(file string) string {
	name := strings.TrimLeft(path.Base(file), ".")
	return strings.TrimSuffix(name, path.Ext(name))
}

// IsWordRune reports whether a character may be part of a name.
func IsWordRune(c rune) bool {
	return c == '_' || unicode.IsLetter(c) || unicode.IsDigit(c) || unicode.IsMark(c)
}

// NamesIn yields, with its offset, each run such as "a-b.c", then each of its parts between dots, then each word.
func NamesIn(text string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for _, joiners := range []string{"-.", "-", ""} {
			start := -1
			for i, c := range text + " " {
				inside := IsWordRune(c) || strings.ContainsRune(joiners, c)
				if inside && start < 0 {
					start = i
				} else if !inside && start >= 0 {
					if !yield(start, strings.TrimRight(text[start:i], ".")) {
						return
					}
					start = -1
				}
			}
		}
	}
}

// IsCommonName reports whether so many files define a name that its use points at none of them.
func IsCommonName(name string) bool {
	common := []string{
		"main", "init", "new", "run", "get", "set", "add", "len", "err", "log", "app", "ctx", "string", "error", "close", "read", "write",
		"name", "type", "test", "setup", "start", "stop", "next", "reset", "config", "options", "result", "data", "value", "path", "logger", "default", "from",
		"append", "scan", "status", "none", "update", "create", "open", "parse", "format", "client", "server", "func",
	}
	return len(name) < 3 || strings.HasPrefix(name, "__") || slices.Contains(common, strings.ToLower(name))
}

// AreStrangers reports whether two files are in languages that do not call each other by plain names.
func AreStrangers(a, b string) bool {
	first, second := languageOf(a), languageOf(b)
	onTheJVM := func(l *language) bool { return l == java() || l == kotlin() }
	return first != nil && second != nil && first != second && (!onTheJVM(first) || !onTheJVM(second))
}
