package config

import (
	"strings"

	"go.yaml.in/yaml/v4"
)

// Linter adds a linter, or switches off the built-in one of that name.
type Linter struct {
	Name    string
	Off     bool
	Files   []string // doublestar patterns
	Command []string
}

func (f *File) linters(node *yaml.Node) []Linter {
	var linters []Linter
	for _, item := range f.items(node) {
		mistakes, linter := len(f.Problems), Linter{}
		for key, value := range f.entries(item, "field", []string{"name", "files", "command", "enabled"}) {
			switch key {
			case "name":
				linter.Name = strings.TrimSpace(value.Value)
			case "files":
				linter.Files = f.patterns(value)
			case "command":
				linter.Command = f.program(value)
			case "enabled":
				on, _ := f.onOrOff(value)
				linter.Off = !on
			}
		}
		switch {
		case len(f.Problems) > mistakes:
		case linter.Name == "" || !linter.Off && (linter.Files == nil || linter.Command == nil):
			f.problemAt(item, `a linter needs a "name", and either "files" and a "command", or "enabled: off"`)
		default:
			linters = append(linters, linter)
		}
	}
	return linters
}

// program reads a program and its arguments. No shell is involved, so a word
// with a space in it needs the form of a list.
func (f *File) program(node *yaml.Node) []string {
	if node.Kind == yaml.ScalarNode && !isEmpty(node) && strings.TrimSpace(node.Value) != "" && !strings.ContainsAny(node.Value, `"'|;&<>$`) {
		return strings.Fields(node.Value)
	}
	var words []string
	for _, item := range node.Content {
		if item = resolve(item); item.Kind == yaml.ScalarNode && node.Kind == yaml.SequenceNode {
			words = append(words, item.Value)
		}
	}
	if len(words) == 0 || len(words) != len(node.Content) {
		f.problemAt(node, `expected a program and its arguments, as plain words or as a list, such as ["my tool", "--quiet"]`)
		return nil
	}
	return words
}
