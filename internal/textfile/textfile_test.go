package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestTextHoweverSaved(t *testing.T) {
	for saved, want := range map[string]string{
		"":                       "",
		"a":                      "a",
		"né\r\n":                 "né\r\n",
		"\xEF\xBB\xBFné":         "né",
		"\xEF\xBB\xBF":           "",
		"\xFF\xFEn\x00\xE9\x00":  "né",
		"\xFE\xFF\x00n\x00\xE9":  "né",
		"n\x00\xE9\x00":          "né",
		"\x00n\x00\xE9":          "né",
		"n\xE9 is left as it is": "n\xE9 is left as it is",
		"\x00\x00\x00\x01":       "\x00\x00\x00\x01",
	} {
		streamed, err := io.ReadAll(NewReader(iotest.OneByteReader(strings.NewReader(saved))))
		if got := string(Decode([]byte(saved))); got != want || string(streamed) != want || err != nil {
			t.Errorf("%q: got %q, and streamed %q, %v; want %q", saved, got, streamed, err, want)
		}
	}
}
