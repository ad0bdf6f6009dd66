package rules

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

// prose is Markdown as a reader sees it: without HTML comments and quotes, and with LF line endings.
type prose struct {
	plain    string      // without code; declarations and commands are read from this
	withCode string      // with code spans in backticks, code blocks, and emphasis marks; file names count here
	lines    []proseLine // withCode, with its structure
}

type lineKind uint8

const (
	textLine lineKind = iota
	headingLine
	itemLine // the first line of a list item
	rowLine  // a table's row, with " | " between its cells
	codeLine
)

// proseLine is one line as it is rendered.
type proseLine struct {
	kind  lineKind
	level int // of a heading, its rank; of other lines, how many lists they are in
	text  string
}

// Prose returns the text of some Markdown that counts as said: no HTML comment, quote or code.
// Each rendered line is a line, and an empty line parts paragraphs. A heading starts with "# ", a list
// item with "- " and a table's row with "| ", and U+FFFC stands for a code span or a picture.
func Prose(markdown string) string {
	return joinLines(readHTML(toHTML(withEmphasis(), markdown), false))
}

func readProse(markdown string) prose {
	lines := readHTML(toHTML(withoutEmphasis(), markdown), true)
	return prose{plain: Prose(markdown), withCode: joinLines(lines), lines: lines}
}

func joinLines(lines []proseLine) string {
	marks := [...]string{headingLine: "# ", itemLine: "- ", rowLine: "| ", codeLine: ""}
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(marks[line.kind])
		out.WriteString(line.text)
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
