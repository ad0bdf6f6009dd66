package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// comparisons is what the libraries' own assertions are named by. A project's own may run its code on the literals.
const comparisons = `(?:are|strict|deep|is|not|no|be|_)*(?:that|equal(?:s|to|f|values)?|eql?|ne|true|false|truthy|nil|null|none|error|empty|same|ok|in|greater|less)`

var (
	operandToken = lazy.Pattern(`"_*"|\[\]|\{\}|\.?[\pL\w]+[(!]?`)
	// assertionWord matches the words of which assertions are made in any of the languages, and matcherWord
	// those that are only when they are called or follow a dot.
	assertionWord = lazy.Pattern(`^(?:(?i:(?:debug_)?(?:assert|refute|should|must_|wont_)(?:` + comparisons + `|be|not|ions)?)|expect|require|_|t|self|await|Is` +
		`|to|to_not|not_to|not|is|in|and|or|be|be_\w+|eql?)$`)
	matcherWord = lazy.Pattern(`^(?:(?i:` + comparisons + `)|Not|Be|Pass|deep|to(?:Be|Equal|Strict|Contain|Match|Have)\w*)$`)
	literal     = lazy.Pattern(`^(?:["\d\[{]|(?:[tT]rue|false|False|None|nil|null|undefined)$)`)
	falsehood   = lazy.Pattern(`^(?:false|False|0)$`)
	denial      = lazy.Pattern(`(?i)\w(?:false|falsy|falsey)|[. ]false\(|not|refute|wont_|_ne\b|![^(]`)
	interpolate = lazy.Pattern(`\$[{\w"]|#\{`)
	// truism matches what holds whatever it is said of: `or True`, true with a message, a length of no less than none, a pair.
	truism = lazy.Pattern(`(?:\|\||\bor) [tT]rue\b|[ (][tT]rue (?:\|\||or\b)|^(?:\w+\.)?(?:assert!?|assertTrue|(?:Is)?True|ok)[ (](?:t, )?[tT]rue,` +
		`|^assert len\([^()]*\) >= 0\s*(?:,|$)|^expect\([\w.]+\.length\)\.toBeGreaterThanOrEqual\(0\)\s*$|^assert \([^(),]+, "_*"\)\s*$`)
)

// isConstant reports whether an assertion passes whatever the program does: it is about literals, or compares a thing with itself.
func (e *excerpt) isConstant(s *statement) bool {
	if s == nil || s.end-s.start > maxShortLiteral {
		return false
	}
	masked := e.masked[s.start:s.end]
	var operands []string
	onlyLiterals, runsCode := !interpolate().MatchString(e.raw[s.start:s.end]), false
	for _, at := range operandToken().FindAllStringIndex(masked, -1) {
		token := masked[at[0]:at[1]]
		word := strings.Trim(token, ".(!")
		isCall, isMember := token[len(token)-1] == '(' || token[len(token)-1] == '!', token[0] == '.'
		switch {
		case assertionWord().MatchString(word), (isCall || isMember) && matcherWord().MatchString(word):
		case isCall:
			runsCode = true
		default:
			operands = append(operands, e.raw[s.start+at[0]:s.start+at[1]])
			onlyLiterals = onlyLiterals && literal().MatchString(word)
		}
		if runsCode {
			break
		}
	}
	switch half := len(operands) / 2; {
	case mayBeTruism(masked) && truism().MatchString(masked):
		return true
	case runsCode:
		return false
	case len(operands) == 0:
		return strings.Contains(masked, "Pass")
	case half > 0 && slices.Equal(operands[:half], operands[half:]) && comparesPlainly().MatchString(masked):
		return onlyLiterals || !denial().MatchString(masked)
	case !onlyLiterals:
		return false
	}
	// One that is plainly false stands where the test must not get to.
	return denial().MatchString(masked) || !slices.ContainsFunc(operands[:min(len(operands), 2)], falsehood().MatchString)
}

var comparesPlainly = lazy.Pattern(`(?i)==| is |eq|same|be\b`)

func mayBeTruism(masked string) bool {
	return strings.Contains(masked, "rue") || strings.Contains(masked, "len") || strings.HasPrefix(masked, "assert (")
}
