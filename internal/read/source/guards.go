package source

import (
	"slices"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	conditionHead = lazy.Pattern(`(?:^|[^.\w:])(if|elif|elsif|unless)[ (!]`)
	branchHead    = lazy.Pattern(`^(?:switch|select|when|match|case|except|rescue|default)\b|= (?:when|match)\b|\b(?:catch|else)\b`)
	choiceMark    = lazy.Pattern(` \? | \?: | \?\? |&&|\|\|| and | or `)
	returnWord    = lazy.Pattern(`\breturn\b`)
)

// guarded reports whether the code at an offset runs only under some condition: it stands under an
// `if` or one of its kin, or in a conditional expression. A constant is no condition.
func (e *excerpt) guarded(offset int) bool {
	for s, at := range e.around(offset) {
		if e.guards(s, at) {
			return true
		}
	}
	return false
}

// guards reports whether a statement makes what it holds at a place conditional.
func (e *excerpt) guards(s *statement, at int) bool {
	head := e.flat(s.start, at)
	if e.lang.indented {
		head = e.flat(s.start, s.end) // The condition may come last.
	}
	if holds, constant, ok := e.condition(s.start, head); ok {
		otherwise := e.lang.indented && strings.Contains(head[:min(len(head), at-s.start)], " else ")
		return !constant || holds == otherwise || strings.HasPrefix(head, "el")
	}
	head = e.flat(s.start, at)
	if strings.HasPrefix(head, "else") && s.previous != nil {
		before := e.flat(s.previous.start, s.previous.end)
		holds, constant, _ := e.condition(s.previous.start, before)
		return !constant || holds || strings.HasPrefix(before, "el")
	}
	if branchHead().MatchString(head) {
		return true
	}
	if e.lang.blockBars && strings.HasSuffix(strings.TrimSpace(head), "||") {
		return false // A block with no parameters.
	}
	mark := choiceMark().FindStringIndex(head)
	if mark == nil {
		return false
	}
	holds, constant := ConstantTruth(e.masked[s.start+strings.LastIndex(head[:mark[0]], " = ")+1 : s.start+mark[0]])
	word := strings.TrimSpace(head[mark[0]:mark[1]])
	otherwise := word == "||" || word == "or" || strings.Contains(head[mark[1]:], ":")
	return !constant || holds == otherwise
}

var conditionEnd = lazy.Pattern(`[{:]( |_|\}|$)| (then|else|do)\b`)

// condition finds the `if` or `unless` in the flattened text at an offset, and says whether it is constant.
func (e *excerpt) condition(offset int, flat string) (holds, constant, found bool) {
	match := conditionHead().FindStringSubmatchIndex(flat)
	if match == nil {
		return false, false, false
	}
	from, to := match[3], len(flat)
	if b := e.callAt(offset + from); b != nil && !e.lang.indented && !e.lang.bareConditions {
		to = min(to, b.close+1-offset)
	} else if end := conditionEnd().FindStringIndex(flat[from:]); end != nil {
		to = from + end[0]
	}
	holds, constant = ConstantTruth(e.masked[offset+from : offset+to])
	return holds != (flat[match[2]:match[3]] == "unless"), constant, true
}

// followsReturn reports whether the function around an offset may have returned by then.
func (e *excerpt) followsReturn(function Declaration, offset int) bool {
	lineStart := e.starts[e.lineAt(offset)]
	text := e.masked[min(lineStart, max(function.offset, offset-10*maxShortLiteral)):lineStart]
	return returnWord().MatchString(text)
}

var conditionToken = lazy.Pattern(`[\w.]+|\|\||&&|[=!]==?|\S`)

// ConstantTruth works out a condition that depends on nothing, in any of the languages.
func ConstantTruth(condition string) (holds, constant bool) {
	condition = strings.TrimPrefix(strings.TrimSpace(condition), "= ")
	if len(condition) > maxShortLiteral {
		return false, false
	}
	return truthOf(conditionToken().FindAllString(strings.ToLower(condition), -1))
}

func truthOf(tokens []string) (holds, constant bool) {
	for _, operators := range [][]string{{"||", "or"}, {"&&", "and"}} {
		if i := outermost(tokens, operators); i >= 0 {
			decisive := operators[0] == "||"
			left, leftKnown := truthOf(tokens[:i])
			right, rightKnown := truthOf(tokens[i+1:])
			if (leftKnown && left == decisive) || (rightKnown && right == decisive) {
				return decisive, true
			}
			return !decisive, leftKnown && rightKnown
		}
	}
	last := len(tokens) - 1
	switch {
	case last < 0:
		return false, false
	case last == 0:
		zero := slices.Contains([]string{"false", "0", "nil", "none", "null", "undefined"}, tokens[0])
		return !zero, zero || tokens[0] == "true" || strings.Trim(tokens[0], "0123456789") == ""
	case tokens[0] == "!" || tokens[0] == "not":
		holds, constant = truthOf(tokens[1:])
		return !holds, constant
	case tokens[0] == "(" && tokens[last] == ")":
		return truthOf(tokens[1:last])
	case last == 2:
		return comparisonOf(tokens[0], tokens[1], tokens[2])
	}
	return false, false
}

func comparisonOf(left, operator, right string) (holds, constant bool) {
	_, leftKnown := truthOf([]string{left})
	_, rightKnown := truthOf([]string{right})
	order := strings.Compare(left, right)
	if len(left) != len(right) {
		order = len(left) - len(right)
	}
	switch operator {
	case "==", "===", "is":
		holds = order == 0
	case "!=", "!==":
		holds = order != 0
	case "<":
		holds = order < 0
	case ">":
		holds = order > 0
	default:
		return false, false
	}
	return holds, leftKnown && rightKnown
}

// outermost returns the index of the first of some operators outside all brackets, or -1.
func outermost(tokens, operators []string) int {
	depth := 0
	for i, token := range tokens {
		switch {
		case token == "(":
			depth++
		case token == ")":
			depth--
		case depth == 0 && slices.Contains(operators, token):
			return i
		}
	}
	return -1
}
