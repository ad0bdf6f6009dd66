package prose

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// goldmark takes quadratic time on deep nesting, and on a paragraph full of brackets or emphasis marks.
// Anyone can write a description, so past these limits such markup is read as text.
const (
	maxProseDepth = 200
	maxProseMarks = 500 // in one paragraph
)

func limitBlocks(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		if p.Value == parser.NewBlockquoteParser() || p.Value == parser.NewListParser() {
			parsers[i].Value = shallowParser{p.Value.(parser.BlockParser)}
		}
	}
	return parsers
}

func limitInlines(parsers []util.PrioritizedValue) []util.PrioritizedValue {
	for i, p := range parsers {
		if p.Value == parser.NewLinkParser() || p.Value == parser.NewEmphasisParser() {
			parsers[i].Value = frugalParser{p.Value.(parser.InlineParser)}
		}
	}
	return parsers
}

type shallowParser struct{ parser.BlockParser }

func (p shallowParser) Open(parent ast.Node, reader text.Reader, context parser.Context) (ast.Node, parser.State) {
	depth := 0
	for node := parent; node != nil; node = node.Parent() {
		depth++
	}
	if depth > maxProseDepth {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, context)
}

type frugalParser struct{ parser.InlineParser }

var marksSeen = parser.NewContextKey()

func (p frugalParser) Parse(parent ast.Node, block text.Reader, context parser.Context) ast.Node {
	seen, _ := context.Get(marksSeen).(int)
	if seen >= maxProseMarks {
		return nil
	}
	context.Set(marksSeen, seen+1)
	return p.InlineParser.Parse(parent, block, context)
}

func (p frugalParser) CloseBlock(parent ast.Node, block text.Reader, context parser.Context) {
	context.Set(marksSeen, 0)
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, block, context)
	}
}
