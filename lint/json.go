package lint

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

// The rules that the JSON files share.
var (
	jsonSyntax = &report.Rule{
		ID: "json-syntax", Severity: diag.Error, Summary: "a file is not the JSON that Copilot can read",
		Help: "One comment, trailing comma or byte order mark voids a hook file, a workspace's MCP file, a repository's settings, a plugin.json or a marketplace.json. " +
			"Only ~/.copilot/settings.json and ~/.copilot/mcp-config.json may have them.",
	}
	noEffect = &report.Rule{
		ID: "no-effect", Severity: diag.Error, Summary: "something is set where Copilot ignores it",
		Help: "The key is a real one, but belongs in another file or to another tool, or something else overrides it. Copilot says nothing.",
	}
	unexpanded = &report.Rule{
		ID: "unexpanded", Severity: diag.Error, Summary: "a variable is passed on as it is written",
		Help: "In a hook, only the script for a shell expands variables and ~; a plugin's exec and args also expand ${PLUGIN_ROOT}. " +
			"An MCP server gets ${NAME} from the environment, but not VS Code's ${env:NAME}, ${input:name} or ${workspaceFolder}.",
	}
)

// dialect is how much a reader of JSON forgives.
type dialect bool

const (
	strictJSON  dialect = false
	lenientJSON dialect = true
)

// jsonFile is a file that could be parsed.
type jsonFile struct {
	*report.File
	root *document.Node
}

// openJSON reports secrets and syntax. dropped says what Copilot does with a file that it cannot read.
func (p *project) openJSON(path string, reader dialect, dropped string) (jsonFile, bool) {
	file, ok := p.open(path)
	if !ok || !checkEncoding(file, dropped) {
		return jsonFile{}, false
	}
	checkSecrets(file, len(file.Content))
	root, laxities, err := document.ParseJSON(file.Content)
	if err != nil {
		file.At(err.Offset, jsonSyntax, "this is not JSON: %s", err.Message).So("%s", dropped).Hint("look for a missing comma, quote or bracket, here or just before")
		return jsonFile{}, false
	}
	if reader == strictJSON {
		reportLaxities(file, laxities, dropped)
	}
	return jsonFile{file, root}, true
}

func reportLaxities(file *report.File, laxities []document.Laxity, dropped string) {
	hasComment := false
	for _, lax := range laxities {
		isComment := file.Content[lax.Start] == '/'
		if isComment && hasComment {
			continue
		}
		found := file.At(lax.Start, jsonSyntax, "JSON does not allow %s", lax.What).So("%s", dropped)
		if isComment {
			hasComment = true
			found.Hint("move every comment out of this file")
		} else {
			found.Hint("remove it").Replace(lax.Start, lax.End, "")
		}
	}
}

// checkSchema holds a value to a schema. key is the one that it stands under, or nil. A key that is
// missing because it was misspelt gets no second finding.
func (f jsonFile) checkSchema(key, value *document.Node, schema spec.Schema, dropped string, meant ...string) (findings []*report.Finding) {
	for _, v := range schema.Check(value) {
		if len(v.Path) == 0 {
			lacks := func(name string) bool { return strings.Contains(v.Message, `"`+name+`"`) }
			if v.Keyword != "type" && slices.ContainsFunc(meant, lacks) || v.Keyword != "type" && value.Kind() != document.Object {
				continue
			}
			if rest, ok := strings.CutPrefix(v.Message, "the file"); ok && key != nil {
				v.Key, v.Message = key, text.Quote(key.Text())+rest
			} else if ok && value != f.root {
				v.Message = "this entry" + rest
			}
		}
		findings = append(findings, f.reportViolation(v, dropped))
	}
	return findings
}

func (f jsonFile) reportViolation(v spec.Violation, dropped string) *report.Finding {
	found := reportViolation(f.File, v).So("%s", dropped)
	if mended := f.retyped(v); mended != "" {
		found.Hint("write %s", text.Clip(secrets.Mask(mended), 60)).Replace(v.Node.Offset, v.Node.End, mended)
	}
	return found
}

// retyped is the same value in the type that is wanted, or "" if there is no such thing.
func (f jsonFile) retyped(v spec.Violation) string {
	raw, inner, wanted := f.Content[v.Node.Offset:v.Node.End], v.Node.Str(), v.Wanted
	isDigits := inner != "" && strings.Trim(inner, "0123456789") == "" && json.Valid([]byte(inner))
	switch kind := v.Node.Kind(); {
	case wanted == "true or false" && (inner == "true" || inner == "false"), isDigits && (wanted == inner || strings.HasSuffix(wanted, "number")):
		return inner
	case wanted == "text" && slices.ContainsFunc(v.Path, text.Words("args env headers").Has) && (kind == document.Number || kind == document.Bool):
		return `"` + raw + `"`
	case wanted == "a list" && inner != "" && !strings.ContainsAny(inner, " ,"):
		return "[" + raw + "]"
	}
	return ""
}

// mendString has --fix write another text in place of a string.
func mendString(found *report.Finding, node *document.Node, meant string) {
	found.Replace(node.Offset+1, node.End-1, meant)
}

// checkRepeated reports each key that a later one of the same name overrides.
func checkRepeated(file jsonFile, object *document.Node, effect string) {
	last := map[string]*document.Node{}
	for _, member := range object.Members() {
		if earlier := last[member.Key.Text()]; earlier != nil {
			file.At(earlier.Offset, noEffect, "%s comes again further down, and only the last counts", text.Quote(earlier.Text())).So("%s", effect).Hint("merge the two, or rename one")
		}
		last[member.Key.Text()] = member.Key
	}
}
