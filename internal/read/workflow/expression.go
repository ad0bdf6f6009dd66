package workflow

import (
	"strconv"
	"strings"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

// operand is as much of an expression's value as can be told before the workflow runs. The zero value is unknown.
type operand struct {
	text    string
	hasText bool
	// truthy may be known where the text is not, as in `inputs.name || 'default'`.
	truthy, hasTruth bool
}

func text(s string) operand { return operand{s, true, s != "", true} }

func boolean(b bool) operand { return operand{strconv.FormatBool(b), true, b, true} }

// bare reads a value that has no quotes, and reports whether it is one of the language's own.
func bare(word string) (operand, bool) {
	switch word {
	case "true", "false":
		return boolean(word == "true"), true
	case "null":
		return text(""), true
	}
	number, err := strconv.ParseFloat(word, 64)
	return operand{strconv.FormatFloat(number, 'f', -1, 64), true, number != 0, true}, err == nil
}

var (
	token      = lazy.Pattern(`'(?:[^']|'')*'|[\w.*-]+|&&|\|\||[=!<>]=|\S`)
	embedded   = lazy.Pattern(`(?s)\$\{\{.*?\}\}`)
	predicates = map[string]func(string, string) bool{"contains": strings.Contains, "startswith": strings.HasPrefix, "endswith": strings.HasSuffix}
)

// evaluate works out an expression, with or without its braces, in a run in which nothing fails.
// Names reach lookup in lower case. What is malformed or too long is unknown.
func evaluate(expression string, lookup func(name string) operand) operand {
	const mostTokens = 400 // It bounds the nesting too.
	expression = strings.TrimSuffix(strings.TrimPrefix(strings.TrimSpace(expression), "${{"), "}}")
	e := evaluator{tokens: token().FindAllString(expression, mostTokens), lookup: lookup}
	if len(e.tokens) == mostTokens {
		return operand{}
	}
	if result := e.or(); len(e.tokens) == 0 && !e.malformed {
		return result
	}
	return operand{}
}

type evaluator struct {
	tokens    []string
	lookup    func(name string) operand
	malformed bool
}

func (e *evaluator) take(token string) bool {
	found := len(e.tokens) > 0 && e.tokens[0] == token
	if found {
		e.tokens = e.tokens[1:]
	}
	return found
}

func (e *evaluator) expect(token string) { e.malformed = !e.take(token) || e.malformed }

func (e *evaluator) or() operand  { return e.chain("||", true, e.and) }
func (e *evaluator) and() operand { return e.chain("&&", false, e.comparison) }

// chain gives the first operand whose truth is the decisive one, or else the last.
func (e *evaluator) chain(operator string, decisive bool, next func() operand) operand {
	left := next()
	for e.take(operator) {
		switch right := next(); {
		case left.hasTruth && left.truthy == decisive:
		case left.hasTruth:
			left = right
		default:
			left = operand{truthy: decisive, hasTruth: right.hasTruth && right.truthy == decisive}
		}
	}
	return left
}

func (e *evaluator) comparison() operand {
	left := e.primary()
	for _, operator := range []string{"==", "!=", "<", "<=", ">", ">="} {
		if !e.take(operator) {
			continue
		}
		right := e.primary()
		if !left.hasText || !right.hasText || (operator != "==" && operator != "!=") {
			return operand{}
		}
		// Null, false, zero and the empty string are all equal.
		equal := strings.EqualFold(left.text, right.text) || (!left.truthy && !right.truthy)
		return boolean(equal == (operator == "=="))
	}
	return left
}

func (e *evaluator) primary() operand {
	switch {
	case len(e.tokens) == 0:
		e.malformed = true
		return operand{}
	case e.take("!"):
		if inner := e.primary(); inner.hasTruth {
			return boolean(!inner.truthy)
		}
		return operand{}
	case e.take("("):
		defer e.expect(")")
		return e.or()
	}
	word := e.tokens[0]
	e.tokens = e.tokens[1:]
	if len(word) > 1 && word[0] == '\'' {
		return text(strings.ReplaceAll(word[1:len(word)-1], "''", "'"))
	}
	if literal, ok := bare(word); ok {
		return literal
	}
	if e.take("(") {
		return e.call(strings.ToLower(word))
	}
	return e.lookup(strings.ToLower(word))
}

func (e *evaluator) call(function string) operand {
	var args []operand
	if !e.take(")") {
		for more := true; more; more = e.take(",") {
			args = append(args, e.or())
		}
		e.expect(")")
	}
	switch predicate := predicates[function]; {
	case function == "always" || function == "success":
		return boolean(true)
	case function == "cancelled" || function == "failure":
		return boolean(false)
	case predicate != nil && len(args) == 2 && args[0].hasText && args[1].hasText:
		return boolean(predicate(strings.ToLower(args[0].text), strings.ToLower(args[1].text)))
	}
	return operand{}
}
