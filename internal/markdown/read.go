// Package markdown reads Markdown with a real parser, and puts users' text into it so that it stays text.
package markdown

import (
	"strings"
	"sync"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/parser"
	mdtext "github.com/yuin/goldmark/v2/text"
)

var commonMark = sync.OnceValue(func() parser.Parser { return parser.New() })

// MaxNesting is how deep quotes and lists may go. The parser's time grows with the square of that.
const MaxNesting = 40

// NestsTooDeep reports a text that should not be parsed.
func NestsTooDeep(source string) bool {
	for line := range strings.Lines(source) {
		if len(line) <= MaxNesting {
			continue
		}
		markers := line[:len(line)-len(strings.TrimLeft(line, "> \t-+*.)0123456789"))]
		if strings.Count(markers, ">") > MaxNesting || len(markers) > 4*MaxNesting && len(strings.Fields(markers)) > 4*MaxNesting {
			return true
		}
	}
	return false
}

// Link is a link or an image in prose.
type Link struct {
	Destination string
	Offset      int // of the destination, if it is written as it reads, and otherwise of the link
}

// Links returns those of a text, but none from code or HTML, and none at all if [NestsTooDeep].
func Links(source string) []Link {
	if NestsTooDeep(source) {
		return nil
	}
	var links []Link
	bytes := []byte(source)
	add := func(n ast.Node, destination mdtext.SingleLineValue) {
		link := Link{destination.Value(bytes), max(n.Pos(), 0)}
		if !destination.IsOwned() {
			link.Offset = destination.Index().Start
		}
		links = append(links, link)
	}
	_ = ast.Walk(commonMark().Parse(bytes), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if link, ok := n.(*ast.Link); ok && entering {
			add(n, link.Destination)
		} else if image, ok := n.(*ast.Image); ok && entering {
			add(n, image.Destination)
		}
		return ast.WalkContinue, nil
	})
	return links
}
