package lint

import (
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
)

// written is one item of a frontmatter's value, such as a tool or a pattern, and its place in the file.
type written struct {
	text      string
	at        int
	isLiteral bool // the file has just this text there, with no escape or line break in it
}

// locateItems finds texts that follow each other in the file, between two offsets.
func locateItems(file *report.File, from, end int, texts ...string) []written {
	items := make([]written, len(texts))
	for i, item := range texts {
		items[i] = written{text: item, at: from}
		if at := strings.Index(file.Content[min(from, end):end], item); at >= 0 {
			items[i] = written{item, from + at, true}
			from += at + len(item)
		} else {
			end = from // A later match may be another key's, and to search again for each would take long.
		}
	}
	return items
}

// valueItems returns the texts of a list, or of a text with commas.
func valueItems(file *report.File, head document.Frontmatter, value *document.Node) []written {
	if value.Kind() == document.String {
		return locateItems(file, value.Offset, head.End, commaParts(value.Text())...)
	}
	var items []written
	for _, item := range value.Items() {
		if item.Str() != "" {
			items = append(items, locateItems(file, item.Offset, min(head.End, item.Offset+len(item.Str())+len(`""`)), item.Str())...)
		}
	}
	return items
}

// suggest says what was meant, and has --fix write it.
func (w written) suggest(found *report.Finding, meant string) {
	if found.Hint("did you mean %q?", meant); w.isLiteral {
		found.Replace(w.at, w.at+len(w.text), meant)
	}
}

// commaParts splits at the commas that no brackets enclose, and leaves out empty parts.
func commaParts(list string) []string {
	var parts []string
	depth, start := 0, 0
	for at, c := range list + "," {
		switch {
		case strings.ContainsRune("([{", c):
			depth++
		case strings.ContainsRune(")]}", c):
			depth = max(depth-1, 0)
		case c == ',' && (depth == 0 || at == len(list)):
			if part := strings.TrimSpace(list[start:at]); part != "" {
				parts = append(parts, part)
			}
			start = at + 1
		}
	}
	return parts
}
