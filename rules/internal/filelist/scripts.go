package filelist

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// composed spells accents in one way. macOS may store a name with them apart from their letters.
func composed(text string) string { return norm.NFC.String(text) }

// isUnspaced reports whether a character is of a script in which a file's name needs no space around it.
func isUnspaced(c rune) bool {
	return c > unicode.MaxLatin1 && (c == 'ー' || unicode.In(c, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// spacedOut puts a space wherever such a script meets a Latin letter or a digit.
func spacedOut(text string) string {
	isLatin := func(c rune) bool { return unicode.Is(unicode.Latin, c) || unicode.IsDigit(c) }
	var out strings.Builder
	var last rune
	for _, c := range text {
		if isUnspaced(last) && isLatin(c) || isUnspaced(c) && isLatin(last) {
			out.WriteByte(' ')
		}
		out.WriteRune(c)
		last = c
	}
	return out.String()
}

// narrowed writes the full-width marks that may follow a listed path as a list in English has them.
var narrowed = strings.NewReplacer("（", " (", "）", ")", "：", ": ", "，", ", ", "、", ", ", "；", "; ", "。", ".", "\u3000", " ").Replace

// beforeRemark cuts what is said of a path right after it, with no space between.
func beforeRemark(entry string) string {
	dot := strings.LastIndexByte(entry, '.') + 1
	if at := strings.IndexFunc(entry[dot:], isUnspaced); dot > 0 && at > 0 {
		return entry[:dot+at]
	}
	return entry
}
