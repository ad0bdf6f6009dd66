package prose

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/wiggum/wiggum/internal/read/lazy"
)

var (
	unrendered = lazy.Pattern(`(?s:<!--.*?(-->|$))|<[a-zA-Z][^<>]*=[^<>]*>|(?m:^ {0,3}\[[^\]^\n]+\]:.*)|!\[[^\]]*\]|\]\(\S* +"[^"]*"\)`)
	htmlCode   = lazy.Pattern(`(?is)<code>[^<]*</code>|<pre>[^<]*</pre>`)
)

// Layout says of each byte of some Markdown whether it is code, and whether it is not rendered.
type Layout struct{ Code, Hidden []bool }

// ReadLayout parses some Markdown for where its code and its hidden parts lie.
func ReadLayout(markdown string) Layout {
	source := []byte(markdown)
	l := Layout{make([]bool, len(source)+1), make([]bool, len(source)+1)}
	mark := func(marks []bool, start, stop int) {
		for i := start; i < stop; i++ {
			marks[i] = true
		}
	}
	_ = ast.Walk(withEmphasis().Parser().Parse(text.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			for i := range node.Lines().Len() {
				mark(l.Code, node.Lines().At(i).Start, node.Lines().At(i).Stop)
			}
		case *ast.Text:
			if node.Parent().Kind() == ast.KindCodeSpan {
				mark(l.Code, node.Segment.Start, node.Segment.Stop)
			}
		}
		return ast.WalkContinue, nil // So the walk cannot fail.
	})
	for i := range source {
		if l.Code[i] && source[i] != '\n' {
			source[i] = 'x' // Code opens no comment.
		}
	}
	for _, at := range htmlCode().FindAllIndex(source, -1) {
		mark(l.Code, at[0], at[1])
	}
	for _, at := range unrendered().FindAllIndex(source, -1) {
		mark(l.Hidden, at[0], at[1])
		clear(l.Code[at[0]:at[1]])
	}
	return l
}
