package markdown

import (
	"html"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// Span is a run of text, or the inside of a code span.
type Span struct {
	Start, End int
	IsCode     bool
}

// Spans returns what a reader sees of a block: no markup, HTML or destination of a link.
func (b Block) Spans(source string) []Span {
	var spans []Span
	_ = ast.Walk(commonMark().ParseStringSource(b.Text(source)), func(n ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if text, ok := n.(*ast.Text); ok && entering && !text.Value.IsOwned() {
			at := text.Value.Index()
			spans = append(spans, Span{b.Start + at.Start, b.Start + at.Stop, false})
		} else if code, ok := n.(*ast.CodeSpan); ok && entering && len(code.Value.Indices()) > 0 {
			lines := code.Value.Indices()
			spans = append(spans, Span{b.Start + lines[0].Start, b.Start + lines[len(lines)-1].Stop, true})
		}
		return ast.WalkContinue, nil
	})
	return spans
}

// EscapeIfActive is [Escape] for the rest of a line, but leaves alone one that holds only text and code spans.
func EscapeIfActive(line string) string {
	if !strings.ContainsAny(line, "\\*_[<&~") {
		return line
	}
	active := strings.Contains(line, `\`) || strings.Count(line, "~") > 1 || html.UnescapeString(line) != line
	for n := range commonMark().ParseStringSource("text " + line).FirstChild().Children() {
		active = active || n.Kind() != ast.KindText && n.Kind() != ast.KindCodeSpan
	}
	if active {
		return Escape(line)
	}
	return line
}
