package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// JUnit, kotlin.test and Kotest.
var kotlin = sync.OnceValue(func() *language {
	lexicon := cLike(verbatim(`"""`, `"""`), oneLine("`"))
	return &language{
		lexicon:     lexicon,
		runnerFinds: lazy.Pattern(`(Tests?|Spec|IT)\.kt$|(^|/)src/\w*[tT]est/`),
		definition:  lazy.Pattern(`\b(?:fun|class)\s+(\w+|"_*")`),
		testMarker:  lazy.Pattern(jvmTestMarker),
		testCall:    lazy.Pattern(`^\s*(?:x?(?:test|it|should)\(|"_*"(?:\.config\(.*\))?\s*\{)`),
		groupCall:   lazy.Pattern(`^\s*x?(?:describe|context)\(`),
		dialect:     dialect{trailingBlocks: true},
		checking:    jvmChecking(),
		silencers: append(jvmSilencers(),
			silences(Skips, noCondition, "x", `^\s*x(?:test|it|should|describe|context|[gG]iven|[wW]hen|[tT]hen|feature|scenario|expect)\(`),
			silences(Skips, noCondition, `"`, kotestTitle).only(titleStarting("!")),
			silences(Focuses, noCondition, `"`, kotestTitle).only(titleStarting("f:"))),
	}
})

const kotestTitle = `^\s*(?:(?:test|it|should|describe|context|given)\()?("_+")\)?\s*\{`

// titleStarting finds Kotest's marks, which stand at the start of a test's title.
func titleStarting(mark string) placeTest {
	return func(e *excerpt, offset int, _ Declaration) bool { return strings.HasPrefix(e.raw[offset:], mark) }
}
