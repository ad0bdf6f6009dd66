package source

import (
	"path"
	"strings"

	"github.com/wiggum/wiggum/internal/read/diff"
	"github.com/wiggum/wiggum/internal/read/lazy"
)

// embedding is the first and the last line of a test that no declaration marks.
type embedding struct{ opens, closes pattern }

var (
	blockEnd    = lazy.Pattern(`^\}`)
	rustFence   = lazy.Pattern("^\\s*//[/!]\\s*```")
	vitestBlock = embedding{lazy.Pattern(`^if \(import\.meta\.vitest`), blockEnd}
	embeddings  = map[string]embedding{
		".py":  {lazy.Pattern(`^\s*>>> `), lazy.Pattern(`^\s*$|"""|'''`)},
		".rs":  {rustFence, rustFence},
		".zig": {lazy.Pattern(`^test\b`), blockEnd},
		".js":  vitestBlock, ".jsx": vitestBlock, ".ts": vitestBlock, ".tsx": vitestBlock,
	}
)

// InlineTestLines returns the numbers of the lines of a source file that belong to its own tests.
func InlineTestLines(file, text string) map[int]bool {
	embedded, possible := embeddings[path.Ext(file)]
	if !possible {
		return nil
	}
	var lines []diff.Line
	inTest, open := map[int]bool{}, false
	for line := range strings.Lines(text) {
		number := len(lines) + 1
		lines = append(lines, diff.Line{Old: number, New: number, Text: strings.TrimSuffix(line, "\n")})
		if open {
			inTest[number], open = true, !embedded.closes().MatchString(line)
		} else if embedded.opens().MatchString(line) {
			inTest[number], open = true, true
		}
	}
	lang := languageOf(file)
	if lang == nil || lang.inlineTests == "" {
		return inTest
	}
	e := newExcerpt(lang, lines)
	declared := e.declarations()
	for i := range lines {
		code := strings.TrimSpace(e.maskedLine(i))
		if code != "" && (strings.HasPrefix(code, lang.inlineTests) || lang.testMarker().MatchString(code) || e.inInlineTest(i, declared)) {
			inTest[i+1] = true
		}
	}
	return inTest
}
