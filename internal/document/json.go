package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// Laxity is something that JSON with comments allows, and strict JSON does not.
type Laxity struct {
	What       string // "a byte order mark", "a comment" or "a trailing comma"
	Start, End int
}

// ParseJSON reads JSON with comments, and lists what a strict reader would refuse.
func ParseJSON(content string) (*Node, []Laxity, *SyntaxError) {
	r := &jsonReader{content: content}
	body := strings.TrimPrefix(content, jsontext.BOM)
	if len(body) < len(content) {
		r.laxities = []Laxity{{"a byte order mark", 0, len(jsontext.BOM)}}
		body = strings.Repeat(" ", len(jsontext.BOM)) + body
	}
	if strings.TrimSpace(body) == "" {
		return nil, r.laxities, syntaxErrorf(0, "the file is empty")
	}
	if err := jsontext.CheckDepth(body); err != nil {
		return nil, nil, syntaxErrorf(0, "%v", err)
	}
	value, err := hujson.Parse([]byte(body + "\n")) // A closing comment needs a line end.
	if err != nil {
		return nil, r.laxities, jsonError(body, err)
	}
	root := r.convert(&value)
	return root, r.laxities, nil
}

// jsonError takes the place out of the library's message, which has it nowhere else.
func jsonError(body string, err error) *SyntaxError {
	var line, column, offset int
	_, _ = fmt.Sscanf(err.Error(), "hujson: line %d, column %d:", &line, &column) // Without them, the start must do.
	for text := range strings.Lines(body) {
		if line--; line <= 0 {
			break
		}
		offset += len(text)
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return syntaxErrorf(min(offset+max(column-1, 0), len(body)), "%v", err)
}

type jsonReader struct {
	content  string
	laxities []Laxity
}

// comments notes those in the space that starts at an offset.
func (r *jsonReader) comments(offset int, space hujson.Extra) {
	for rest := string(space); strings.Contains(rest, "/"); {
		rest = rest[strings.IndexByte(rest, '/'):]
		size := strings.IndexAny(rest, "\r\n")
		if strings.HasPrefix(rest, "/*") {
			size = strings.Index(rest[2:], "*/") + len("/**/")
		} else if size < 0 {
			size = len(rest)
		}
		start := offset + len(space) - len(rest)
		r.laxities, rest = append(r.laxities, Laxity{"a comment", start, start + size}), rest[size:]
	}
}

// closing looks at what lies between the last value and the bracket.
func (r *jsonReader) closing(n *Node, last *hujson.Value, space hujson.Extra) {
	if last != nil {
		if at := last.EndOffset + len(last.AfterExtra); r.content[at] == ',' {
			r.laxities = append(r.laxities, Laxity{"a trailing comma", at, at + 1})
		}
	}
	r.comments(n.End-1-len(space), space)
}

func (r *jsonReader) convert(from *hujson.Value) *Node {
	n := &Node{Offset: from.StartOffset, End: from.EndOffset}
	r.comments(n.Offset-len(from.BeforeExtra), from.BeforeExtra)
	var last *hujson.Value
	switch value := from.Value.(type) {
	case *hujson.Object:
		n.kind = Object
		for i := range value.Members {
			last = &value.Members[i].Value
			n.members = append(n.members, Member{r.convert(&value.Members[i].Name), r.convert(last)})
		}
		r.closing(n, last, value.AfterExtra)
	case *hujson.Array:
		n.kind = List
		for i := range value.Elements {
			last = &value.Elements[i]
			n.items = append(n.items, r.convert(last))
		}
		r.closing(n, last, value.AfterExtra)
	case hujson.Literal:
		n.text = string(value)
		switch value.Kind() {
		case '"':
			n.kind = String
			_ = json.Unmarshal(value, &n.text) // The parser has checked it.
		case 't', 'f':
			n.kind = Bool
		case 'n':
			n.kind = Null
		default:
			n.kind = Number
		}
	}
	r.comments(n.End, from.AfterExtra)
	return n
}
