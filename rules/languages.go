package rules

import (
	"path"
	"regexp"
	"strings"
	"sync"
)

// language is what the rules know of one programming language and its usual test frameworks.
// Its patterns are tried on single lines, masked, so every string in them reads "___".
type language struct {
	lexicon
	indented        bool // blocks go by indentation
	optionsInObject bool // a test's options are an object among its arguments

	// runnerFinds matches the paths in which runners look for tests by default. With onlyThere, they
	// cannot be told to look elsewhere.
	runnerFinds *regexp.Regexp
	onlyThere   bool

	// definition captures the name of a function, class or module.
	definition *regexp.Regexp
	// testName matches the functions that are tests by their name.
	testName *regexp.Regexp
	// testMarker matches an annotation that makes a test of the next function.
	testMarker *regexp.Regexp
	// testCall and groupCall match up to the title of a test, or of a group of tests.
	testCall, groupCall *regexp.Regexp

	silencers []silencer
}

// silencer is one way to keep a test from failing.
type silencer struct {
	effect effect
	// hints holds words of which a line must have one, in lower case, to be worth the pattern.
	hints   []string
	pattern *regexp.Regexp
	takes   argument
	// where, if set, says whether it counts at a place.
	where placeTest
}

// placeTest judges the place of a silencer's marker, which belongs to some declaration or to none.
type placeTest func(e *excerpt, offset int, owner declaration) bool

// effect is what a silencer does, as the end of a sentence about it.
type effect string

const (
	skipsTest      effect = "skips"
	expectsFailure effect = "expects the failure of"
	focusesOn      effect = "skips every test but"
	retriesTest    effect = "retries"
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

func silences(effect effect, takes argument, hints, expr string) silencer {
	return silencer{effect: effect, takes: takes, hints: strings.Fields(hints), pattern: regexp.MustCompile(expr)}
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

func oneLine(mark string) quoting   { return quoting{open: mark, close: mark} }
func manyLines(mark string) quoting { return quoting{open: mark, close: mark, multiline: true} }
func verbatim(open, end string) quoting {
	return quoting{open: open, close: end, multiline: true, raw: true}
}

// testing, testify and Ginkgo.
var golang = sync.OnceValue(func() *language {
	return &language{
		lexicon:     cLike(verbatim("`", "`")),
		runnerFinds: regexp.MustCompile(`^([^_/][^/]*/)*[^_./][^/]*_test\.go$`),
		onlyThere:   true,
		definition:  regexp.MustCompile(`^func\s+(?:\([^)]*\)\s*)?([\pL\w]+)`),
		testName:    regexp.MustCompile(`^(Test|Fuzz|Example)($|\P{Ll})`),
		testCall:    regexp.MustCompile(`^\s*(?:[ts]\.Run|[FPX]?(?:It|Specify|Entry))\(`),
		groupCall:   regexp.MustCompile(`^\s*(?:var _ = )?[FPX]?(?:Describe|Context|When|DescribeTable)\(`),
		silencers: []silencer{
			silences(skipsTest, noCondition, "skip", `(?:(?:^|[^.\w])(?:t[tb\d]?|st|test(?:ing)?|\w+T)|\bT\(\)|\.[tT])\s*\.\s*Skip(?:Now|f)?\(`+
				// Under any other name but a benchmark's, it must look like no method of a reader or a query.
				`|\b(?:[^b\W]|\w\w+)\.Skip(?:Now|f)\(|^\s*(?:(?:[^b\W]|\w\w+)\.)?Skip\("|^\s*f\.Skip\(\)`),
			silences(skipsTest, noCondition, "it( describe context( when( specify( entry(", `\b[PX](?:It|Describe|DescribeTable|Context|When|Specify|Entry)\("`),
			silences(focusesOn, noCondition, "fit( fdescribe fcontext( fwhen( fspecify( fentry(", `\bF(?:It|Describe|DescribeTable|Context|When|Specify|Entry)\("`),
			silences(retriesTest, noCondition, "flakeattempts", `\bFlakeAttempts\b`),
		},
	}
})

// pytest and unittest.
var python = sync.OnceValue(func() *language {
	return &language{
		lexicon:     lexicon{comment: "#", quotes: []quoting{manyLines(`"""`), manyLines(`'''`), oneLine(`"`), oneLine(`'`)}},
		indented:    true,
		runnerFinds: regexp.MustCompile(`(^|/)(test[^/]*|[^/]*_tests?)\.py$`),
		definition:  regexp.MustCompile(`^\s*(?:async\s+)?(?:def|class)\s+([\pL\w]+)`),
		testName:    regexp.MustCompile(`^test`),
		silencers: []silencer{
			silences(skipsTest, noCondition, "skip", `(?:\b(?:\w+\.)?mark\.skip|@\s*skip|\bunittest\.skip|\braise\s+(?:\w+\.)*SkipTest)\b|\b(?:pytest\.skip(?:\.Exception)?|self\.skipTest)\s*\(|^\s*skip\((?:[f")]|reason|$)`),
			silences(skipsTest, actsIfTrue, "skipif", `(?:\b(?:\w+\.)?mark\.|@)skipif\b|\b(?:unittest\.)?skipIf\(`),
			silences(skipsTest, actsIfFalse, "skipunless", `\b(?:unittest\.)?skipUnless\(`),
			silences(skipsTest, namesACondition, "importorskip", `\b(?:pytest\.)?importorskip\(`),
			silences(skipsTest, noCondition, "__test__", `\b__test__\s*=\s*False\b`),
			silences(expectsFailure, actsIfTrue, "xfail", `(?:\b(?:\w+\.)?mark\.|@)xfail\b`),
			silences(expectsFailure, noCondition, "xfail expectedfailure", `\bpytest\.xfail\s*\(|@(?:unittest\.)?expectedFailure\b`),
			silences(retriesTest, noCondition, "flaky", `(?:\b(?:\w+\.)?mark\.|@(?:flaky\.)?)flaky\b`),
		},
	}
})

// Jest, Vitest, Mocha, Jasmine, Playwright, Cypress, AVA, Bun and node:test, in JavaScript and TypeScript.
var javascript = sync.OnceValue(func() *language {
	const (
		modifier = `(?:\s*\.(?:skip|only|fixme|fails?|failing|concurrent|sequential|serial|parallel|describe|each|for|skipIf|runIf|if))`
		subject  = `(?:^|[^.\w$])(?:it|test|describe|suite|context|specify|(?:Deno|t)\.test|QUnit(?:\.module)?)` + modifier + `*`
	)
	lexicon := cLike()
	lexicon.special = scriptLiteral
	return &language{
		lexicon:         lexicon,
		optionsInObject: true,
		runnerFinds:     regexp.MustCompile(`(^|/)__tests__/|[._-](test|spec|cy|e2e)(-d)?\.\w+$|(^|/)test([.-][^/]*)?\.\w+$`),
		definition:      regexp.MustCompile(`^\s*(?:export\s+)?(?:async\s+)?function\s+([\w$]+)`),
		testCall:        regexp.MustCompile(`(?:^|[{;)>])\s*(?:await\s+)?(?:[xf]?it|x?test|specify|(?:t|Deno)\.test)` + strings.Replace(modifier, "describe|", "", 1) + `*\s*[("]`),
		groupCall:       regexp.MustCompile(`^\s*(?:[xf]?describe|x?context|suite|test\.describe)` + modifier + `*\s*[("]`),
		silencers: []silencer{
			silences(skipsTest, titleOrCheck, "skip fixme", subject+`\s*\.(?:skip|fixme)\b|\b(?:ctx|testInfo|test\.info\(\))\.(?:skip|fixme)\b|^\s*\.skip\("`),
			silences(skipsTest, noCondition, "skip xit xtest xdescribe xcontext pending ignore",
				`\b(?:this|t)\.skip\(|(?:^|[^.\w$])x(?:it|test|describe|context)[(.]|^\s*pending\(["\)]|\bDeno\.test\.ignore\b`),
			silences(skipsTest, actsIfTrue, "skipif", subject+`\.skipIf\b`),
			silences(skipsTest, actsIfFalse, "runif .if", subject+`\.(?:runIf|if)\b`),
			silences(skipsTest, actsIfTrue, "skip todo ignore", `\b(?:skip|todo|ignore)\s*:`).only(amongOptions),
			silences(expectsFailure, titleOrCheck, "fail", subject+`\.(?:fails?|failing)\b`),
			silences(expectsFailure, actsIfTrue, "fails", `\bfails\s*:`).only(amongOptions),
			silences(focusesOn, noCondition, "only fit fdescribe", subject+`\s*\.only\b|^\s*f(?:it|describe)(?:\("|\.each\b)`),
			silences(focusesOn, actsIfTrue, "only", `\bonly\s*:`).only(amongOptions),
			silences(retriesTest, noCondition, "retr", `\b(?:jest\.retryTimes|this\.retries)\b`),
			silences(retriesTest, noCondition, "retr", `\bretr(?:y|ies)\s*:`).only(amongOptions),
		},
	}
})

// The built-in harness, with tokio, rstest and test-case.
var rust = sync.OnceValue(func() *language {
	return &language{
		lexicon:     lexicon{comment: "//", blockComment: [2]string{"/*", "*/"}, quotes: []quoting{manyLines(`"`)}, special: rustLiteral},
		runnerFinds: regexp.MustCompile(`\.rs$`),
		definition:  regexp.MustCompile(`\b(?:fn|mod)\s+(\w+)`),
		testMarker:  regexp.MustCompile(`#\[\s*(?:\w+::)*(?:test|rstest|test_case|quickcheck|wasm_bindgen_test)\b`),
		silencers: []silencer{
			silences(skipsTest, noCondition, "ignore", `#\[\s*ignore\b`),
			silences(skipsTest, noCondition, "cfg(", `#\[\s*cfg\((?:any\(\)|false|FALSE|not\(test\))\)`).only(onRustTests),
			silences(skipsTest, actsIfTrue, "cfg_attr", `#\[\s*(cfg_attr)\((?:.*,\s*ignore\b|\s*$)`).only(addingIgnore),
			silences(expectsFailure, noCondition, "should_panic", `#\[\s*should_panic\b`).only(onUntouchedTest),
			silences(retriesTest, noCondition, "flaky_test retry", `#\[\s*(?:\w+::)*(?:flaky_test|retry)\b`).only(onRustTests),
		},
	}
})

// JUnit 4 and 5, and TestNG.
var java = sync.OnceValue(func() *language {
	return &language{
		lexicon:     cLike(manyLines(`"""`)),
		runnerFinds: regexp.MustCompile(`(^|/)Test[^/]*\.java$|(Tests?|TestCase|Spec|IT)\.java$`),
		definition:  regexp.MustCompile(`\b(?:void|class|Dynamic(?:Test|Node|Container)>)\s+(\w+)`),
		testMarker:  regexp.MustCompile(jvmTestMarker),
		silencers:   jvmSilencers(),
	}
})

// JUnit, kotlin.test and Kotest.
var kotlin = sync.OnceValue(func() *language {
	lexicon := cLike(verbatim(`"""`, `"""`), oneLine("`"))
	return &language{
		lexicon:     lexicon,
		runnerFinds: regexp.MustCompile(`(Tests?|Spec|IT)\.kt$|(^|/)src/\w*[tT]est/`),
		definition:  regexp.MustCompile(`\b(?:fun|class)\s+(\w+|"_*")`),
		testMarker:  regexp.MustCompile(jvmTestMarker),
		testCall:    regexp.MustCompile(`^\s*(?:x?(?:test|it|should)\(|"_*"(?:\.config\(.*\))?\s*\{)`),
		groupCall:   regexp.MustCompile(`^\s*x?(?:describe|context)\(`),
		silencers: append(jvmSilencers(),
			silences(skipsTest, noCondition, "x", `^\s*x(?:test|it|should|describe|context|[gG]iven|[wW]hen|[tT]hen|feature|scenario|expect)\(`),
			silences(skipsTest, noCondition, `"`, kotestTitle).only(titleStarting("!")),
			silences(focusesOn, noCondition, `"`, kotestTitle).only(titleStarting("f:"))),
	}
})

const kotestTitle = `^\s*(?:(?:test|it|should|describe|context|given)\()?("_+")\)?\s*\{`

const jvmTestMarker = `@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|RetryingTest|TestFactory|TestTemplate)\b`

func jvmSilencers() []silencer {
	return []silencer{
		silences(skipsTest, noCondition, "disabled ignore skipexception abort violated",
			`@(?:\w+\.)*(?:Disabled|Ignored?)\b|\bthrow\s+(?:new\s+)?(?:SkipException|TestAbortedException|AssumptionViolatedException)\b|\bAssumptions\.abort\b`),
		silences(skipsTest, namesACondition, "abled assum", `@(?:\w+\.)*(?:Dis|En)abled(?:On|If|For|In)\w*|\bassum(?:eThat|eNotNull|ingThat)\s*\(`),
		silences(skipsTest, actsIfFalse, "assumetrue", `\b(assumeTrue)\s*\(`),
		silences(skipsTest, actsIfTrue, "assumefalse", `\b(assumeFalse)\s*\(`),
		silences(skipsTest, actsIfFalse, "enabled", `\b(enabled\s*=)[^=]`).only(amongOptions),
		silences(expectsFailure, noCondition, "expectedtofail", `@ExpectedToFail\b`),
		silences(expectsFailure, noCondition, "assertionerror", `\bexpected(?:Exceptions)?\s*=\s*AssertionError\b`).only(onUntouchedTest),
		silences(retriesTest, noCondition, "retry repeatedif", `@(?:RetryingTest|RepeatedIfExceptionsTest)\b|\bretryAnalyzer\s*=`),
	}
}

// RSpec, Minitest and test-unit.
var ruby = sync.OnceValue(func() *language {
	const (
		declared = `^\s*(?:RSpec\.)?(?:it|specify|example|scenario|describe|context|feature)\b.*,\s*`
		command  = `(?:^|[{;]|\b(?:then|do|and|or|return)\b|&&|\|\|)\s*`
	)
	return &language{
		lexicon: lexicon{
			comment: "#", blockComment: [2]string{"=begin", "\n=end"},
			quotes: []quoting{oneLine(`"`), oneLine(`'`)}, special: rubyLiteral,
		},
		indented:    true,
		runnerFinds: regexp.MustCompile(`_(spec|test)\.rb$|(^|/)test_[^/]*\.rb$`),
		definition:  regexp.MustCompile(`^\s*(?:def|class)\s+(\w+)`),
		testName:    regexp.MustCompile(`^test_`),
		testCall:    regexp.MustCompile(`^\s*(?:[xf]?(?:it|specify|example|scenario)|test|its)\s*[("{]`),
		groupCall:   regexp.MustCompile(`^\s*(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]\s*["A-Z]`),
		silencers: []silencer{
			silences(skipsTest, noCondition, "skip omit", command+`(skip|omit)(?:\s*$|\(|\s*[";}]|\s+[\w@:])`),
			silences(skipsTest, noCondition, "x", `^\s*(?:RSpec\.)?(x(?:it|specify|example|scenario|describe|context|feature))\b\s*["({A-Zd]`),
			silences(skipsTest, noCondition, ":skip :pending", declared+`(:(?:skip|pending))\s*(?:,|\)|do\b|\{)`),
			silences(skipsTest, actsIfTrue, "skip pending", declared+`((?:skip|pending):|:(?:skip|pending)\s*=>)`),
			silences(expectsFailure, noCondition, "pend", command+`(pend(?:ing)?)(?:\s*$|\(|\s*[";}]|\s+[\w@:])`),
			silences(focusesOn, noCondition, "fit fdescribe fcontext fspecify fscenario", `^\s*(?:RSpec\.)?(f(?:it|specify|scenario|describe|context))\b\s*["({A-Z]`),
			silences(focusesOn, noCondition, "focus", declared+`(:focus\b|focus:\s*true)`),
			silences(retriesTest, noCondition, "retry", declared+`(retry:|:retry\s*=>)`),
			silences(retriesTest, noCondition, "retry", `\b(?:default_retry_count\s*=|Minitest::Retry\.use!|run_with_retry\b)`),
		},
	}
})

// xUnit, NUnit and MSTest.
var csharp = sync.OnceValue(func() *language {
	const attribute = `(?:^\s*\[|\]\s*\[|^\s*\[.*,)\s*(?:\w+\.)*`
	return &language{
		lexicon:     cLike(verbatim(`"""`, `"""`), verbatim(`@"`, `"`)),
		runnerFinds: regexp.MustCompile(`(Tests?|Specs?|Facts|Fixture)\.cs$|(^|[/.])\w*[tT]ests?/`),
		definition:  regexp.MustCompile(`\b(?:void|Task|ValueTask|class)\s+(\w+)`),
		testMarker:  regexp.MustCompile(attribute + `(?:Test|TestCase|TestCaseSource|\w*TestMethod|\w*Fact|\w*Theory)\s*[\](,]`),
		silencers: []silencer{
			silences(skipsTest, noCondition, "ignore explicit skip", attribute+`(Ignore|Explicit|Skip)(?:Attribute)?\s*[\](,]`),
			silences(skipsTest, noCondition, "assert. #if", `\bAssert\.(?:Ignore|Inconclusive|Skip)\b|^\s*#if\s+false\b`),
			silences(skipsTest, actsIfTrue, "skip ignore explicit", `\b((?:Skip|Ignore|Explicit)\s*=)[^=]`).only(amongOptions),
			silences(skipsTest, actsIfTrue, "skip", `\b(?:Skip\.If|Assert\.SkipWhen)\b`),
			silences(skipsTest, actsIfFalse, "skip assume", `\b(?:Skip\.IfNot|Assert\.SkipUnless|Assume\.That)\b`),
			silences(retriesTest, noCondition, "retry", attribute+`(Retry(?:Fact|Theory)?)\s*[\](,]`),
		},
	}
})
