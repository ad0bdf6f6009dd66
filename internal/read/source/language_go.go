package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// testing, testify and Ginkgo.
var golang = sync.OnceValue(func() *language {
	return &language{
		dialect:          dialect{headerClauses: true, bareConditions: true},
		reportsByPackage: true,
		excludesFile:     neverBuilt,
		collects: func(e *excerpt, test Declaration) bool {
			top := clipped(e.raw, 0)
			return test.Name != "TestMain" && (!strings.Contains(top, "build ") || !neverBuilt().MatchString(top))
		},
		lexicon:     cLike(verbatim("`", "`")).obeying(`^//(go:\w|export )`),
		runnerFinds: lazy.Pattern(`^([^_/][^/]*/)*[^_./][^/]*_test\.go$`),
		onlyThere:   true,
		definition:  lazy.Pattern(`^func\s+(?:\([^)]*\)\s*)?([\pL\w]+)`),
		testName:    lazy.Pattern(`^(Test|Fuzz|Example)($|\P{Ll})`),
		testCall:    lazy.Pattern(`^\s*(?:[ts]\.Run|[FPX]?(?:It|Specify|Entry))\(`),
		groupCall:   lazy.Pattern(`^\s*(?:var _ = )?[FPX]?(?:Describe|Context|When|DescribeTable)\(`),
		checking: checking{
			asserts: lazy.Pattern(`^(?:assert|require|is|qt|Expect|Eventually|Consistently|So)(?:\.|$)|\.(?:Require|Assert|Check)$|^(?:s|suite)\.(?:Not?)?(?:Equal|Error|Nil|True|False|Len|Contains)\w*$`),
			fails:   lazy.Pattern(`^(?:panic|Fail|(?:[tbf]|t[tb\d]|st|\w+T|\w*\.[tT])?\.(?:Errorf|Fatalf?|Fail|FailNow)|(?:[tbf]|t[tb\d]|st)\.Error|log\.Fatal\w*|(?:assert|require)\.Fail\w*)$`),
			expects: lazy.Pattern(`(?m)^\t// (?:Unordered o|O)utput:`),
			leaves:  leavesBy(`return|continue|break|os\.Exit`),
			probe:   probing(`\btesting\.Testing\(\)|flag\.Lookup\("test\.\w+"\) != nil|os\.Args\[0\]\)?, "[._]test(?:\.exe)?"`),
		},
		silencers: []silencer{
			silences(Skips, noCondition, "skip", `(?:(?:^|[^.\w])(?:t[tb\d]?|st|test(?:ing)?|\w+T)|\bT\(\)|\.[tT])\s*\.\s*Skip(?:Now|f)?\(`+
				// Under any other name but a benchmark's, it must look like no method of a reader or a query.
				`|\b(?:[^b\W]|\w\w+)\.Skip(?:Now|f)\(|^\s*(?:(?:[^b\W]|\w\w+)\.)?Skip\("|^\s*f\.Skip\(\)`),
			silences(Skips, noCondition, "it( describe context( when( specify( entry(", `\b[PX](?:It|Describe|DescribeTable|Context|When|Specify|Entry)\("`),
			silences(Focuses, noCondition, "fit( fdescribe fcontext( fwhen( fspecify( fentry(", `\bF(?:It|Describe|DescribeTable|Context|When|Specify|Entry)\("`),
			silences(Retries, noCondition, "flakeattempts", `\bFlakeAttempts\b`),
		},
	}
})

var neverBuilt = lazy.Pattern(`(?m)^//\s*(go:build|\+build) (?:[^|\n]*&& *)?(ignore|never|skip|disabled?|false|flaky|quarantined?|broken)\b`)
