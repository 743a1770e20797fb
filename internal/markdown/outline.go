package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/util"
)

// Block is a heading or a paragraph. A table counts as a paragraph.
type Block struct {
	Start, End int  // of its text, without a heading's marks
	Level      int  // of a heading, or 0
	Nested     bool // in a list or a quote
}

// Text is the block as it is written in source.
func (b Block) Text(source string) string { return source[b.Start:b.End] }

// blocksOnly has no inline parsers, which take most of the time.
var blocksOnly = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithDefaultParsers(false), parser.WithBlockParsers(
		util.Prioritized(parser.NewSetextHeadingParser(), 100),
		util.Prioritized(parser.NewThematicBreakParser(), 200),
		util.Prioritized(parser.NewListParser(), 300),
		util.Prioritized(parser.NewListItemParser(), 400),
		util.Prioritized(parser.NewCodeBlockParser(), 500),
		util.Prioritized(parser.NewATXHeadingParser(), 600),
		util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
		util.Prioritized(parser.NewBlockquoteParser(), 800),
		util.Prioritized(parser.NewHTMLBlockParser(), 900),
		util.Prioritized(parser.NewParagraphParser(), 1000),
	))
})

// Outline returns the blocks of source from an offset on, without code and HTML. It returns false if [NestsTooDeep].
func Outline(source string, from int) ([]Block, bool) {
	if NestsTooDeep(source[from:]) {
		return nil, false
	}
	blocks := make([]Block, 0, 64)
	var collect func(parent ast.Node, nested bool)
	collect = func(parent ast.Node, nested bool) {
		for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
			lines := n.(ast.BlockNode).Source()
			if len(lines) == 0 {
				collect(n, true)
				continue
			}
			block := Block{Start: from + lines[0].Start, End: from + lines[len(lines)-1].Stop, Nested: nested}
			block.End = block.Start + len(strings.TrimRight(block.Text(source), " \t\r\n"))
			if heading, ok := n.(*ast.Heading); ok {
				block.Level = heading.Level
			}
			blocks = append(blocks, block)
		}
	}
	collect(blocksOnly().ParseStringSource(source[from:]), false)
	return blocks, true
}
