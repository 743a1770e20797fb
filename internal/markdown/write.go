package markdown

import (
	"strings"

	"github.com/yuin/goldmark/v2/ast"
)

// Escape makes one line literal.
func Escape(line string) string {
	var escaped strings.Builder
	for _, r := range line {
		if strings.ContainsRune("\\`*_[]<>&|~#", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Fence makes a block literal, with a fence that nothing in it can close.
func Fence(block string) string {
	longest, run := 2, 0
	for _, r := range block {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + block + "\n" + fence + "\n"
}

// Contain keeps a block's own Markdown, in a quote from which no heading or open fence reaches out.
// A block that would run or load something, or define links for the rest of the page, is fenced instead.
func Contain(block string) string {
	lines := strings.Split(block, "\n")
	for i, line := range lines {
		if lines[i] = "> " + line; line == "" {
			lines[i] = ">"
		}
	}
	quoted := strings.Join(lines, "\n") + "\n"
	if strings.ContainsAny(block, "<]") && (len(block) > 256<<10 || NestsTooDeep(block) || isActive(quoted)) {
		return Fence(block)
	}
	return quoted
}

func isActive(source string) (active bool) {
	_ = ast.Walk(commonMark().ParseStringSource(source), func(n ast.Node, _ bool) (ast.WalkStatus, error) { // It returns no error.
		switch n.(type) {
		case *ast.RawHTML, *ast.HTMLBlock, *ast.Image, *ast.LinkReferenceDefinition:
			active = true
		}
		return ast.WalkContinue, nil
	})
	return active || strings.Contains(strings.ToLower(source), "javascript:")
}
