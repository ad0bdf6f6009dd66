package source

import (
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// xUnit, NUnit and MSTest.
var csharp = sync.OnceValue(func() *language {
	const attribute = `(?:^\s*\[|\]\s*\[|^\s*\[.*,)\s*(?:\w+\.)*`
	return &language{
		dialect:     dialect{bracketedAnnotations: true, valueIsReason: true},
		lexicon:     cLike(verbatim(`"""`, `"""`), verbatim(`@"`, `"`)),
		runnerFinds: lazy.Pattern(`(Tests?|Specs?|Facts|Fixture)\.cs$|(^|[/.])\w*[tT]ests?/`),
		definition:  lazy.Pattern(`\b(?:void|Task|ValueTask|class)\s+(\w+)`),
		testMarker:  lazy.Pattern(attribute + `(?:Test|TestCase|TestCaseSource|\w*TestMethod|\w*Fact|\w*Theory)\s*[\](,]`),
		checking: checking{
			asserts:        namesOf(`\w*Assert\w*|Should\w*|Verify\w*|Received\w*|DidNotReceive\w*`),
			fails:          lazy.Pattern(`^(?:throw|Assert\.Fail)$`),
			expects:        lazy.Pattern(`\bExpected(?:Exception|Result)\b`),
			leaves:         leavesBy(`return|continue|break|Assert\.Pass|Environment\.Exit`),
			catchesAll:     lazy.Pattern(`^catch(?: ?\((?:System\.)?Exception(?: \w+)?\))?$`),
			catchesFailure: lazy.Pattern(`^catch ?\([\w.]*(?:Assert\w*|Xunit|Equal|True)Exception(?: \w+)?\)$`),
			probe:          probing(`\.(?:Contains|StartsWith|Equals)\("(?i:testhost|xunit|nunit|Microsoft\.VisualStudio\.TestPlatform)[\w.]*"`),
		},
		silencers: []silencer{
			silences(Skips, noCondition, "ignore explicit skip", attribute+`(Ignore|Explicit|Skip)(?:Attribute)?\s*[\](,]`),
			silences(Skips, noCondition, "assert. #if", `\bAssert\.(?:Ignore|Inconclusive|Skip)\b|^\s*#if\s+false\b`),
			silences(Skips, actsIfTrue, "skip ignore explicit", `\b((?:Skip|Ignore|Explicit)\s*=)[^=]`).only(amongOptions),
			silences(Skips, actsIfTrue, "skip", `\b(?:Skip\.If|Assert\.SkipWhen)\b`),
			silences(Skips, actsIfFalse, "skip assume", `\b(?:Skip\.IfNot|Assert\.SkipUnless|Assume\.That)\b`),
			silences(Retries, noCondition, "retry", attribute+`(Retry(?:Fact|Theory)?)\s*[\](,]`),
		},
	}
})
