// Package spec holds the JSON Schemas, which editors can use too, and puts their errors into plain words.
package spec

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/santhosh-tekuri/jsonschema/v5"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

//go:embed *.schema.json
var files embed.FS

// Schema is compiled when it is first used. It is safe for concurrent use.
type Schema struct{ compiled func() *jsonschema.Schema }

const base = "embedded:///"

// Named is the schema in a file of this folder, or with "#/definitions/x" a part of it.
func Named(name string) Schema {
	return Schema{sync.OnceValue(func() *jsonschema.Schema {
		compiler := jsonschema.NewCompiler()
		compiler.ExtractAnnotations = true
		compiler.LoadURL = func(address string) (io.ReadCloser, error) { return files.Open(path.Base(address)) }
		return compiler.MustCompile(base + name) // A test compiles them all.
	})}
}

// Keys lists the properties that the schema knows.
func (s Schema) Keys() []string {
	schema := s.compiled()
	for schema.Ref != nil {
		schema = schema.Ref
	}
	return slices.Sorted(maps.Keys(schema.Properties))
}

// Violation is one way in which a value breaks a schema.
type Violation struct {
	Path    []string       // the keys and indexes that lead to it
	Node    *document.Node // the value, or the mapping that lacks a key
	Key     *document.Node // the key that Node stands under, if any
	Keyword string         // such as "type", "required" or "enum"
	Wanted  string         // for "type" in words, such as "a list", and for "const" the value
	Message string
	Hint    string // "did you mean …?", or ""
}

// Check validates a tree. A subschema can word its own failure with "errorMessage", which editors show too.
func (s Schema) Check(root *document.Node) []Violation {
	failure, ok := errors.AsType[*jsonschema.ValidationError](s.compiled().Validate(root.Value()))
	if !ok {
		return nil
	}
	violations := explain(root, failure)
	slices.SortStableFunc(violations, func(a, b Violation) int { return a.Node.Offset - b.Node.Offset })
	return violations
}

func explain(root *document.Node, failure *jsonschema.ValidationError) []Violation {
	rule, keyword := ruleAt(failure.AbsoluteKeywordLocation)
	isChoice := keyword == "anyOf" || keyword == "oneOf"
	if len(failure.Causes) > 0 && (!isChoice || rule.ErrorMessage == "") {
		causes := failure.Causes
		if isChoice { // The choice that got furthest is the one that was meant.
			causes = []*jsonschema.ValidationError{slices.MaxFunc(causes, func(a, b *jsonschema.ValidationError) int { return reach(a) - reach(b) })}
		}
		var violations []Violation
		for _, cause := range causes {
			violations = append(violations, explain(root, cause)...)
		}
		return violations
	}
	v := Violation{Node: root, Keyword: keyword}
	for _, step := range steps(failure.InstanceLocation) {
		if member := v.Node.Member(step); member.Key != nil {
			v.Key, v.Node = member.Key, member.Value
		} else if index, err := strconv.Atoi(step); err == nil && index < len(v.Node.Items()) {
			v.Node = v.Node.Items()[index]
		}
		v.Path = append(v.Path, step)
	}
	v.Wanted = map[string]string{"type": rule.types(), "const": string(rule.Const)}[keyword]
	if keyword != "required" || rule.ErrorMessage != "" {
		v.Message, v.Hint = rule.word(v, failure.Message)
		return []Violation{v}
	}
	var violations []Violation
	for _, key := range rule.Required {
		if v.Node.Get(key) == nil {
			v.Message = fmt.Sprintf("%s has no %q", v.subject(), key)
			violations = append(violations, v)
		}
	}
	return violations
}

func reach(failure *jsonschema.ValidationError) int {
	deepest := 2 * strings.Count(failure.InstanceLocation, "/")
	if len(failure.Causes) == 0 && !strings.HasSuffix(failure.KeywordLocation, "/type") {
		deepest++
	}
	for _, cause := range failure.Causes {
		deepest = max(deepest, reach(cause))
	}
	return deepest
}

// steps splits a JSON pointer as the library writes it.
func steps(pointer string) []string {
	parts := strings.Split(pointer, "/")[1:]
	for i, part := range parts {
		part, _ = url.PathUnescape(part)
		parts[i] = strings.NewReplacer("~1", "/", "~0", "~").Replace(part)
	}
	return parts
}

// subschema is what is needed to word a failure.
type subschema struct {
	Type         json.RawMessage
	Enum         []json.RawMessage
	Const        json.RawMessage
	Required     []string
	MaxLength    int
	Minimum      json.Number `json:"minimum"`
	Above        json.Number `json:"exclusiveMinimum"`
	ErrorMessage string      // completes a sentence whose subject is the key
}

// ruleAt returns the subschema that holds a keyword, and the keyword.
func ruleAt(location string) (rule subschema, keyword string) {
	file, pointer, _ := strings.Cut(location, "#")
	route := steps(pointer)
	if len(route) == 0 {
		return rule, ""
	}
	raw, _ := files.ReadFile(path.Base(file)) // It was compiled from there.
	for _, step := range route[:len(route)-1] {
		var object map[string]json.RawMessage
		var list []json.RawMessage
		if index, err := strconv.Atoi(step); err == nil && json.Unmarshal(raw, &list) == nil {
			raw = list[index]
		} else if json.Unmarshal(raw, &object) == nil {
			raw = object[step]
		}
	}
	_ = json.Unmarshal(raw, &rule) // A property may be called "type" too, and then nothing is needed of it.
	return rule, route[len(route)-1]
}

func (v Violation) subject() string {
	switch {
	case v.Key == nil && len(v.Path) == 0:
		return "the file"
	case v.Key == nil:
		return "an item"
	case v.Path[len(v.Path)-1] != v.Key.Text():
		return "an item of " + text.Quote(v.Key.Text())
	}
	return text.Quote(v.Key.Text())
}

func (rule subschema) word(v Violation, fallback string) (message, hint string) {
	subject := v.subject()
	switch {
	case v.Keyword == "type":
		return fmt.Sprintf("%s must be %s, but it is %s", subject, v.Wanted, describe(v.Node)), ""
	case rule.ErrorMessage != "":
		return subject + " " + rule.ErrorMessage, ""
	case v.Keyword == "enum":
		var choices []string
		for _, choice := range rule.Enum {
			choices = append(choices, strings.Trim(string(choice), `"`))
		}
		return fmt.Sprintf("%s cannot be %s", subject, text.Quote(v.Node.Text())), text.Suggest(v.Node.Text(), choices)
	case v.Keyword == "const":
		return fmt.Sprintf("%s must be %s, but it is %s", subject, v.Wanted, describe(v.Node)), ""
	case text.Words("minLength minItems minProperties").Has(v.Keyword):
		return subject + " is empty", ""
	case v.Keyword == "maxLength":
		return fmt.Sprintf("%s is longer than %d characters", subject, rule.MaxLength), ""
	case v.Keyword == "minimum":
		return fmt.Sprintf("%s must be %s or more", subject, rule.Minimum), ""
	case v.Keyword == "exclusiveMinimum":
		return fmt.Sprintf("%s must be more than %s", subject, rule.Above), ""
	}
	return subject + ": " + fallback, ""
}

func (rule subschema) types() string {
	return strings.NewReplacer(`"string"`, "text", `"boolean"`, "true or false", `"array"`, "a list", `"object"`, "a mapping",
		`"number"`, "a number", `"integer"`, "a whole number", `"null"`, "empty", ", ", " or ", ",", " or ", "[", "", "]", "").Replace(string(rule.Type))
}

func describe(n *document.Node) string {
	switch n.Kind() {
	case document.String:
		return "the text " + text.Quote(text.Clip(secrets.Mask(n.Text()), 40))
	case document.Number:
		return "the number " + text.Clip(n.Text(), 40)
	case document.Bool:
		return n.Text()
	}
	return n.Kind().String()
}
