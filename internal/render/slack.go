package render

import (
	"strings"
	"unicode"
)

// Slack writes one message as inert Slack markup on one line. Backticks mark code; nothing else in it is markup.
func Slack(text string) string {
	var all []span
	for _, s := range spans(clip(visible(text), maxMessage)) {
		if s.code {
			all = append(all, s)
			continue
		}
		// Slack has no escape for its emphasis, and chats that copy its format bring a bare mention to life.
		for word := range strings.SplitAfterSeq(s.text, " ") {
			core := strings.TrimRightFunc(word, unicode.IsSpace)
			live := strings.ContainsAny(core, "*_~@[") || strings.Count(core, ":") > 1
			all = append(all, span{text: core, code: live}, span{text: word[len(core):]})
		}
	}
	// Slack links an address even in code, unless something splits it.
	const wordJoiner = "\u2060"
	escape := strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", "://", ":"+wordJoiner+"//", "www.", "www"+wordJoiner+".")
	var out strings.Builder
	for _, s := range joined(all) {
		if s.code {
			s.text = "`" + s.text + "`"
		}
		out.WriteString(escape.Replace(s.text))
	}
	return out.String()
}
