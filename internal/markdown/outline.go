package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/text"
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
		util.Prioritized[parser.BlockParser](wholeText{}, 0),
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

// wholeText is a container around all other blocks. It takes them out of the tree when it closes,
// which spares the parser its second pass, over every character of them.
type wholeText struct{}

var blocksKey = parser.NewContextKey()

// Trigger is the first character of the line that Outline puts before the text.
func (wholeText) Trigger() []byte { return []byte(prelude[:1]) }

func (wholeText) Open(parent ast.Node, reader text.Reader, _ parser.Context) (ast.Node, parser.State) {
	if parent.Kind() != ast.KindDocument {
		return nil, parser.NoChildren
	}
	reader.Advance(1)
	return ast.NewBlockquote(), parser.HasChildren
}

func (wholeText) Continue(ast.Node, text.Reader, parser.Context) parser.State {
	return parser.Continue | parser.HasChildren
}

func (wholeText) Close(node ast.Node, _ text.Reader, pc parser.Context) {
	pc.Set(blocksKey, node)
	node.Parent().RemoveChild(node)
}

func (wholeText) CanInterruptParagraph() bool { return false }
func (wholeText) CanAcceptIndentedLine() bool { return false }

const prelude = "%\n"

// Outline returns the blocks of source from an offset on, without code and HTML. It returns false if [NestsTooDeep].
func Outline(source string, from int) ([]Block, bool) {
	if NestsTooDeep(source[from:]) {
		return nil, false
	}
	blocks, shift := make([]Block, 0, 64), from-len(prelude)
	var collect func(parent ast.Node, nested bool)
	collect = func(parent ast.Node, nested bool) {
		for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
			lines := n.(ast.BlockNode).Source()
			if len(lines) == 0 {
				collect(n, true)
				continue
			}
			block := Block{Start: shift + lines[0].Start, End: shift + lines[len(lines)-1].Stop, Nested: nested}
			block.End = block.Start + len(strings.TrimRight(block.Text(source), " \t\r\n"))
			if heading, ok := n.(*ast.Heading); ok {
				block.Level = heading.Level
			}
			blocks = append(blocks, block)
		}
	}
	pc := parser.NewContext()
	blocksOnly().ParseStringSource(prelude+source[from:], parser.WithContext(pc))
	collect(pc.Get(blocksKey).(ast.Node), false)
	return blocks, true
}
