package rules

import (
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// prose is Markdown as a reader sees it: without HTML comments and quotes, and with LF line endings.
type prose struct {
	plain    string // without code; declarations and commands are read from this
	withCode string // with code spans and blocks; file names count here
}

// Prose returns the text of some Markdown that counts as said: no HTML comment, quote or code.
// Each line of the source stays a line.
func Prose(markdown string) string { return readProse(markdown).plain }

func readProse(markdown string) prose {
	source := []byte(strings.ReplaceAll(markdown, "\r\n", "\n"))
	var plain, withCode strings.Builder
	say := func(s string) {
		plain.WriteString(s)
		withCode.WriteString(s)
	}
	root := goldmark.DefaultParser().Parse(text.NewReader(source))
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			if node.Type() == ast.TypeBlock {
				say("\n")
			}
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Blockquote:
			return ast.WalkSkipChildren, nil
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			withCode.Write(node.Lines().Value(source))
		case *ast.CodeSpan:
			plain.WriteString("\uFFFC")
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				if t, ok := child.(*ast.Text); ok {
					withCode.Write(t.Value(source))
				}
			}
			return ast.WalkSkipChildren, nil
		case *ast.Text:
			say(string(node.Value(source)))
			if node.SoftLineBreak() || node.HardLineBreak() {
				say("\n")
			}
		}
		return ast.WalkContinue, nil
	})
	return prose{plain: plain.String(), withCode: withCode.String()}
}
