// Package skillspec reads skills, and holds them to the house rules of a dojo.
// It links no JSON Schema validator, whose start-up the curator would pay for.
package skillspec

import (
	"fmt"
	"path"
	"strings"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

// FileName is the one name under which Copilot finds a skill.
const FileName = "SKILL.md"

// Skill is one SKILL.md. Its Root is nil if the frontmatter cannot be read.
type Skill struct {
	*report.File
	document.Frontmatter
}

// Read returns false if the file cannot be read, and the skill then has a finding that says why.
func Read(path string) (*Skill, bool) {
	file, ok := report.Open(path)
	return &Skill{file, document.ParseFrontmatter(file.Content)}, ok
}

// Dir is the skill's folder.
func (s *Skill) Dir() string { return path.Dir(s.Path) }

// Folder is the name of the skill's folder.
func (s *Skill) Folder() string { return path.Base(s.Dir()) }

// Name is what Copilot calls the skill.
func (s *Skill) Name() string {
	name := s.Folder()
	if given := s.Root.Get("name"); given != nil {
		name = given.Text()
	}
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(name), func(r rune) bool { return r == ' ' }), "-")
}

// NameProblem completes "the name …" with what the open Agent Skills spec has against it, or is "".
func NameProblem(name string) string {
	other := strings.TrimLeft(name, "abcdefghijklmnopqrstuvwxyz0123456789-")
	switch {
	case strings.TrimSpace(name) == "":
		return "is empty"
	case other != "":
		first, _ := utf8.DecodeRuneInString(other)
		return "holds " + text.Quote(string(first)) + ", which is no lower-case ASCII letter, digit or hyphen"
	case len(name) > 64:
		return fmt.Sprintf("has %d characters, and the limit is 64", len(name))
	case strings.HasPrefix(name, "-") || strings.HasSuffix(name, "-") || strings.Contains(name, "--"):
		return "starts or ends with a hyphen, or has two in a row"
	}
	return ""
}

// NameValue writes a valid name as YAML, in which 123 and true need quotes.
func NameValue(name string) string {
	if plain, _ := document.ParseYAML(name); plain.Kind() != document.String {
		return document.Quote(name)
	}
	return name
}
