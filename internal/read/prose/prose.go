// Package prose reads titles, descriptions and comments as a person sees them, and the statements in them.
package prose

import (
	"bytes"
	"slices"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// Document is Markdown as a reader sees it: without HTML comments and quotes, and with LF line endings.
type Document struct {
	Plain    string // without code; declarations and commands are read from this
	WithCode string // with code spans in backticks, code blocks, and emphasis marks; file names count here
	Lines    []Line // WithCode, with its structure
}

// Kind is what a line is part of.
type Kind uint8

// The kinds of line.
const (
	Text Kind = iota
	Heading
	Item // the first line of a list item
	Row  // a table's row, with " | " between its cells
	Code
)

// Line is one line as it is rendered.
type Line struct {
	Kind  Kind
	Level int // of a heading, its rank; of other lines, how many lists they are in
	Text  string
}

// Plain is rules.Prose.
func Plain(markdown string) string {
	return joinLines(readHTML(toHTML(withEmphasis(), markdown), false))
}

// Read parses some Markdown.
func Read(markdown string) Document {
	lines := readHTML(toHTML(withoutEmphasis(), markdown), true)
	return Document{Plain: Plain(markdown), WithCode: joinLines(lines), Lines: lines}
}

func joinLines(lines []Line) string {
	marks := [...]string{Heading: "# ", Item: "- ", Row: "| ", Code: ""}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(marks[line.Kind])
		out.WriteString(line.Text)
		out.WriteByte('\n')
	}
	return out.String()
}

var (
	withEmphasis = sync.OnceValue(func() goldmark.Markdown { return newMarkdown(parser.DefaultInlineParsers()) })
	// withoutEmphasis keeps whole the names that look like emphasis, such as __init__.py and src/**/*.go.
	withoutEmphasis = sync.OnceValue(func() goldmark.Markdown {
		return newMarkdown(slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool {
			return p.Value == parser.NewEmphasisParser()
		}))
	})
)

func newMarkdown(inline []util.PrioritizedValue) goldmark.Markdown {
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(limitBlocks(parser.DefaultBlockParsers())...),
			parser.WithInlineParsers(limitInlines(inline)...),
			parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))),
		goldmark.WithExtensions(extension.Table),
		goldmark.WithRendererOptions(html.WithUnsafe(), html.WithHardWraps()))
}

// toHTML renders Markdown as GitHub does, so that one reader serves for Markdown and for the HTML in it.
func toHTML(markdown goldmark.Markdown, source string) string {
	source = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(source, "\uFEFF"))
	data := []byte(source)
	root := markdown.Parser().Parse(text.NewReader(data))
	// Quotes are emptied here, so that no closing tag inside one can end it early.
	_ = ast.Walk(root, func(node ast.Node, _ bool) (ast.WalkStatus, error) { // This walker returns no error.
		if node.Kind() == ast.KindBlockquote {
			node.RemoveChildren(node)
		}
		return ast.WalkContinue, nil
	})
	var out bytes.Buffer
	_ = markdown.Renderer().Render(&out, data, root) // Writing to memory cannot fail.
	return out.String()
}
