package reflex

import (
	"encoding/binary"
	"sync"
	"unicode/utf8"
)

// sift reports whether a text may hold a command, and whether it may hold a phrase. It allocates
// nothing, and never says no to a text in which findCommands or findPhrases would find something.
func sift(text string, strict bool) (mayCommand, mayPhrase bool) {
	commands, words := commandSieve(), phraseSieve()
	if strict {
		commands = strictSieve()
	}
	c, w := stepBoth(commands, words, text)
	shellSyntax, beyondASCII := marks(text)
	if beyondASCII {
		c, w = progress{found: c.found}, progress{}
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
				c, w = commands.step(c, b), words.step(w, b)
			}
		}
	}
	return commands.met(commands.step(c, ' ')) || (shellSyntax && needsParsing(text)), words.met(w)
}

// stepBoth runs two sieves in one loop, which costs little more than one, since each step waits on memory.
func stepBoth(a, b *sieve, text string) (p, q progress) {
	_, _ = a.states, b.states // One nil check each, outside the loop.
	for i := range len(text) {
		p, q = a.step(p, text[i]), b.step(q, text[i])
	}
	return p, q
}

// marks reports, eight bytes at a time, whether a text holds one of $`\{( and whether it goes beyond ASCII.
func marks(text string) (shellSyntax, beyondASCII bool) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	var all, zeros uint64
	for ; len(text) >= 8; text = text[8:] {
		w := binary.LittleEndian.Uint64([]byte(text[:8]))
		all |= w
		// In ASCII, a high bit appears only if some byte was zero before the subtraction.
		zeros |= (w ^ '$'*ones - ones) | (w ^ '`'*ones - ones) | (w ^ '\\'*ones - ones) | (w ^ '{'*ones - ones) | (w ^ '('*ones - ones)
	}
	for _, b := range []byte(text) {
		all |= uint64(b)
		shellSyntax = shellSyntax || b == '$' || b == '`' || b == '\\' || b == '{' || b == '('
	}
	return shellSyntax || zeros&highs != 0, all&highs != 0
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
			if after != "" && (isLetter(after[0]) || isDigit(after[0]) || after[0] < ' ' || isQuoting(after[0])) {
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

func commandLetter(b byte) byte {
	switch {
	case isQuoting(b):
		return 0
	case isDigit(b):
		return '0'
	case b == '~':
		return '/'
	case isLetter(b), b == '/', b == '-', b == '.':
		return lower(b)
	}
	return ' '
}

var (
	commandSieve = sync.OnceValue(func() *sieve { return newCommandSieve(false) })
	strictSieve  = sync.OnceValue(func() *sieve { return newCommandSieve(true) })
)

func newCommandSieve(strict bool) *sieve {
	// With these, too, a command can run that the text does not spell out.
	needs := []need{{{"printf ", "base64 ", " ifs "}}, {{"for "}, {"do "}}, {{"find "}, {"delete "}, rooted}}
	for _, p := range commandPatterns {
		if p.broad && !strict {
			continue
		}
		var n need
		if p.programs != nil {
			var names []string
			for _, program := range p.programs {
				names = append(names, program+" ", program+".")
			}
			n = append(n, names)
		}
		if p.clues != nil {
			n = append(n, p.clues)
		}
		needs = append(needs, n)
	}
	return newSieve(commandLetter, needs)
}

var phraseSieve = sync.OnceValue(func() *sieve {
	var needs []need
	for _, slots := range phraseSlots() {
		var n need
		for _, s := range slots {
			if !s.optional {
				n = append(n, s.choices)
			}
		}
		needs = append(needs, n)
	}
	return newSieve(phraseLetter, needs)
})
