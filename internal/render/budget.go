package render

import "strings"

// budget shares out the bytes of a comment, and remembers what found no room.
type budget struct {
	left    int
	dropped []string
}

// take claims room for text. Once something was dropped nothing gets any, as all that follows matters less.
func (b *budget) take(text string) bool {
	if len(b.dropped) > 0 || len(text) > b.left {
		return false
	}
	b.left -= len(text)
	return true
}

// fit writes as many of the items as there is room for, and counts the rest.
func fit[T any](b *budget, items []T, noun string, write func(T) string) []string {
	var written []string
	for i, item := range items {
		text := write(item)
		if !b.take(text) {
			b.dropped = append(b.dropped, count(len(items)-i, noun))
			break
		}
		written = append(written, text)
	}
	return written
}

// apology says what was dropped, and where to find it.
func (b *budget) apology() string {
	if len(b.dropped) == 0 {
		return ""
	}
	return "Left out to fit GitHub's limit: " + strings.Join(b.dropped, ", ") +
		". `wiggum check --pr URL --json` prints everything.\n"
}
