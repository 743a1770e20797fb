package document

import (
	"strings"
	"unicode"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// Fence says how a file's frontmatter is marked off.
type Fence int

// The states of the fence.
const (
	Unopened Fence = iota // the first line is not "---"
	Unclosed
	Closed
)

// Frontmatter is the head of a Markdown file, as Copilot CLI 1.0.102 finds it.
type Frontmatter struct {
	Fence      Fence
	Start, End int   // of the YAML
	Body       int   // where the rest starts
	Root       *Node // nil if the YAML is empty or Err is set; it need not be a mapping
	Err        *SyntaxError
}

// ParseFrontmatter allows a BOM, CRLF and spaces after the dashes, and nothing before them.
func ParseFrontmatter(content string) Frontmatter {
	f := Frontmatter{Body: len(content) - len(strings.TrimPrefix(content, jsontext.BOM))}
	at := f.Body
	for line := range strings.Lines(content[at:]) {
		isFence := strings.TrimRightFunc(line, unicode.IsSpace) == "---"
		switch at += len(line); {
		case f.Fence == Unopened && !isFence:
			return f
		case f.Fence == Unopened:
			f.Fence, f.Start = Unclosed, at
		case isFence:
			f.Fence, f.Body = Closed, at
			// The last line break is not part of a block's value.
			f.End = f.Start + len(strings.TrimSuffix(strings.TrimSuffix(content[f.Start:at-len(line)], "\n"), "\r"))
			f.Root, f.Err = parseYAML(content, f.Start, f.End)
			return f
		}
	}
	return f
}

// Quote writes text as a YAML scalar on one line that means just that.
func Quote(value string) string {
	if !strings.ContainsAny(value, `"\`) {
		return `"` + value + `"`
	}
	return "'" + strings.ReplaceAll(value, "'", "''") + "'"
}
