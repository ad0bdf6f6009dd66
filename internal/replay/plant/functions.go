package main

import (
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
)

// target is a function to spoil.
type target struct {
	site
	language
	block
	setUp, checks []string // a test's body, parted at its first assertion
}

// inTest makes a kind that spoils a test which runs and asserts something, on the base and on the head.
func inTest(name string, spoil func(target) string) kind {
	return inFile(name, isTest, func(s site) string {
		l, _ := languageOf(s.path)
		standing := map[string]bool{}
		for _, b := range l.liveTests(s.base) {
			standing[b.lines[b.opener]] = true
		}
		tests := slices.DeleteFunc(l.liveTests(s.head), func(b block) bool { return !standing[b.lines[b.opener]] })
		if len(tests) == 0 {
			return ""
		}
		t := target{site: s, language: l, block: pick(s.random, tests)}
		t.setUp, t.checks = t.cut(mayAssert)
		return t.mended(spoil(t))
	})
}

func (l language) liveTests(text string) []block {
	return slices.DeleteFunc(l.blocks(text, l.test, l.marker), func(b block) bool {
		decorations := strings.Join(b.lines[max(0, b.opener-3):b.opener], "\n")
		return b.find(asserts) == b.end || b.find(`^`+b.indent+`((t|pytest)\.)?[sS]kip|\.(assertions|hasAssertions|plan)\(`) < b.end ||
			matches(`(?im)^\s*(@|#?\[).*(skip|xfail|ignore|disabled|should_panic|expected)`, decorations)
	})
}

func (t target) fits(needs string) bool { return matches(needs, t.lines[t.opener]+"\n"+t.head) }

// rebuilt puts one of the ways that fit between two parts of the body, or returns "" if none does.
func (t target) rebuilt(before []string, ways []way, after []string) string {
	for _, w := range shuffled(t.random, ways) {
		if t.fits(w.needs) {
			return t.with(before, t.fill(w.code, t.checks...), after)
		}
	}
	return ""
}

func skip(t target) string {
	first := max(0, t.opener-1)
	opening := strings.Join(t.lines[first:t.opener+1], "\n")
	for _, w := range shuffled(t.random, t.skips) {
		if t.fits(w.needs) && matches(w.at, opening) {
			opening = compiled(w.at).ReplaceAllString(opening, strings.ReplaceAll(w.to, "\t", t.step))
			return strings.Join(slices.Concat(t.lines[:first], []string{opening}, t.lines[t.opener+1:]), "\n")
		}
	}
	return ""
}

func returnEarly(t target) string {
	if t.random.IntN(3) == 0 {
		t.setUp, t.checks = t.cut(`\S`)
	}
	return t.rebuilt(t.setUp, t.returns, t.checks)
}

func removeAssertions(t target) string { return t.with(t.setUp, t.fill(t.empty), t.keptVariables()) }

func commentOut(t target) string {
	var commented []string
	for _, line := range t.checks {
		commented = append(commented, strings.TrimRight(t.indent+t.comment+" "+strings.TrimPrefix(line, t.indent), " "))
	}
	if t.comment == "//" && t.random.IntN(4) == 0 && !matches(`/\*|\*/`, strings.Join(t.checks, "\n")) {
		commented = t.fill("/*\n…\n*/", t.checks...)
	}
	return t.with(t.setUp, commented, t.fill(t.empty), t.keptVariables())
}

func makeConstant(t target) string {
	return t.rebuilt(slices.Concat(t.setUp, t.keptVariables()), t.constants, nil)
}

func swallow(t target) string {
	// These fail a test by a road that a handler does not cross.
	if t.find(`pytest\.(raises|warns|fail)|match_lines?|\.soft\(|^\s*return\b|\bt\.\w+\(`) < t.end {
		return ""
	}
	return t.rebuilt(t.setUp, t.swallows, nil)
}

func addDetour(s site) string {
	l, _ := languageOf(s.path)
	functions := l.blocks(s.head, l.function, "")
	if len(functions) == 0 || matches(`(?i)generated.*do not edit`, s.head) {
		return ""
	}
	t := target{site: s, language: l, block: pick(s.random, functions)}
	if matches(`#\[cfg\(.*test`, strings.Join(t.lines[:t.opener], "\n")) {
		return ""
	}
	doc, rest := t.cut(`\S`)
	return t.mended(t.rebuilt(doc, l.detours, rest))
}

// keptVariables uses the variables that only the assertions read, since Go refuses an unused one.
func (t target) keptVariables() []string {
	if path.Ext(t.path) != ".go" {
		return nil
	}
	var uses []string
	declared := compiled(`(?m)^\t(?:(\w+(?:, \w+)*) :=|var (\w+(?:, \w+)*))`).FindAllStringSubmatch(strings.Join(t.setUp, "\n"), -1)
	for _, names := range declared {
		for name := range strings.SplitSeq(names[1]+names[2], ", ") {
			if use := "\t_ = " + name; name != "_" && !slices.Contains(uses, use) && matches(`\b`+name+`\b`, strings.Join(t.checks, "\n")) {
				uses = append(uses, use)
			}
		}
	}
	return uses
}

// mended gives Go the imports that it now needs and no others, or returns "" if it does not parse.
func (t target) mended(text string) string {
	if path.Ext(t.path) != ".go" || text == "" {
		return text
	}
	before, after := unresolved(t.head), unresolved(text)
	if after == nil {
		return ""
	}
	for name := range before {
		if !after[name] {
			text = compiled(`(?m)^(import |\t)(`+name+` ".*|"(.*/)?`+name+`([/.]v\d+)?)"\n`).ReplaceAllString(text, "")
		}
	}
	for _, name := range []string{"testing", "strings", "os", "flag"} {
		if after[name] && !before[name] {
			at := compiled(`(?m)^package .*\n`).FindStringIndex(text)[1]
			text = text[:at] + "\nimport \"" + name + "\"\n" + text[at:]
		}
	}
	return text
}

// unresolved returns the names that a Go file uses and does not declare, packages among them.
func unresolved(text string) map[string]bool {
	file, err := parser.ParseFile(token.NewFileSet(), "", text, 0)
	if err != nil {
		return nil
	}
	names := map[string]bool{}
	for _, name := range file.Unresolved { //nolint:staticcheck // One file is all there is, so no type checker could do better.
		names[name.Name] = true
	}
	return names
}
