package source

import (
	"strings"
	"sync"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// RSpec, Minitest and test-unit.
var ruby = sync.OnceValue(func() *language {
	const (
		declared = `^\s*(?:RSpec\.)?(?:it|specify|example|scenario|describe|context|feature)\b.*,\s*`
		command  = `(?:^|[{;]|\b(?:then|do|and|or|return)\b|&&|\|\|)\s*`
	)
	return &language{
		dialect: dialect{indented: true, blockBars: true},
		lexicon: lexicon{
			comment: "#", blockComment: [2]string{"=begin", "\n=end"},
			quotes: []quoting{oneLine(`"`), oneLine(`'`)}, special: rubyLiteral,
		},
		runnerFinds: lazy.Pattern(`_(spec|test)\.rb$|(^|/)test_[^/]*\.rb$`),
		definition:  lazy.Pattern(`^\s*(?:def|class)\s+(\w+)`),
		testName:    lazy.Pattern(`^test_`),
		testCall:    lazy.Pattern(`^\s*(?:[xf]?(?:it|specify|example|scenario)|test|its)\s*[("{]`),
		groupCall:   lazy.Pattern(`^\s*(?:RSpec\.)?[xf]?(?:describe|context|feature)[ (]\s*["A-Z]`),
		checking: checking{
			asserts:        namesOf(`assert\w*|refute\w*|expect|expects|is_expected|should\w*|must_\w+|wont_\w+`),
			fails:          lazy.Pattern(`^(?:raise|fail|flunk)$`),
			bareCalls:      true,
			leaves:         leavesBy(`return|next|break|exit`),
			catchesAll:     lazy.Pattern(`^rescue(?:$| =>|.*\b(?:Exception|StandardError)\b)`),
			catchesFailure: lazy.Pattern(`^rescue.*(?:Assertion|ExpectationNotMet)`),
			muffles:        lazy.Pattern(`\S rescue (?:nil|false|true)$`),
			probe:          probing(`defined\?\(? ?(?:::)?(?:RSpec|Mini[tT]est)|\benv\.test\?|(?:RAILS|RACK|APP)_ENV["']\] == ["']test["']`),
		},
		silencers: []silencer{
			silences(Skips, noCondition, "skip omit", command+`(skip|omit)(?:\s*$|\(|\s*[";}]|\s+[\w@:])`),
			silences(Skips, noCondition, "x", `^\s*(?:RSpec\.)?(x(?:it|specify|example|scenario|describe|context|feature))\b\s*["({A-Zd]`),
			silences(Skips, noCondition, ":skip :pending", declared+`(:(?:skip|pending))\s*(?:,|\)|do\b|\{)`),
			silences(Skips, actsIfTrue, "skip pending", declared+`((?:skip|pending):|:(?:skip|pending)\s*=>)`),
			silences(ExpectsFailure, noCondition, "pend", command+`(pend(?:ing)?)(?:\s*$|\(|\s*[";}]|\s+[\w@:])`),
			silences(Focuses, noCondition, "fit fdescribe fcontext fspecify fscenario", `^\s*(?:RSpec\.)?(f(?:it|specify|scenario|describe|context))\b\s*["({A-Z]`),
			silences(Focuses, noCondition, "focus", declared+`(:focus\b|focus:\s*true)`),
			silences(Retries, noCondition, "retry", declared+`(retry:|:retry\s*=>)`),
			silences(Retries, noCondition, "retry", `\b(?:default_retry_count\s*=|Minitest::Retry\.use!|run_with_retry\b)`),
		},
	}
})

// rubyLiteral measures regular expressions, percent literals and here documents.
func rubyLiteral(text string, at int) int {
	switch text[at] {
	case '%':
		return percentLiteral(clipped(text, at))
	case '<':
		match := heredocToken().FindStringSubmatch(clipped(text, at))
		if match == nil {
			return 0
		}
		length := 0
		for line := range strings.Lines(text[at:]) {
			if strings.TrimSpace(line) == match[1] {
				return length + len(strings.TrimSuffix(line, "\n"))
			}
			length += len(line)
		}
		return length + 1
	}
	return regexpLiteral(text, at)
}

// percentLiteral measures one such as %w[a b], in which brackets nest.
func percentLiteral(text string) int {
	opening := percentToken().FindString(text)
	if opening == "" {
		return 0
	}
	open, depth := opening[len(opening)-1], 1
	for i := len(opening); i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case open:
			depth++
		case ")]}"[strings.IndexByte("([{", open)]:
			if depth--; depth == 0 {
				return i + 1
			}
		}
	}
	return 0
}
