package install

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// jsonEdit sets one value in a JSON file with comments. It changes no other
// byte, so that undoing it gives back the very same file.
type jsonEdit struct {
	Path     []string `json:"path"`
	Value    string   `json:"value"`
	Previous string   `json:"previous,omitempty"` // "" if the key was added
	Added    int      `json:"added,omitempty"`    // how many keys at the end of Path were
}

func trimBOM(content []byte) []byte { return bytes.TrimPrefix(content, []byte(jsontext.BOM)) }

// rewrite hands the parsed file to change.
func rewrite(content []byte, change func(root *hujson.Value) error) ([]byte, error) {
	body := trimBOM(content)
	root, err := hujson.Parse(append(bytes.Clone(body), '\n')) // A closing comment needs a line end.
	if err == nil {
		err = change(&root)
	}
	if err != nil {
		return nil, err
	}
	packed := root.Pack()
	return slices.Concat(content[:len(content)-len(body)], packed[:len(packed)-1]), nil
}

// member finds a key; of duplicates, the last counts.
func member(value *hujson.Value, key string) (*hujson.Object, int) {
	object, ok := value.Value.(*hujson.Object)
	if !ok {
		return nil, -1
	}
	for i, m := range slices.Backward(object.Members) {
		if name, ok := m.Name.Value.(hujson.Literal); ok && name.String() == key {
			return object, i
		}
	}
	return object, -1
}

func (e *jsonEdit) apply(content []byte) ([]byte, error) {
	return rewrite(content, func(value *hujson.Value) error {
		for depth, key := range e.Path {
			object, i := member(value, key)
			if object == nil {
				return fmt.Errorf("%q cannot be set, because what should hold it is not an object", key)
			}
			if i < 0 {
				e.Added = len(e.Path) - depth
				prepend(object, e.Path[depth:], e.Value)
				return nil
			}
			value = &object.Members[i].Value
		}
		e.Previous = string(hujson.Value{Value: value.Value}.Pack())
		value.Value = hujson.Literal(e.Value)
		return nil
	})
}

// prepend adds a first member, indented like the one that follows it.
func prepend(object *hujson.Object, path []string, literal string) {
	added := hujson.ObjectMember{
		Name:  hujson.Value{Value: hujson.String(path[0])},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: hujson.Literal(literal)},
	}
	if len(path) > 1 {
		inner := new(hujson.Object)
		prepend(inner, path[1:], literal)
		added.Value.Value = inner
	}
	if len(object.Members) > 0 {
		space := object.Members[0].Name.BeforeExtra
		if lineEnd := bytes.LastIndexByte(space, '\n'); lineEnd >= 0 && len(bytes.TrimSpace(space[lineEnd:])) == 0 {
			added.Name.BeforeExtra = space[len(bytes.TrimSuffix(space[:lineEnd], []byte("\r"))):]
		}
	}
	object.Members = slices.Insert(object.Members, 0, added)
}

// undo leaves a value alone that is no longer the one that was set.
func (e *jsonEdit) undo(content []byte) ([]byte, error) {
	return rewrite(content, func(root *hujson.Value) error {
		e.undoAt(root, 0)
		return nil
	})
}

func (e *jsonEdit) undoAt(value *hujson.Value, depth int) {
	object, i := member(value, e.Path[depth])
	if i < 0 {
		return
	}
	m := &object.Members[i]
	if depth < len(e.Path)-1 {
		e.undoAt(&m.Value, depth+1)
		if inner, ok := m.Value.Value.(*hujson.Object); !ok || len(inner.Members) > 0 || len(bytes.TrimSpace(inner.AfterExtra)) > 0 {
			return
		}
	} else if literal, _ := m.Value.Value.(hujson.Literal); string(literal) != e.Value {
		return
	} else if e.Added == 0 {
		m.Value.Value = hujson.Literal(e.Previous)
	}
	if depth < len(e.Path)-e.Added {
		return
	}
	comments := m.Name.BeforeExtra
	object.Members = slices.Delete(object.Members, i, i+1)
	switch {
	case len(bytes.TrimSpace(comments)) == 0:
	case i < len(object.Members):
		object.Members[i].Name.BeforeExtra = slices.Concat(comments, object.Members[i].Name.BeforeExtra)
	default:
		object.AfterExtra = slices.Concat(comments, object.AfterExtra)
	}
}
