package config

import (
	"errors"
	"regexp"
	"regexp/syntax"

	"github.com/wiggum/wiggum/rules"
)

// A few bytes such as `a{1000}` compile to a thousand instructions, so a file's size is no bound.
const (
	maxPattern      = 4096
	maxInstructions = 100_000 // of all the patterns in a file
)

func expression() kind[*regexp.Regexp] {
	source := filled("a regular expression")
	read := func(n node, into **regexp.Regexp) bool {
		if n.report.instructions > maxInstructions || !source.read(n, new(string)) {
			return false
		}
		if len(n.Value) > maxPattern {
			n.fail("holds a pattern of more than %d bytes; split it.", maxPattern)
			return false
		}
		compiled, size, err := compile(n.Value) // Spaces at the ends count here.
		n.report.instructions += size
		switch fault, invalid := errors.AsType[*syntax.Error](err); {
		case invalid:
			n.fail("must be a regular expression in RE2 syntax, but %s is not: %s at %s.", n.found(), fault.Code, rules.Code(fault.Expr))
		case n.report.instructions > maxInstructions:
			n.fail("is too much to compile; use fewer patterns, or smaller counts in braces.")
		case compiled.MatchString(""):
			n.fail("holds %s, which matches even empty text; make it narrower.", n.found())
		default:
			*into = compiled
		}
		return *into != nil
	}
	return kind[*regexp.Regexp]{read, func(*regexp.Regexp) schema { return source.schema("") }}
}

func compile(pattern string) (compiled *regexp.Regexp, instructions int, err error) {
	tree, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return nil, 0, err
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil {
		return nil, 0, err
	}
	compiled, err = regexp.Compile(pattern)
	return compiled, len(program.Inst), err
}
