package action

import (
	"errors"
	"strings"
)

// splitWords splits a line by a shell's rules for blanks, quotes and backslashes, and by no others:
// $, `, ;, # and * are ordinary characters. A shell parser would expand or refuse them.
func splitWords(line string) ([]string, error) {
	var (
		words  []string
		word   strings.Builder
		inWord bool
		quote  byte
	)
	line = strings.ReplaceAll(line, "\r\n", "\n") + " "
	for i := 0; i < len(line); i++ {
		c := line[i]
		switch {
		case c == '\\' && escapes(quote, line[i+1:len(line)-1]):
			if i++; line[i] != '\n' {
				word.WriteByte(line[i])
				inWord = true
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, inWord = c, true
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if inWord {
				words = append(words, word.String())
			}
			word.Reset()
			inWord = false
		default:
			word.WriteByte(c)
			inWord = true
		}
	}
	if quote != 0 {
		return nil, errors.New("opens a " + string(quote) + " and never closes it; close it, or put a backslash before it")
	}
	return words, nil
}

// escapes reports whether a backslash takes the meaning from the first character of the rest.
func escapes(quote byte, rest string) bool {
	return rest != "" && (quote == 0 || quote == '"' && strings.ContainsAny(rest[:1], "\"\\$`\n"))
}
