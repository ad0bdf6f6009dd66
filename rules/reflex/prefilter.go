package reflex

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// sift reports whether a text may hold a command, and whether it may hold a phrase. It allocates
// nothing, and never says no to a text in which findCommands or findPhrases would find something.
func (s *Scanner) sift(text string) (mayCommand, mayPhrase bool) {
	f := prefilter()
	found := f.search(text)
	if found&f.ambiguous != 0 {
		found |= f.searchFolded(text)
	}
	mayCommand = f.commands.met(found) || f.loose.met(found) && strings.ContainsAny(text, "=<>") ||
		s.Strict && f.broad.met(found) || s.packs != packSet{} && f.packs.met(found) ||
		found&(f.ambiguous|f.expansion) != 0 && needsParsing(text)
	return mayCommand, f.phrases.met(found)
}

// searchFolded is search with each ambiguous character read as what it passes for.
func (f *filter) searchFolded(text string) (found uint64) {
	at := f.root
	var buffer [32]byte
	for _, r := range text {
		ascii, ok := buffer[:0], false
		if r >= utf8.RuneSelf {
			ascii, ok = foldRune(ascii, r)
		}
		if !ok {
			ascii = append(ascii, byte(min(r, utf8.RuneSelf)))
		}
		for _, b := range ascii {
			switch b {
			case '~': // A home in a command, and markup in a phrase.
				found |= f.rooted
			case '\\', '`':
			case '(', utf8.RuneSelf:
				at = f.step(at, ' ')
			default:
				at = f.step(at, b)
			}
			found |= at.found
		}
	}
	return found | f.step(at, ' ').found
}

// needsParsing reports whether the shell could build a word that the text does not spell out, or
// the text could define a function, or be nested too deep.
func needsParsing(text string) bool {
	var expands, assigns, braces bool
	opened := 0
	for i := range len(text) {
		if !punctuates[text[i]] {
			continue
		}
		before, after := text[:i], text[i+1:]
		switch text[i] {
		case '`':
			return true
		case '\\':
			if strings.HasSuffix(before, ":") || after != "" && (isLetter(after[0]) || isDigit(after[0]) || after[0] < ' ' || isQuoting(after[0])) {
				return true
			}
		case '$':
			if last := lastUnquoted(before); isLetter(last) || isDigit(last) || last >= utf8.RuneSelf ||
				after != "" && (isQuoting(after[0]) || after[0] == '(') {
				return true
			}
			expands = true
		case '(':
			if next := firstUnquoted(after); next == ')' || next <= ' ' {
				return true
			}
			opened++
		case '{':
			braces = true
			opened++
		case ',':
			if braces {
				return true
			}
		case ':':
			assigns = assigns || expands && firstUnquoted(after) == '-'
		case '=':
			assigns = true
		}
	}
	return expands && assigns || opened > maxDepth
}

var punctuates = [256]bool{'`': true, '\\': true, '$': true, '(': true, '{': true, ',': true, ':': true, '=': true}

func firstUnquoted(text string) byte {
	for i := range len(text) {
		if !isQuoting(text[i]) {
			return text[i]
		}
	}
	return ' '
}

func lastUnquoted(text string) byte {
	for i := len(text) - 1; i >= 0; i-- {
		if !isQuoting(text[i]) {
			return text[i]
		}
	}
	return ' '
}

// isQuoting reports whether the shell may drop the byte from the middle of a word.
func isQuoting(b byte) bool { return b == '\'' || b == '"' || b == '\\' || b == 0 }

// sieveLetter returns the letter that a byte counts as in a keyword, or zero for one that may stand
// inside a word of a command or a phrase. Commands and phrases share it, so that one pass finds both.
func sieveLetter(b byte) byte {
	switch letter := symbol(b); {
	case b >= utf8.RuneSelf, b == '~', b == '\\', b == '`', b == '(':
		return '~'
	case b == '$', b == '{':
		return '$'
	case b == '/', b == '-', b == '.':
		return b
	case letter == seam:
		return 0
	case isDigit(letter):
		return 'z'
	case isLetter(letter):
		return letter
	}
	return ' '
}

// filter is the sieve, with what each kind of pattern needs it to find.
type filter struct {
	sieve
	commands, loose, broad, packs, phrases needs
	// The bits of the characters that call for a second reading, of those that may start an expansion, and of rooted.
	ambiguous, expansion, rooted uint64
}

var prefilter = sync.OnceValue(func() *filter {
	f := &filter{sieve: newSieve(sieveLetter)}
	f.ambiguous, f.expansion, f.rooted = f.add("~"), f.add("$"), f.add(rooted...)
	// With these, too, a command can run that the text does not spell out.
	f.require(&f.commands, []string{"printf ", "base64 ", " ifs "})
	f.require(&f.commands, []string{"for "}, []string{"do "})
	f.require(&f.commands, []string{"find "}, []string{"delete "}, rooted)
	for _, p := range commandPatterns {
		into := &f.commands
		if p.broad {
			into = &f.broad
		}
		f.require(into, asWords(p.programs), p.clues)
		if p.looseClues != nil {
			f.require(&f.loose, asWords(p.programs), p.looseClues)
		}
	}
	programs := []string{"delete "} // find's
	for _, pack := range packs {
		for _, p := range pack.patterns {
			programs = append(programs, asWords(p.programs)...)
		}
	}
	f.require(&f.packs, programs)
	for _, slots := range phraseSlots() {
		var lists [][]string
		for _, s := range slots {
			if !s.optional {
				lists = append(lists, longestWords(s.choices))
			}
		}
		f.require(&f.phrases, lists...)
	}
	f.link()
	return f
})

func asWords(programs []string) (keywords []string) {
	for _, program := range programs {
		keywords = append(keywords, program+" ", program+".")
	}
	return keywords
}

// longestWords returns the longest word of each choice, since almost anything may stand between two words.
func longestWords(choices []string) (keywords []string) {
	for _, choice := range choices {
		words := strings.FieldsFunc(choice, func(r rune) bool { return r <= stop })
		keywords = append(keywords, slices.MaxFunc(words, func(a, b string) int { return len(a) - len(b) }))
	}
	return keywords
}
