package reflex

import (
	"strconv"
	"strings"
)

// unescape drops the backslash before the escapable characters, or before all if none are given.
func unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

var escape = lazyRegexp(`\\(x[0-9a-fA-F]{1,2}|u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8}|0?[0-7]{1,3}|[nt\\'"])`)

// decodeEscapes reads the backslash escapes of $'…', printf and echo.
func decodeEscapes(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return escape().ReplaceAllStringFunc(text, func(sequence string) string {
		digits, base := sequence[1:], 8
		switch sequence[1] {
		case 'n':
			return "\n"
		case 't':
			return "\t"
		case 'x', 'u', 'U':
			digits, base = sequence[2:], 16
		}
		if code, err := strconv.ParseInt(digits, base, 32); err == nil {
			return string(rune(code))
		}
		return sequence[1:]
	})
}
