package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// JUnit 4 and 5, and TestNG.
var java = sync.OnceValue(func() *language {
	return &language{
		// JUnit 5 passes over a private method without a word.
		collects: func(e *excerpt, test Declaration) bool {
			return !strings.Contains(e.maskedLine(test.index), "private ")
		},
		lexicon:     cLike(manyLines(`"""`)),
		runnerFinds: lazy.Pattern(`(^|/)Test[^/]*\.java$|(Tests?|TestCase|Spec|IT)\.java$`),
		definition:  lazy.Pattern(`\b(?:void|class|Dynamic(?:Test|Node|Container)>)\s+(\w+)`),
		testMarker:  lazy.Pattern(jvmTestMarker),
		checking:    jvmChecking(),
		silencers:   jvmSilencers(),
	}
})

const jvmTestMarker = `@(?:\w+\.)*(?:Test|ParameterizedTest|RepeatedTest|RetryingTest|TestFactory|TestTemplate)\b`

func jvmSilencers() []silencer {
	return []silencer{
		silences(Skips, noCondition, "disabled ignore skipexception abort violated",
			`@(?:\w+\.)*(?:Disabled|Ignored?)\b|\bthrow\s+(?:new\s+)?(?:SkipException|TestAbortedException|AssumptionViolatedException)\b|\bAssumptions\.abort\b`),
		silences(Skips, namesACondition, "abled assum", `@(?:\w+\.)*(?:Dis|En)abled(?:On|If|For|In)\w*|\bassum(?:eThat|eNotNull|ingThat)\s*\(`),
		silences(Skips, actsIfFalse, "assumetrue", `\b(assumeTrue)\s*\(`),
		silences(Skips, actsIfTrue, "assumefalse", `\b(assumeFalse)\s*\(`),
		silences(Skips, actsIfFalse, "enabled", `\b(enabled\s*=)[^=]`).only(amongOptions),
		silences(ExpectsFailure, noCondition, "expectedtofail", `@ExpectedToFail\b`),
		silences(ExpectsFailure, noCondition, "assertionerror", `\bexpected(?:Exceptions)?\s*=\s*AssertionError\b`).only(onUntouchedTest),
		silences(Retries, noCondition, "retry repeatedif", `@(?:RetryingTest|RepeatedIfExceptionsTest)\b|\bretryAnalyzer\s*=`),
	}
}

func jvmChecking() checking {
	return checking{
		asserts:        namesOf(`assert\w*|(?:co)?[vV]erify\w*|should[A-Z]\w*|should|expect\w*|andExpect|require|check`),
		fails:          namesOf(`throw|fail`),
		expects:        lazy.Pattern(`@Test ?\(.*\bexpected\w* ?=`),
		leaves:         leavesBy(`return|continue|break|System\.exit`),
		catchesAll:     lazy.Pattern(`^catch ?\(.*\b(?:Throwable|Exception)\b`),
		catchesFailure: lazy.Pattern(`^catch ?\(.*\b(?:Assertion\w*Error|Error|ComparisonFailure)\b`),
		muffles:        lazy.Pattern(`^(?:kotlin\.)?runCatching ?\{_*\}?(?:\s*\.(?:getOrNull\(\)|onFailure ?\{_*\}))?$`),
		probe:          probing(`surefire\.(?:test|real)\.class\.path|org\.gradle\.test\.worker|"org\.junit\.[\w.]*"`),
	}
}
