package document

import (
	"errors"
	"io"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/text"
)

// The limits of YAML, as Copilot's reader has them.
const (
	maxDepth  = 128
	maxGrowth = 100 // how many values aliases may make of each that is written
)

// ParseYAML reads a whole file of one document. An empty one gives nil.
func ParseYAML(content string) (*Node, *SyntaxError) {
	return parseYAML(content, len(content)-len(strings.TrimPrefix(content, jsontext.BOM)), len(content))
}

func parseYAML(content string, start, end int) (*Node, *SyntaxError) {
	r := &yamlReader{source: content[start:end], base: start}
	if !utf8.ValidString(r.source) { // Copilot reads a sign for each such byte. One of a single byte keeps the offsets.
		r.source = strings.Map(func(c rune) rune {
			if c == utf8.RuneError {
				return '$'
			}
			return c
		}, strings.ReplaceAll(r.source, "\uFFFD", "$$$"))
	}
	if at := strings.IndexFunc(r.source, isForbidden); at >= 0 {
		return nil, syntaxErrorf(start+at, "control characters are not allowed")
	}
	decoder := yaml.NewDecoder(strings.NewReader(r.source))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, r.explain(err)
	}
	if err := decoder.Decode(&second); err == nil {
		return nil, syntaxErrorf(r.offset(second.Line, second.Column), "a second document starts here")
	} else if !errors.Is(err, io.EOF) {
		return nil, r.explain(err)
	}
	r.budget = min(maxGrowth*count(&first), 1<<20)
	root := r.convert(first.Content[0], 0)
	if r.err != nil || root.kind == Null {
		return nil, r.err
	}
	return root, nil
}

func isForbidden(c rune) bool {
	return c < ' ' && c != '\t' && c != '\n' && c != '\r' || 0x7F <= c && c < 0xA0 && c != 0x85 || c == 0xFFFE || c == 0xFFFF
}

type yamlReader struct {
	source string
	base   int
	budget int
	err    *SyntaxError

	inAliases, copied int // how deep in aliases it is, and how many bytes they have made

	lineStarts       []int
	line, column, at int // the last place asked for, since a long line holds many
}

// offset turns the parser's line and column, which counts characters, into bytes.
func (r *yamlReader) offset(line, column int) int {
	if r.lineStarts == nil {
		r.lineStarts = []int{0}
		for i, c := range r.source {
			if c == '\n' || c == '\r' && !strings.HasPrefix(r.source[i:], "\r\n") || c == 0x85 || c == 0x2028 || c == 0x2029 {
				r.lineStarts = append(r.lineStarts, i+utf8.RuneLen(c))
			}
		}
	}
	if line < 1 || line > len(r.lineStarts) {
		return r.base + min(line, 1)*len(r.source)
	}
	if line != r.line || column < r.column {
		r.line, r.column, r.at = line, 1, r.lineStarts[line-1]
	}
	for ; r.column < column && r.at < len(r.source); r.column++ {
		_, size := utf8.DecodeRuneInString(r.source[r.at:])
		r.at += size
	}
	return r.base + r.at
}

func (r *yamlReader) explain(err error) *SyntaxError {
	line, column, message := ExplainYAML(err)
	return &SyntaxError{r.offset(line, column), message}
}

// ExplainYAML gives the place and the words of the YAML library's error.
func ExplainYAML(err error) (line, column int, message string) {
	load, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return 1, 1, err.Error()
	}
	// For an unclosed bracket or quote, where it opened is what helps.
	mark, message := load.Mark, load.Message
	if strings.Contains(load.ContextMsg, "flow") || strings.Contains(load.ContextMsg, "quoted") || strings.Contains(load.ContextMsg, "simple key") {
		mark, message = load.ContextMark, load.ContextMsg+": "+message
	}
	return max(mark.Line, 1), max(mark.Column, 1), message
}

func count(n *yaml.Node) int {
	total := 1
	for _, child := range n.Content {
		total += count(child)
	}
	return total
}

func (r *yamlReader) fail(n *Node, format string, args ...any) *Node {
	if r.err == nil {
		r.err = syntaxErrorf(n.Offset, format, args...)
	}
	return n
}

func (r *yamlReader) convert(from *yaml.Node, depth int) *Node {
	n := &Node{Offset: r.offset(from.Line, from.Column)}
	if r.inAliases > 0 {
		r.copied += len(from.Value)
	}
	if r.budget--; r.budget < 0 || r.copied > 1<<20 || r.err != nil {
		return r.fail(n, "its aliases expand to too many values")
	}
	if depth >= maxDepth {
		return r.fail(n, "it nests deeper than %d levels", maxDepth)
	}
	switch from.Kind {
	case yaml.AliasNode:
		r.inAliases++
		target := *r.convert(from.Alias, depth+1)
		r.inAliases--
		target.Offset, target.End, target.Plain = n.Offset, 0, false
		return &target
	case yaml.SequenceNode:
		n.kind = List
		for _, item := range from.Content {
			n.items = append(n.items, r.convert(item, depth+1))
		}
	case yaml.MappingNode:
		n.kind = Object
		seen := make(map[string]bool, len(from.Content)/2)
		for pair := range slices.Chunk(from.Content, 2) {
			key := r.convert(pair[0], depth+1)
			if key.kind == Null && key.text == "" { // YAML 1.2 allows it, and Copilot does not.
				return r.fail(key, "there is no key before the colon")
			}
			name := string(rune('0'+key.kind)) + key.text
			if seen[name] && key.kind < List {
				return r.fail(key, "the key %s is set twice", text.Quote(key.text))
			}
			seen[name] = true
			n.members = append(n.members, Member{key, r.convert(pair[1], depth+1)})
		}
	default:
		r.scalar(n, from)
	}
	return n
}

func (r *yamlReader) scalar(n *Node, from *yaml.Node) {
	n.kind, n.text, n.Plain = String, from.Value, from.Style&^yaml.TaggedStyle == 0
	if n.Plain && strings.HasPrefix(r.source[n.Offset-r.base:], n.text) {
		n.End = n.Offset + len(n.text)
	}
	r.refuseTabs(n, from)
	tagged := from.Style&yaml.TaggedStyle != 0 && strings.HasPrefix(from.Tag, "!!")
	if tagged && text.Words("!!int !!float !!bool !!null").Has(from.Tag) || !tagged && n.Plain {
		n.kind = kindOf(n.text)
	}
	if n.kind != Number {
		return
	}
	if whole, ok := new(big.Int).SetString(n.text, 0); ok && !whole.IsInt64() && !whole.IsUint64() && whole.BitLen() <= 128 {
		r.fail(n, "the number is too large; put it in quotes")
	}
}

// refuseTabs finds two that the library allows and Copilot does not: one that starts a block, and one on a blank line after a plain value.
func (r *yamlReader) refuseTabs(n *Node, from *yaml.Node) {
	tab := -1
	if from.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 {
		header, block, _ := strings.Cut(r.source[n.Offset-r.base:], "\n")
		if first := strings.TrimLeft(block, " \r\n"); strings.HasPrefix(first, "\t") && !strings.ContainsAny(header[:min(len(header), 3)], "123456789") {
			tab = r.base + len(r.source) - len(first)
		}
	} else if n.End > n.Offset {
		rest := r.source[n.End-r.base:]
		if at := strings.Index(rest[:len(rest)-len(strings.TrimLeft(rest, " \t\r\n"))], "\n\t"); at >= 0 {
			tab = n.End + at + 1
		}
	}
	if tab >= 0 {
		r.fail(&Node{Offset: tab}, "a tab stands where indentation is expected")
	}
}

// kindOf follows YAML 1.2, as Copilot does: yes, 017 and 2026-01-01 are text.
func kindOf(plain string) Kind {
	if len(plain) > 400 {
		return String
	}
	unsigned := strings.TrimPrefix(plain, "+")
	if unsigned == plain {
		unsigned = strings.TrimPrefix(plain, "-")
	}
	switch {
	case plain == "" || text.Words("~ null Null NULL").Has(plain):
		return Null
	case text.Words("true True TRUE false False FALSE").Has(plain):
		return Bool
	case text.Words(".inf .Inf .INF").Has(unsigned) || text.Words(".nan .NaN .NAN").Has(plain):
		return Number
	case unsigned == "" || unsigned[0] != '.' && (unsigned[0] < '0' || unsigned[0] > '9') || strings.Contains(plain, "_"):
		return String
	case len(unsigned) > 1 && unsigned[0] == '0' && strings.Trim(unsigned, "0123456789") == "":
		return String
	case len(unsigned) > 2 && text.Words("0x 0o 0b").Has(unsigned[:2]):
		if _, ok := new(big.Int).SetString(unsigned, 0); ok {
			return Number
		}
	case !strings.ContainsAny(unsigned, "xX"):
		if _, err := strconv.ParseFloat(unsigned, 64); err == nil {
			return Number
		}
	}
	return String
}
