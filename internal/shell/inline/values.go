package inline

import (
	"maps"
	"slices"
	"strconv"
	"strings"
)

// kind is a value's type. In the table of calls it stands as the owner of its methods.
type kind string

const (
	opaque      kind = "<opaque>" // text holds the holes that it was made from
	name        kind = "<name>"   // text is a name that the program has not bound, with dots
	str         kind = "<string>"
	pathObject  kind = "<path>"
	list        kind = "<list>" // a list, a record or a call's arguments
	boolean     kind = "<boolean>"
	function    kind = "<function>"
	file        kind = "<file>"     // text is its path
	database    kind = "<database>" // text is its path, for SQLite
	environment kind = "<environment>"
)

type value struct {
	kind   kind
	text   string
	items  []*value
	fields map[string]*value

	holds        bool    // for a boolean
	params, body []token // for a function
	running      bool
	redirect     string // for a file: "<", ">" or ">>"
	unflushed    []string
}

func newString(text string) *value { return &value{kind: str, text: text} }

func newList(texts []string, of kind) *value {
	v := &value{kind: list}
	for _, text := range texts {
		v.items = append(v.items, &value{kind: of, text: text})
	}
	return v
}

func (v *value) isText() bool { return v.kind == str || v.kind == pathObject }

func (v *value) isRecord() bool { return v.kind == list && len(v.items) == 0 && len(v.fields) > 0 }

func (v *value) setField(key string, field *value) {
	if v.fields == nil {
		v.fields = map[string]*value{}
	}
	v.fields[key] = field
}

// option returns a keyword argument or a field of a record among the arguments, or nil.
func (v *value) option(keys ...string) *value {
	for _, key := range keys {
		if field := v.fields[key]; field != nil {
			return field
		}
		for _, item := range v.items {
			if field := item.fields[key]; field != nil {
				return field
			}
		}
	}
	return nil
}

func (v *value) enables(key string) bool {
	option := v.option(key)
	return option != nil && (option.holds || option.kind == str && option.text != "0")
}

// argument returns the argument with one of the keywords, or else the one at a position.
func (e *evaluator) argument(args *value, position int, keywords ...string) *value {
	if v := args.option(keywords...); v != nil {
		return v
	}
	if position < len(args.items) {
		return args.items[position]
	}
	return e.unknown()
}

// afford reports whether there is room left for a text of that size.
func (e *evaluator) afford(bytes int) bool {
	e.built += bytes
	return e.built <= maxBuilt && e.system.Spend(bytes)
}

// unknown stands for something computed from the values.
func (e *evaluator) unknown(from ...*value) *value {
	var texts []string
	for len(from) > 0 && e.afford(len(from[0].text)+len(from[0].items)+len(from[0].fields)+1) && len(texts) < 256 {
		v := from[0]
		texts, from = append(texts, v.text), append(slices.Clip(from[1:min(len(from), 256)]), v.items...)
		if v.kind == file && v.redirect == "<" {
			texts = append(texts, e.read(v.text).text)
		}
		for _, key := range slices.Sorted(maps.Keys(v.fields)) {
			from = append(from, v.fields[key])
		}
	}
	return &value{kind: opaque, text: e.system.Blur(texts...)}
}

func (e *evaluator) text(v *value) string {
	if v.isText() || v.kind == opaque {
		return v.text
	}
	return e.unknown(v).text
}

// texts flattens lists, and leaves out options and callbacks.
func (e *evaluator) texts(values ...*value) (texts []string) {
	for _, v := range values {
		switch {
		case !e.afford(16 * (1 + len(v.items))):
			return append(texts, e.unknown().text)
		case v.kind == list:
			for _, item := range v.items {
				texts = append(texts, e.text(item))
			}
		case v.kind != function:
			texts = append(texts, e.text(v))
		}
	}
	return texts
}

func (e *evaluator) join(separator string, texts ...string) *value {
	if len(texts) == 1 {
		return newString(texts[0])
	}
	size := 0
	for _, text := range texts {
		size += len(text) + len(separator)
	}
	if !e.afford(size) {
		return e.unknown()
	}
	return newString(strings.Join(texts, separator))
}

func (e *evaluator) index(v, key *value) *value {
	i, err := strconv.Atoi(key.text)
	if i < 0 {
		i += len(v.items)
	}
	switch {
	case v.kind == environment:
		return e.getenv(key.text, e.unknown())
	case v.fields[key.text] != nil:
		return v.fields[key.text]
	case err == nil && i >= 0 && i < len(v.items):
		return v.items[i]
	}
	return e.unknown(v)
}

func (e *evaluator) getenv(variable string, otherwise *value) *value {
	if !e.system.Known(variable) {
		return e.unknown()
	}
	if text, set := e.system.Getenv(variable); set {
		return newString(text)
	}
	return otherwise
}

// format fills in "%s" as printf does, or "{}" as Python's format does.
func (e *evaluator) format(pattern string, marker byte, args *value) *value {
	var pieces []string
	for next := 0; ; {
		before, rest, found := strings.Cut(pattern, string(marker))
		if pieces = append(pieces, before); !found || rest == "" {
			return e.join("", pieces...)
		}
		key := rest[:1]
		if pattern = rest[1:]; key[0] == marker {
			pieces = append(pieces, key)
			continue
		}
		switch {
		case marker == '{':
			key, pattern, _ = strings.Cut(rest, "}")
		case key == "s" || key == "d":
			key = ""
		default:
			return e.unknown(args)
		}
		if key == "" {
			key = strconv.Itoa(next)
			next++
		}
		pieces = append(pieces, e.text(e.index(args, newString(key))))
	}
}
