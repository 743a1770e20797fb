package viewer

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/history"
)

// outline writes an element as tag{children}, with any attribute after the tag.
func outline(nodes []node) string {
	var out strings.Builder
	for _, n := range nodes {
		out.WriteString(n.Text)
		if n.Tag != "" {
			out.WriteString(strings.TrimSpace(n.Tag+" "+n.Class+n.Href+n.Language) + "{" + outline(n.Children) + "}")
		}
	}
	return out.String()
}

func TestMarkdown(t *testing.T) {
	for source, want := range map[string]string{
		"# A\n*b* **c** ~~d~~ `<e>` &amp;":       "h3{A}p{em{b} strong{c} del{d} code{<e>} &}",
		"a\nb":                                   "p{a b}",
		"> - a":                                  "blockquote{ul{li{p{a}}}}",
		"```go\nsnake_case\n```":                 "pre go{mark{snake_case}\n}",
		"a Snake_Case!":                          "p{a mark{Snake_Case}!}",
		"|a|\n|-:|\n|b|":                         "table{tr{th align-right{a}}tbody{tr{td align-right{b}}}}",
		"<script>\nalert(1)\n</script>":          "p verbatim{<script>\nalert(1)\n</script>}",
		"<!-- hidden -->":                        "p verbatim{<!-- hidden -->}",
		"a <img src=x onerror=alert(1)> List<T>": "p{a <img src=x onerror=alert(1)> List<T>}",
		"[a](https://example.com)":               "p{a https://example.com{a}}",
		"<a@example.com>":                        "p{a mailto:a@example.com{a@example.com}}",
		"![a](https://example.com/a.png)":        "p{a https://example.com/a.png{Image: a}}",
		"[a](JavaScript:alert(1))":               "p{span{a (JavaScript:alert(1))}}",
		"[a](java&#115;cript:x)":                 "p{span{a (javascript:x)}}",
		"![a](data:text/html,x)":                 "p{span{Image: a (data:text/html,x)}}",
		"[a](//example.com) [b](http:/api/days)": "p{span{a (//example.com)} span{b (http:/api/days)}}",
	} {
		if got := outline(renderMarkdown(source, history.ParseTerms("snake_case"), false)); got != want {
			t.Errorf("%q:\n got %q\nwant %q", source, got, want)
		}
	}
	if got := outline(renderMarkdown("a\nb", nil, true)); got != "p{a\nb}" {
		t.Errorf("a prompt lost its line break: %q", got)
	}
}

func TestPathologicalMarkdownStaysSmall(t *testing.T) {
	fill := func(unit string) string { return strings.Repeat(unit, mostMarkdown/3/len(unit)) }
	for name, source := range map[string]string{
		"quotes":     fill(">>>") + fill(">") + "a",
		"lists":      fill("- ") + fill("1. ") + "a",
		"emphasis":   fill("*a ") + "b" + fill(" a*"),
		"brackets":   fill("[") + fill("[a](") + fill("]"),
		"images":     fill("![") + "a" + fill("](b)"),
		"tags":       "a" + fill("<!--") + fill("<a ") + fill("<?"),
		"table":      fill("|a") + "\n" + fill("|-") + "\n" + fill("a\n"),
		"references": "[a]: https://example.com/" + fill("a") + "\n\n" + fill("[a] "),
	} {
		t.Run(name, func(t *testing.T) {
			encoded, err := json.Marshal(renderMarkdown(source, nil, false))
			if err != nil || len(encoded) < len(source)/2 || len(encoded) > 10*len(source) {
				t.Errorf("%d bytes became %d: %v", len(source), len(encoded), err)
			}
		})
	}
}
