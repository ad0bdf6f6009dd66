package source

import (
	"path"
	"regexp"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// pattern is compiled when it is first tried.
type pattern = func() *regexp.Regexp

// language is all that differs between programming languages and their usual test frameworks.
// Its patterns are tried on single lines, masked, so every string in them reads "___".
type language struct {
	lexicon
	dialect
	checking

	// runnerFinds matches the paths in which runners look for tests by default. With onlyThere, they
	// cannot be told to look elsewhere.
	runnerFinds pattern
	onlyThere   bool
	// collects, if set, reports whether a runner that reads the file finds a test where it stands.
	collects func(e *excerpt, test Declaration) bool
	// excludesFile matches a line that takes its file out of every build.
	excludesFile pattern
	// inlineTests is the mark of a module of tests inside a source file, where they may stand there.
	inlineTests string

	// definition captures the name of a function, class or module.
	definition pattern
	// testName matches the functions that are tests by their name.
	testName pattern
	// groupPrefix starts the name of a class whose tests are collected, if only those are.
	groupPrefix string
	// testMarker matches an annotation that makes a test of the next function.
	testMarker pattern
	// testCall and groupCall match up to the title of a test, or of a group of tests.
	testCall, groupCall pattern
	// testCallHints, if set, spares a slow testCall the lines that have none of them.
	testCallHints []string

	// A report names a test by its file, unless by its package, with its subtests after it, or by its module.
	reportsByPackage, moduleInTestName bool

	silencers []silencer
}

// dialect is how a language's statements and conditions differ from Java's.
type dialect struct {
	indented         bool // blocks go by indentation
	bracesHoldData   bool // braces never hold statements
	commasPartBlocks bool // braces may hold an object, whose entries commas part
	headerClauses    bool // a semicolon may stand in the head of an `if`
	bareConditions   bool // a condition has no brackets of its own
	trailingBlocks   bool // a call may take a block in place of brackets
	blockBars        bool // a block's parameters stand between bars

	bracketedAnnotations bool // [Like] this
	optionsInObject      bool // a test's options are an object among its arguments
	conditionalCalls     bool // test.skip(condition, reason) declares no test
	valueIsReason        bool // in Skip = X, X is a reason
	evaluatesStrings     bool // a string that is given as a condition is code
	conditionPlace       conditionPlace
	alwaysTrue           []string // conditions that hold wherever tests run
}

// conditionPlace says which of a silencer's arguments is its condition.
type conditionPlace uint8

const (
	firstNonString conditionPlace = iota
	firstPositional
	firstArgument
)

// silencer is one way to keep a test from failing.
type silencer struct {
	effect Effect
	// hints holds words of which a line must have one, in lower case, to be worth the pattern.
	hints   []string
	pattern pattern
	takes   argument
	// where, if set, says whether it counts at a place.
	where placeTest
}

// placeTest judges the place of a silencer's marker, which belongs to some Declaration or to none.
type placeTest func(e *excerpt, offset int, owner Declaration) bool

// Effect is what a silencer does, as the end of a sentence about it.
type Effect string

// The effects.
const (
	Skips          Effect = "skips"
	ExpectsFailure Effect = "expects the failure of"
	Focuses        Effect = "skips every test but"
	Retries        Effect = "retries"
)

// argument is what follows a silencer, in brackets or as its value.
type argument uint8

const (
	noCondition     argument = iota
	actsIfTrue               // a condition, if anything
	actsIfFalse              // a condition
	titleOrCheck             // a title and a body, or else a condition
	namesACondition          // whatever follows, the silencer itself is a condition
)

func silences(effect Effect, takes argument, hints, expr string) silencer {
	return silencer{effect: effect, takes: takes, hints: strings.Fields(hints), pattern: lazy.Pattern(expr)}
}

func (s silencer) only(where placeTest) silencer {
	s.where = where
	return s
}

// languageOf returns nil for a file in any other language.
func languageOf(file string) *language {
	switch strings.ToLower(path.Ext(file)) {
	case ".go":
		return golang()
	case ".py":
		return python()
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts":
		return javascript()
	case ".rs":
		return rust()
	case ".java":
		return java()
	case ".kt":
		return kotlin()
	case ".rb":
		return ruby()
	case ".cs":
		return csharp()
	}
	return nil
}

// cLike returns the lexicon of the C family, with some more ways to quote.
func cLike(quotes ...quoting) lexicon {
	return lexicon{comment: "//", blockComment: [2]string{"/*", "*/"}, quotes: append(quotes, oneLine(`"`), oneLine(`'`))}
}

func (l lexicon) obeying(directive string) lexicon {
	l.directive = lazy.Pattern(directive)
	return l
}

func oneLine(mark string) quoting   { return quoting{open: mark, close: mark} }
func manyLines(mark string) quoting { return quoting{open: mark, close: mark, multiline: true} }
func verbatim(open, end string) quoting {
	return quoting{open: open, close: end, multiline: true, raw: true}
}
