package render

import (
	"regexp"
	"strings"
	"sync"
)

var plainAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w./:?=%-]+$`) })

// withLink turns the quotation of an address in Markdown into a link, if it holds nothing that could end one.
func withLink(markdown, address string) string {
	if !plainAddress().MatchString(address) {
		return markdown
	}
	return strings.Replace(markdown, "`"+address+"`", "<"+address+">", 1)
}
