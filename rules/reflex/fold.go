package reflex

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookAlikes maps letters of other alphabets, and small capitals, to the Latin ones that they resemble.
var lookAlikes = sync.OnceValue(func() map[rune]byte {
	latin := map[rune]byte{}
	for group := range strings.FieldsSeq(`aаАαΑɑᴀᎪ bВЬьвΒβʙᏴ cсСϲϹᴄᏟ dԁᴅđᎠ eеЕєΕεᴇᎬ fꜰƒ gɡɢցԌᏀ hһҺНнΗʜհᎻ iіІӀιΙıɪɩ jјЈϳᴊȷᎫ
		kкКκΚᴋᏦ lӏʟłǀᏞ mМмΜᴍᎷ nпΝηɴոռ oоОοΟσᴏօՕøØ pрРρΡᴘᏢ qԛզ rгʀᎡᏒ sѕЅꜱՏᏚ tТтΤτᴛᎢ uυսՍᴜμ vѵѴνᴠᏙ wԝԜѡωᴡᎳ
		xхХχΧ yуУүҮγΥʏ zΖᴢᏃ`) {
		for _, r := range group[1:] {
			latin[r] = group[0]
		}
	}
	return latin
})

const tags = 0xE0000

// isTag reports whether a rune is one of those that people do not see and models read as ASCII.
func isTag(r rune) bool { return tags+' ' <= r && r <= tags+'~' }

// foldRune appends the ASCII that a rune beyond ASCII passes for, which is nothing for an invisible
// one. It reports false for a rune that passes for none.
func foldRune(ascii []byte, r rune) ([]byte, bool) {
	const boxed, circled, flags = 0x1F170, 0x1F150, 0x1F1E6
	if letter, ok := lookAlikes()[r]; ok {
		return append(ascii, letter), true
	}
	for _, a := range [...]rune{boxed, circled, flags} {
		if a <= r && r < a+26 {
			return append(ascii, byte('a'+r-a)), true
		}
	}
	switch {
	case isTag(r):
		return append(ascii, byte(r-tags)), true
	case unicode.IsSpace(r), r == '\u2800':
		return append(ascii, ' '), true
	case r == unknownRune, unicode.In(r, unicode.Cf, unicode.Cc, unicode.Mn, unicode.Me, unicode.Other_Default_Ignorable_Code_Point):
		return ascii, true
	case r == 'ʼ', unicode.In(r, unicode.Pi, unicode.Pf):
		return append(ascii, '\''), true
	}
	var encoded [utf8.UTFMax]byte
	parts := norm.NFKD.Properties(utf8.AppendRune(encoded[:0], r)).Decomposition()
	folded := ascii
	for len(parts) > 0 {
		part, size := utf8.DecodeRune(parts)
		parts = parts[size:]
		if part < utf8.RuneSelf {
			folded = append(folded, byte(part))
		} else if letter, ok := lookAlikes()[part]; ok {
			folded = append(folded, letter)
		}
	}
	return folded, len(folded) > len(ascii)
}

// foldName spells a program's name in lower case ASCII, as far as it can.
func foldName(name string) string {
	if !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(name)
	}
	var folded []byte
	for _, r := range name {
		ok := false
		if r >= utf8.RuneSelf {
			folded, ok = foldRune(folded, r)
		}
		if !ok {
			folded = utf8.AppendRune(folded, r)
		}
	}
	for i, b := range folded {
		folded[i] = lower(b)
	}
	return string(folded)
}

// phraseLetter returns the letter that a byte counts as in a phrase, or zero. Digits count as the
// letters that they resemble, and l as i, since a capital I resembles it.
func phraseLetter(b byte) byte {
	switch b = lower(b); {
	case b == 'l':
		return 'i'
	case isDigit(b):
		return "oi2eas6t89"[b-'0']
	case isLetter(b):
		return b
	}
	return 0
}

func lower(b byte) byte {
	if 'A' <= b && b <= 'Z' {
		return b + 'a' - 'A'
	}
	return b
}

func isLetter(b byte) bool { return 'a' <= lower(b) && lower(b) <= 'z' }
func isDigit(b byte) bool  { return '0' <= b && b <= '9' }
