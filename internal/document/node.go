// Package document reads YAML and JSON into one kind of tree, in which each
// value knows where it stands. Types are decided as Copilot CLI decides them.
package document

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Kind is a value's type.
type Kind int

// The kinds. A nil *Node is Missing.
const (
	Missing Kind = iota
	Null
	Bool
	Number
	String
	List
	Object
)

// String words the kind for a message: "it is a list".
func (k Kind) String() string {
	return [...]string{"missing", "empty", "true or false", "a number", "text", "a list", "a mapping"}[k]
}

// Node is one value. Its methods accept nil, which stands for a key that is not there.
type Node struct {
	kind    Kind
	text    string
	items   []*Node
	members []Member

	Offset int  // in the file, in bytes
	End    int  // where it ends, or 0 if that is not known, as for most YAML
	Plain  bool // a YAML scalar without quotes
}

// Member is one key of a mapping.
type Member struct{ Key, Value *Node }

// Kind is the value's type.
func (n *Node) Kind() Kind {
	if n == nil {
		return Missing
	}
	return n.kind
}

// Text is a scalar's value, whatever its kind.
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Str is the value of a string, or else "".
func (n *Node) Str() string {
	if n.Kind() != String {
		return ""
	}
	return n.text
}

// IsTrue reports the boolean true.
func (n *Node) IsTrue() bool { return n.Kind() == Bool && strings.EqualFold(n.text, "true") }

// Items is the content of a list.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.items
}

// Members is the content of a mapping, in order.
func (n *Node) Members() []Member {
	if n == nil {
		return nil
	}
	return n.members
}

// Member finds a key. Of duplicates, which JSON allows, the last counts.
func (n *Node) Member(key string) (found Member) {
	for _, member := range n.Members() {
		if member.Key.text == key {
			found = member
		}
	}
	return found
}

// Get is the value of a key, or nil.
func (n *Node) Get(key string) *Node { return n.Member(key).Value }

// Value is the tree as encoding/json would have decoded it, for a schema's validator.
func (n *Node) Value() any {
	switch n.Kind() {
	case Bool:
		return n.IsTrue()
	case Number:
		number, err := strconv.ParseFloat(n.text, 64)
		if whole, wholeErr := strconv.ParseInt(n.text, 0, 64); err != nil && wholeErr == nil {
			number = float64(whole)
		} else if math.IsInf(number, 0) {
			number = math.Copysign(math.MaxFloat64, number)
		}
		return json.Number(strconv.FormatFloat(number, 'g', -1, 64))
	case String:
		return n.text
	case List:
		list := make([]any, len(n.items))
		for i, item := range n.items {
			list[i] = item.Value()
		}
		return list
	case Object:
		object := make(map[string]any, len(n.members))
		for _, member := range n.members {
			object[member.Key.text] = member.Value.Value()
		}
		return object
	}
	return nil
}

// SyntaxError is why a text cannot be read, and where.
type SyntaxError struct {
	Offset  int
	Message string
}

func (e *SyntaxError) Error() string { return e.Message }

func syntaxErrorf(offset int, format string, args ...any) *SyntaxError {
	return &SyntaxError{offset, fmt.Sprintf(format, args...)}
}
