package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// Jest, Vitest, Mocha, Jasmine, Playwright, Cypress, AVA, Bun and node:test, in JavaScript and TypeScript.
var javascript = sync.OnceValue(func() *language {
	const (
		modifier = `(?:\s*\.(?:skip|only|fixme|fails?|failing|concurrent|sequential|serial|parallel|describe|each|for|skipIf|runIf|if))`
		subject  = `(?:^|[^.\w$])(?:it|test|describe|suite|context|specify|(?:Deno|t)\.test|QUnit(?:\.module)?)` + modifier + `*`
	)
	lexicon := cLike()
	lexicon.special = scriptLiteral
	return &language{
		dialect:       dialect{commasPartBlocks: true, optionsInObject: true, conditionalCalls: true},
		testCallHints: []string{"test", "specify", "it(", "it.", "it ", "it\t", `it"`},
		lexicon:       lexicon,
		runnerFinds:   lazy.Pattern(`(^|/)__tests__/|[._-](test|spec|cy|e2e)(-d)?\.\w+$|(^|/)test([.-][^/]*)?\.\w+$`),
		definition:    lazy.Pattern(`^\s*(?:export\s+)?(?:async\s+)?function\s+([\w$]+)`),
		testCall:      lazy.Pattern(`(?:^|[{;)>])\s*(?:await\s+)?(?:[xf]?it|x?test|specify|(?:t|Deno)\.test)` + strings.Replace(modifier, "describe|", "", 1) + `*\s*[("]`),
		groupCall:     lazy.Pattern(`^\s*(?:[xf]?describe|x?context|suite|test\.describe)` + modifier + `*\s*[("]`),
		checking: checking{
			asserts:      lazy.Pattern(`^(?:chai\.|t\.|vi\.)?(?:assert\w*|expect\w*)(?:\.|$)|\.(?:should|expect)(?:\.|$)|^t\.(?:is|not|ok|true|false|truthy|falsy|like|same|match|regex|snapshot|\w*[eE]qual|\w*[tT]hrows\w*)$`),
			fails:        namesOf(`throw|fail|unreachable`),
			needsMatcher: true,
			leaves:       leavesBy(`return|continue|break|process\.exit`),
			catchesAll:   lazy.Pattern(`^catch\b`),
			muffles:      lazy.Pattern(`\.catch\(_*\)$`),
			muffledEnd:   lazy.Pattern(`\.catch\((?:(?:\(\w*\)|\w+) => (?:\{\s*\}|null|undefined|console\.\w+\(.*\))|console\.\w+|noop)\)\s*$`),
			probe:        probing(`\b(?:JEST_WORKER_ID|VITEST(?:_WORKER_ID|_POOL_ID)?|NODE_TEST_CONTEXT)\b|\b(?:NODE_ENV|MODE)(?:["']\])? ===? ["']test["']|typeof (?:jest|vi|describe) !==? ["']undefined["']`),
		},
		silencers: []silencer{
			silences(Skips, titleOrCheck, "skip fixme", subject+`\s*\.(?:skip|fixme)\b|\b(?:ctx|testInfo|test\.info\(\))\.(?:skip|fixme)\b|^\s*\.skip\("`),
			silences(Skips, noCondition, "skip xit xtest xdescribe xcontext pending ignore",
				`\b(?:this|t)\.skip\(|(?:^|[^.\w$])x(?:it|test|describe|context)[(.]|^\s*pending\(["\)]|\bDeno\.test\.ignore\b`),
			silences(Skips, actsIfTrue, "skipif", subject+`\.skipIf\b`),
			silences(Skips, actsIfFalse, "runif .if", subject+`\.(?:runIf|if)\b`),
			silences(Skips, actsIfTrue, "skip todo ignore", `\b(?:skip|todo|ignore)\s*:`).only(amongOptions),
			silences(ExpectsFailure, titleOrCheck, "fail", subject+`\.(?:fails?|failing)\b`),
			silences(ExpectsFailure, actsIfTrue, "fails", `\bfails\s*:`).only(amongOptions),
			silences(Focuses, noCondition, "only fit fdescribe", subject+`\s*\.only\b|^\s*f(?:it|describe)(?:\("|\.each\b)`),
			silences(Focuses, actsIfTrue, "only", `\bonly\s*:`).only(amongOptions),
			silences(Retries, noCondition, "retr", `\b(?:jest\.retryTimes|this\.retries)\b`),
			silences(Retries, noCondition, "retr", `\bretr(?:y|ies)\s*:`).only(amongOptions),
		},
	}
})

// scriptLiteral measures JavaScript's regular expressions and its templates, which nest.
func scriptLiteral(text string, at int) int {
	if text[at] != '`' {
		return regexpLiteral(text, at)
	}
	var open []byte
	for i := at; i < len(text); i++ {
		inTemplate := len(open) > 0 && open[len(open)-1] == '`'
		switch c := text[i]; {
		case c == '\\':
			i++
		case inTemplate && c == '`', !inTemplate && c == '}':
			if open = open[:len(open)-1]; len(open) == 0 {
				return i + 1 - at
			}
		case inTemplate && strings.HasPrefix(text[i:], "${"):
			open = append(open, '{')
			i++
		case !inTemplate && (c == '`' || c == '{'):
			open = append(open, c)
		}
	}
	return len(text) - at + 1
}
