package viewer

import (
	"io"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	gfm "github.com/yuin/goldmark/v2/extension/ast"
	"github.com/yuin/goldmark/v2/parser"

	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/markdown"
)

// node is an element, or text if it has no tag. The page builds its DOM from
// these and parses no HTML, so a message has no way to become markup.
type node struct {
	Tag      string `json:"tag,omitempty"`
	Text     string `json:"text,omitempty"`
	Class    string `json:"class,omitempty"`
	Href     string `json:"href,omitempty"`
	Start    *int   `json:"start,omitempty"`
	Language string `json:"language,omitempty"`
	Children []node `json:"children,omitempty"`
}

// Beyond these, Markdown takes far more time or room than its source, and is shown as plain text.
const (
	mostTableCells = 50_000
	mostLinkBytes  = 4 * mostMarkdown
)

var markdownParser = sync.OnceValue(func() parser.Parser {
	return parser.New(parser.WithExtensions(extension.NewLinkifyParser(), extension.NewTableParser(), extension.NewStrikethroughParser()))
})

// renderMarkdown marks the terms as it goes. People, unlike models, mean their line breaks.
func renderMarkdown(source string, terms history.Terms, keepBreaks bool) []node {
	c := converter{source: []byte(source), terms: terms, keepBreaks: keepBreaks}
	if !isCostlyToParse(source) {
		if nodes := c.children(markdownParser().Parse(c.source)); !c.gaveUp {
			return nodes
		}
	}
	return []node{c.verbatim(source)}
}

// isCostlyToParse finds deep nesting, and wide tables whose short rows would all be padded.
func isCostlyToParse(source string) bool {
	lines := strings.Count(source, "\n") + 1
	for line := range strings.Lines(source) {
		if strings.Count(line, "|")*lines > mostTableCells {
			return true
		}
	}
	return markdown.NestsTooDeep(source)
}

type converter struct {
	source     []byte
	terms      history.Terms
	keepBreaks bool

	depth, linkBytes int
	gaveUp           bool
}

func (c *converter) children(parent ast.Node) (nodes []node) {
	c.depth++
	defer func() { c.depth-- }()
	c.gaveUp = c.gaveUp || c.depth > markdown.MaxNesting
	var run strings.Builder // The parser splits text at punctuation, and a match may span the pieces.
	flush := func() {
		nodes = append(nodes, c.marked(run.String())...)
		run.Reset()
	}
	for child := parent.FirstChild(); child != nil && !c.gaveUp; child = child.NextSibling() {
		switch n := child.(type) {
		case *ast.Text:
			run.WriteString(c.read(n.Value))
			if n.HardLineBreak() || n.SoftLineBreak() && c.keepBreaks {
				run.WriteByte('\n')
			} else if n.SoftLineBreak() {
				run.WriteByte(' ')
			}
		case *ast.RawHTML:
			run.WriteString(c.read(n.Value))
		default:
			flush()
			nodes = append(nodes, c.element(child))
		}
	}
	flush()
	return nodes
}

func (c *converter) element(source ast.Node) node {
	switch n := source.(type) {
	case *ast.CodeBlock:
		language, _ := n.Language(c.source)
		return node{Tag: "pre", Language: language, Children: c.marked(c.read(n.Value))}
	case *ast.CodeSpan:
		return node{Tag: "code", Children: c.marked(c.read(n.Value))}
	case *ast.HTMLBlock:
		return c.verbatim(c.read(n.Value))
	case *ast.Link:
		return c.link(c.read(n.Destination), c.children(n))
	case *ast.Image:
		return c.link(c.read(n.Destination), append([]node{{Text: "Image: "}}, c.children(n)...))
	case *ast.AutoLink:
		return c.link(c.read(n.Destination), c.marked(c.read(n.Label)))
	case *ast.Heading: // The page has the first two levels.
		return node{Tag: "h" + strconv.Itoa(min(n.Level+2, 6)), Children: c.children(n)}
	case *ast.List:
		if n.IsOrdered() {
			return node{Tag: "ol", Start: &n.Start, Children: c.children(n)}
		}
	case *gfm.TableCell:
		cell := node{Tag: "td", Class: "align-" + n.Alignment.String(), Children: c.children(n)}
		if n.Parent().Kind() == gfm.KindTableHeader {
			cell.Tag = "th"
		}
		return cell
	}
	return node{Tag: plainTag(source.Kind()), Children: c.children(source)}
}

func plainTag(kind ast.NodeKind) string {
	switch kind {
	case ast.KindParagraph:
		return "p"
	case ast.KindBlockquote:
		return "blockquote"
	case ast.KindList:
		return "ul"
	case ast.KindListItem:
		return "li"
	case ast.KindThematicBreak:
		return "hr"
	case ast.KindEmphasis:
		return "em"
	case ast.KindStrong:
		return "strong"
	case gfm.KindStrikethrough:
		return "del"
	case gfm.KindTable:
		return "table"
	case gfm.KindTableBody:
		return "tbody"
	case gfm.KindTableHeader, gfm.KindTableRow:
		return "tr"
	}
	return "span"
}

// link spells out a destination that may not be followed, such as a file's path or a script.
func (c *converter) link(destination string, label []node) node {
	if c.linkBytes += len(destination); c.linkBytes > mostLinkBytes { // One definition can be used thousands of times.
		c.gaveUp = true
	}
	if to, err := url.Parse(destination); err == nil && (to.Scheme == "mailto" || (to.Scheme == "http" || to.Scheme == "https") && to.Host != "") {
		return node{Tag: "a", Href: destination, Children: label}
	}
	return node{Tag: "span", Children: append(label, c.marked(" ("+destination+")")...)}
}

func (c *converter) verbatim(text string) node {
	return node{Tag: "p", Class: "verbatim", Children: c.marked(strings.TrimRight(text, "\n"))}
}

func (c *converter) marked(text string) (nodes []node) {
	for _, span := range c.terms.Mark(text) {
		piece := node{Text: span.Text}
		if span.Match {
			piece = node{Tag: "mark", Children: []node{piece}}
		}
		nodes = append(nodes, piece)
	}
	return nodes
}

// sourceText is any of goldmark's references into the source.
type sourceText interface {
	WriteTo(w io.Writer, source []byte) (int, error)
}

func (c *converter) read(value sourceText) string {
	var text strings.Builder
	_, _ = value.WriteTo(&text, c.source) // A builder cannot fail.
	return text.String()
}
