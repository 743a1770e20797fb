// Package jsontext reads JSON the way its JavaScript author meant it, without
// building maps: keys are case-sensitive, and of duplicate keys the last wins.
package jsontext

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth bounds nesting, which gjson's validator follows on the stack.
const MaxDepth = 1000

// BOM is the mark that some Windows programs put before UTF-8 text.
const BOM = "\uFEFF"

// Object is the members of one JSON object.
type Object []member

type member struct {
	key   string
	value gjson.Result
}

// Parse checks that text is one whole JSON object. In a string of over 64 KB,
// a stray control character or backslash is no error.
func Parse(text string) (Object, error) {
	if strings.TrimSpace(text) == "" {
		return nil, errors.New("it is empty")
	}
	frame := withoutLongStrings(text)
	if err := CheckDepth(frame); err != nil {
		return nil, err
	}
	if !gjson.Valid(frame) {
		// Only encoding/json can say what is wrong.
		return nil, fmt.Errorf("it is not valid JSON: %w", json.Unmarshal([]byte(frame), new(json.RawMessage)))
	}
	value := gjson.Parse(text)
	if !value.IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	return Members(value), nil
}

// Get returns the value of the first of keys that is there and not null.
func (o Object) Get(keys ...string) gjson.Result {
	for _, key := range keys {
		var found gjson.Result
		for _, m := range o {
			if m.key == key {
				found = m.value
			}
		}
		if found.Type != gjson.Null {
			return found
		}
	}
	return gjson.Result{}
}

// CheckDepth refuses text that nests deeper than [MaxDepth].
func CheckDepth(text string) error {
	if _, deepest := scan(text, false); deepest > MaxDepth {
		return fmt.Errorf("it nests deeper than the limit of %d levels", MaxDepth)
	}
	return nil
}
