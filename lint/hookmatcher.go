package lint

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/jsregexp"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var hookMatcher = &report.Rule{
	ID: "hook-matcher", Severity: diag.Error, Summary: "a hook's matcher is invalid, or can match no tool",
	Help: `A matcher is a regular expression for the tool's whole name, in which letter case counts. To match every tool, leave it out. ` +
		`"*" and names such as Bash work only under an event in PascalCase, such as PreToolUse.`,
}

// hookTool is a built-in tool, with the name that it has under an event in PascalCase.
type hookTool struct{ own, pascal string }

var hookTools = []hookTool{
	{"bash", "Bash"}, {"powershell", "Bash"}, {"view", "Read"}, {"create", "Write"}, {"edit", "Edit"}, {"apply_patch", "Edit"},
	{"grep", "Grep"}, {"rg", "Grep"}, {"glob", "Glob"}, {"task", "Agent"},
}

func (c *hookCheck) checkMatcher(node *document.Node) {
	pattern := node.Str()
	isWildcard := pattern == "*" || pattern == "**"
	switch {
	case node == nil:
	case c.event.matching == matchesNothing:
		if pattern != "" && pattern != ".*" && !isWildcard && !c.forClaude {
			c.file.At(node.Offset, hookMatcher, "%s takes no matcher", c.event.camel).Milder(diag.Warning).So("The hook runs every time.").Hint("have the script look at its payload")
		}
	case node.Kind() != document.String:
		c.file.At(node.Offset, badValue, `"matcher" must be text, but it is %s`, node.Kind()).So("%s", c.dropped(hookDropped)).Hint(`write one regular expression, such as "edit|create"`)
	case pattern == "":
		c.reportClaudeOnly(node, hookMatcher, "the matcher is empty", "leave the key out to match everything")
	case isWildcard && c.isPascal:
	default:
		_, err := jsregexp.Compile(pattern)
		if err == nil {
			c.checkToolNames(node)
			return
		}
		found := c.file.At(node.Offset, hookMatcher, "%s is not a regular expression", text.Quote(pattern)).So(hookDropped).Hint("%v", err)
		if isWildcard {
			mendString(found.Hint(`write ".*"`), node, ".*")
		}
	}
}

// checkToolNames looks at a matcher that is a list of built-in tools. Any other name may be an MCP tool's.
func (c *hookCheck) checkToolNames(node *document.Node) {
	if c.event.matching != matchesTool {
		return
	}
	pattern := strings.Trim(node.Str(), "^()$")
	// In PascalCase a plain list may use either name, but a regular expression sees only the second.
	isPlain := pattern == node.Str()
	var meant []string
	for _, name := range strings.FieldsFunc(pattern, func(r rune) bool { return strings.ContainsRune("|, ", r) }) {
		i := slices.IndexFunc(hookTools, func(tool hookTool) bool {
			return strings.EqualFold(name, tool.own) || strings.EqualFold(name, tool.pascal)
		})
		if i < 0 {
			return
		}
		right := hookTools[i].own
		if c.isPascal && (!isPlain || name != right) {
			right = hookTools[i].pascal
		}
		if name == right && slices.Contains(strings.Split(pattern, "|"), name) {
			return
		}
		meant = append(meant, right)
	}
	if len(meant) > 0 {
		c.file.At(node.Offset, hookMatcher, "%s matches no tool", text.Quote(node.Str())).So("The hook never runs, and nothing says so.").Hint("did you mean %q?", strings.Join(meant, "|"))
	}
}
