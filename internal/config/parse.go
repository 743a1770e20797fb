package config

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// Parse reads one file. A bad entry is reported and skipped, so that the
// protections around it still apply.
func Parse(path string, content []byte, names Names) *File {
	f := &File{Path: path, Policies: map[string]bool{}, Rules: map[string]string{}}
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	for found := false; ; {
		var next yaml.Node
		if err := decoder.Decode(&next); err != nil {
			f.syntaxProblem(err)
			return f
		}
		root := next.Content[0]
		if isEmpty(root) {
			continue
		}
		if found {
			f.problemAt(root, "a second YAML document starts here; put all settings into one")
			return f
		}
		found = true
		f.parseRoot(root, names)
	}
}

func (f *File) syntaxProblem(err error) {
	if errors.Is(err, io.EOF) {
		return
	}
	line, column, message := document.ExplainYAML(err)
	f.problem(line, column, "%s", message)
}

func (f *File) parseRoot(root *yaml.Node, names Names) {
	for key, section := range f.entries(root, "setting", []string{"policies", "rules", "paths", "wrappers", "shared-branches", "guarded-branches", "commands", "tests", "linters", "editor", "history", "crew"}) {
		switch key {
		case "policies":
			for name, value := range f.entries(section, "policy", names.Policies) {
				if on, ok := f.onOrOff(value); ok {
					f.Policies[name] = on
				}
			}
		case "rules":
			for id, value := range f.entries(section, "rule", names.Rules) {
				if verdict, ok := f.verdict(value); ok {
					f.Rules[id] = verdict
				}
			}
		case "wrappers":
			f.Wrappers = f.words(section, "program")
		case "shared-branches":
			f.SharedBranches = f.words(section, "branch")
		case "guarded-branches":
			f.GuardedBranches = f.words(section, "branch")
		case "tests":
			f.parseTests(section)
		case "linters":
			f.Linters = f.linters(section)
		case "editor":
			f.Editor = f.program(section)
		case "history":
			for _, value := range f.entries(section, "setting of history", []string{"exclude"}) {
				f.parseUnrecorded(value)
			}
		case "crew":
			f.parseCrew(section)
		case "commands":
			f.Commands = f.commands(section, names)
		case "paths":
			for kind, value := range f.entries(section, "kind of path", []string{"protected", "disposable"}) {
				if kind == "protected" {
					f.Protected = f.patterns(value)
				} else {
					f.Disposable = f.patterns(value)
				}
			}
		}
	}
}

func (f *File) parseTests(section *yaml.Node) {
	lists := map[string]*[]string{"sources": &f.Tests.Sources, "tests": &f.Tests.Tests, "exempt": &f.Tests.Exempt}
	for key, value := range f.entries(section, "setting of tests", []string{"command", "sources", "tests", "exempt"}) {
		switch {
		case key != "command":
			*lists[key] = f.patterns(value)
		case value.Kind != yaml.ScalarNode || isEmpty(value):
			f.problemAt(value, `expected a shell command, such as "go test ./..."`)
		default:
			f.Tests.Command = strings.TrimSpace(value.Value)
		}
	}
}

// parseUnrecorded refuses what looks like a folder but would match none, since that would go unnoticed.
func (f *File) parseUnrecorded(list *yaml.Node) {
	for _, item := range f.items(list) {
		for _, pattern := range f.patterns(item) {
			isAnchored := fspath.IsAbs(pattern) || strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "**/")
			if strings.ContainsAny(pattern[:1], "$%") || !isAnchored && filepath.Base(f.Path) == userFileName {
				f.problemAt(item, `start the pattern %s with "~/", "/" or "**/"`, text.Quote(pattern))
			} else {
				f.Unrecorded = append(f.Unrecorded, cmp.Or(strings.TrimSuffix(pattern, "/"), "/"))
			}
		}
	}
}

// entries yields the members of a mapping whose keys are among known.
func (f *File) entries(node *yaml.Node, noun string, known []string) iter.Seq2[string, *yaml.Node] {
	return func(yield func(string, *yaml.Node) bool) {
		if isEmpty(node) {
			return
		}
		if node.Kind != yaml.MappingNode {
			f.problemAt(node, `expected lines of the form "name: value", one for each %s`, noun)
			return
		}
		seen := map[string]bool{}
		for pair := range slices.Chunk(node.Content, 2) {
			name := strings.ToLower(pair[0].Value)
			switch {
			case !slices.Contains(known, name):
				f.problemAt(pair[0], "unknown %s %s; %s", noun, text.Quote(pair[0].Value), text.Suggest(name, known))
			case seen[name]:
				f.problemAt(pair[0], "%s %q is set twice", noun, name)
			case !yield(name, resolve(pair[1])):
				return
			}
			seen[name] = true
		}
	}
}

// items returns the members of a list; a lone value is a list of one.
func (f *File) items(node *yaml.Node) []*yaml.Node {
	if isEmpty(node) {
		return nil
	}
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	items := make([]*yaml.Node, len(node.Content))
	for i, item := range node.Content {
		items[i] = resolve(item)
	}
	return items
}

func (f *File) onOrOff(node *yaml.Node) (on, ok bool) {
	switch strings.ToLower(node.Value) {
	case "on", "true", "yes":
		return true, true
	case "off", "false", "no":
		return false, true
	}
	f.problemAt(node, "expected on or off")
	return false, false
}

func (f *File) verdict(node *yaml.Node) (string, bool) {
	switch verdict := strings.ToLower(node.Value); verdict {
	case "pass", "ask", "deny":
		return verdict, true
	case "off":
		return "pass", true
	}
	f.problemAt(node, "expected pass, ask or deny")
	return "", false
}

func (f *File) patterns(node *yaml.Node) []string {
	var patterns []string
	for _, item := range f.items(node) {
		switch pattern := item.Value; {
		case item.Kind != yaml.ScalarNode || isEmpty(item) || pattern == "":
			f.problemAt(item, `expected a path pattern in quotes, such as "data/**"`)
		case strings.Contains(pattern, `\`):
			f.problemAt(item, "write the pattern %s with forward slashes", text.Quote(pattern))
		case len(pattern) > 300 || strings.Count(pattern, "{") > 3: // Matching is exponential in braces.
			f.problemAt(item, "the pattern %s is over the limit of 300 characters and three {a,b} groups", text.Quote(pattern))
		case !doublestar.ValidatePattern(pattern):
			f.problemAt(item, "the pattern %s has an unclosed [ or {", text.Quote(pattern))
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func (f *File) problemAt(node *yaml.Node, format string, args ...any) {
	f.problem(node.Line, node.Column, format, args...)
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isEmpty(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}
