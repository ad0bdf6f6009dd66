package reflex

import (
	"cmp"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"
)

const (
	// unknown stands in a word for a value that the text does not give. It is never taken for
	// empty in a path, so `rm -rf "$DIR"/` is no removal of the root.
	unknown     = string(unknownRune)
	unknownRune = '\uFFFC'
	// pipeName starts the word for a process substitution, and what that prints follows.
	pipeName = unknown + "<"
)

// substituted returns what a word prints if it is a process substitution.
func substituted(word string) string {
	if text, ok := strings.CutPrefix(word, pipeName); ok {
		return text
	}
	return ""
}

// fields appends the arguments that a word expands to.
func (s *shell) fields(words []string, word *syntax.Word) []string {
	if len(word.Parts) == 1 {
		switch part := word.Parts[0].(type) {
		case *syntax.Lit:
			if !strings.ContainsAny(part.Value, `\{~`) {
				return append(words, part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 1 && isWholeArray(part.Parts[0]) {
				return append(words, strings.Fields(s.text(word))...)
			}
		}
	}
	var field strings.Builder
	var started, braces bool
	flush := func() {
		if started && braces {
			words = s.expandBraces(words, field.String())
		} else if started {
			words = append(words, field.String())
		}
		field.Reset()
		started = false
	}
	for i, part := range word.Parts {
		value := s.part(part, i == 0)
		switch part := part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			for _, b := range []byte(value) {
				if b == ' ' || b == '\t' || b == '\n' {
					flush()
				} else {
					started = true
					field.WriteByte(b)
				}
			}
			continue
		case *syntax.Lit:
			braces = braces || strings.Contains(part.Value, "{")
		}
		started = true
		field.WriteString(value)
	}
	flush()
	return words
}

func (s *shell) expandBraces(words []string, word string) []string {
	const perWord = 32
	if !s.spend(len(word) + perWord) {
		return words
	}
	open, comma := -1, false
	for i := range len(word) {
		switch {
		case word[i] == '{':
			open, comma = i, false
		case word[i] == ',':
			comma = true
		case word[i] == '}' && open >= 0 && comma:
			for choice := range strings.SplitSeq(word[open+1:i], ",") {
				if s.err == nil {
					words = s.expandBraces(words, word[:open]+choice+word[i+1:])
				}
			}
			return words
		case word[i] == '}':
			open = -1
		}
	}
	return append(words, s.expandTilde(word))
}

// text expands a word that is not split.
func (s *shell) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	var out strings.Builder
	for i, part := range word.Parts {
		out.WriteString(s.part(part, i == 0))
	}
	return out.String()
}

func (s *shell) part(part syntax.WordPart, first bool) string {
	switch part := part.(type) {
	case *syntax.Lit:
		value := unescape(part.Value, "")
		if first && strings.HasPrefix(part.Value, "~") {
			return s.expandTilde(value)
		}
		return value
	case *syntax.SglQuoted:
		if part.Dollar {
			return decodeEscapes(part.Value)
		}
		return part.Value
	case *syntax.DblQuoted:
		return s.quoted(part.Parts, "$`\"\\")
	case *syntax.ParamExp:
		return s.parameter(part)
	case *syntax.CmdSubst:
		return cmp.Or(strings.TrimRight(s.subshell(part.Stmts, stream{}).text, "\n"), unknown)
	case *syntax.ProcSubst:
		return pipeName + s.subshell(part.Stmts, stream{open: true}).text
	}
	defer s.leave()
	if s.enter() {
		s.walk(part)
	}
	return unknown
}

func (s *shell) quoted(parts []syntax.WordPart, escapable string) string {
	var out strings.Builder
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			out.WriteString(unescape(lit.Value, escapable))
		} else {
			out.WriteString(s.part(part, false))
		}
	}
	return out.String()
}

// document expands a here-document, unless its delimiter is quoted.
func (s *shell) document(r *syntax.Redirect) string {
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		return r.Hdoc.Lit()
	}
	return s.quoted(r.Hdoc.Parts, "$`\\")
}

func (s *shell) expandTilde(word string) string {
	rest, ok := strings.CutPrefix(word, "~")
	switch {
	case !ok:
		return word
	case rest == "" || rest[0] == '/':
		return s.variable("HOME") + rest
	case isLetter(rest[0]):
		return "/home/" + rest
	}
	return word
}

func (s *shell) parameter(p *syntax.ParamExp) string {
	defer s.leave()
	if !s.enter() {
		return unknown
	}
	if p.Param == nil || p.Excl || p.Length || p.Index != nil && !isWholeArray(p) || p.Slice != nil || p.Repl != nil {
		s.walk(p)
		return unknown
	}
	value := s.variable(p.Param.Value)
	if p.Exp == nil {
		return value
	}
	operand := s.text(p.Exp.Word)
	switch p.Exp.Op {
	case syntax.DefaultUnsetOrNull, syntax.AssignUnsetOrNull:
		if value == unknown {
			return cmp.Or(operand, unknown)
		}
		return value
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull, syntax.DefaultUnset:
		return value
	case syntax.RemSmallSuffix:
		if operand == "/" {
			return strings.TrimSuffix(value, "/")
		}
	}
	return unknown
}

// isWholeArray reports whether a part is ${name[@]}.
func isWholeArray(part syntax.WordPart) bool {
	if p, ok := part.(*syntax.ParamExp); ok {
		index, ok := p.Index.(*syntax.Word)
		return ok && index.Lit() == "@"
	}
	return false
}

func (s *shell) variable(name string) string {
	if value, ok := s.vars[name]; ok {
		if !s.spend(len(value)) {
			return unknown
		}
		return value
	}
	switch name {
	case "HOME":
		return ownHome
	case "IFS":
		return " "
	case "SUDO", "sudo":
		return "sudo"
	case "PWD":
		if s.dir != "" && s.spend(len(s.dir)) {
			return s.dir
		}
	}
	return windowsVariable(name)
}

func (s *shell) assign(a *syntax.Assign) {
	value := s.text(a.Value)
	if a.Index != nil {
		s.walk(a.Index)
	}
	if a.Array != nil {
		var items []string
		for _, item := range a.Array.Elems {
			if item.Index != nil {
				s.walk(item.Index)
			}
			// An array is kept as its items with spaces between, so an item that holds one is lost.
			text := s.text(item.Value)
			if strings.ContainsFunc(text, unicode.IsSpace) {
				text = unknown
			}
			items = append(items, text)
		}
		if value = strings.Join(items, " "); a.Append {
			value = " " + value
		}
	}
	switch {
	case a.Name == nil || a.Naked || a.Name.Value == "IFS":
	case a.Append:
		s.set(a.Name.Value, s.variable(a.Name.Value)+value)
	default:
		// An empty value is mostly a default that something unseen replaces.
		s.set(a.Name.Value, cmp.Or(value, unknown))
	}
}

func (s *shell) set(name, value string) {
	if s.vars == nil {
		s.vars = map[string]string{}
	}
	s.vars[name] = value
}
