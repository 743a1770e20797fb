package lint

import (
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/spec"
)

var (
	mcpTools = &report.Rule{
		ID: "mcp-tools", Severity: diag.Error, Summary: "an MCP server is listed, but gives no tools",
		Help: `"command" is the program alone, and its arguments go into "args". Each item of "tools" is one name, or "*"; without the key, all tools are given.`,
	}

	mcpServerSchema = spec.Named("mcp.schema.json#/definitions/server")

	// editorVariable matches the placeholders of VS Code and of GitHub Actions.
	editorVariable = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\$\{(?:(?:env|input|config|command):[^}-][^}]*|workspace(?:Folder|Root)[^}]*|userHome|\{[^}]*\})\}`)
	})
)

const (
	serverDropped = "Copilot skips this server."
	serverIsEmpty = "The model gets no tools from this server, and nothing says so."
)

// checkServers takes servers by name. If isBare, they are the file's own keys, among which a note loses nothing.
func checkServers(file jsonFile, servers *document.Node, isBare bool) {
	for _, member := range servers.Members() {
		server := member.Value
		if isBare && member.Key.Text() == "$schema" {
			continue
		}
		meant := checkSpelling(file.File, server, mcpServerSchema.Keys())
		file.checkSchema(member.Key, server, mcpServerSchema, serverDropped, meant...)
		checkForeignServerKeys(file, server)
		checkServerTools(file, server)
		checkServerURL(file, server.Get("url"))
		checkPlaceholders(file, server)
	}
	checkRepeated(file, servers, serverDropped)
}

// checkForeignServerKeys knows the keys by which other tools say the same.
func checkForeignServerKeys(file jsonFile, server *document.Node) {
	for _, pair := range [][2]string{{"environment", "env"}, {"arguments", "args"}} {
		if key := server.Member(pair[0]).Key; key != nil && server.Get(pair[1]) == nil {
			reportMisspelt(file.File, key, pair[1])
		}
	}
	if enabled := server.Member("enabled"); enabled.Value.Kind() == document.Bool && !enabled.Value.IsTrue() && !server.Get("disabled").IsTrue() {
		found := file.At(enabled.Key.Offset, noEffect, `Copilot does not know the key "enabled"`).So("The server is started all the same.").Hint(`write "disabled": true`)
		if server.Get("disabled") == nil {
			mendString(found.Replace(enabled.Value.Offset, enabled.Value.End, "true"), enabled.Key, "disabled")
		}
	}
	if key := server.Member("envFile").Key; key != nil {
		file.At(key.Offset, noEffect, `Copilot does not know the key "envFile"`).So("The server starts without those variables.").Hint(`name them in "env", as "NAME": "${NAME}"`)
	}
}

func checkServerTools(file jsonFile, server *document.Node) {
	if command := server.Get("command"); holdsArguments(command.Str(), path.Dir(file.Path)) {
		file.At(command.Offset, mcpTools, `"command" is taken whole for the program's name`).So(serverIsEmpty).Hint(`move the arguments into "args"`)
	} else if command.Kind() == document.String && command.Str() == "" && server.Get("url") == nil {
		file.At(command.Offset, mcpTools, `"command" is empty`).So(serverIsEmpty).Hint("name the program")
	}
	tools := server.Get("tools")
	if tools.Kind() == document.List && len(tools.Items()) == 0 && !server.Get("disabled").IsTrue() {
		file.At(tools.Offset, mcpTools, "the list of tools is empty").Milder(diag.Warning).So(serverIsEmpty).Hint(`write ["*"] for all, or "disabled": true for none`)
	}
	for _, tool := range tools.Items() {
		if !strings.Contains(tool.Str(), ",") {
			continue
		}
		found := file.At(tool.Offset, mcpTools, "%s is taken for one name", text.Quote(tool.Str())).So("The model gets none of these tools, and nothing says so.").Hint("make each name an item of its own")
		names := strings.FieldsFunc(file.Content[tool.Offset+1:tool.End-1], func(r rune) bool { return r == ',' || r == ' ' })
		mendString(found, tool, strings.Join(names, `", "`))
	}
}

// checkServerURL does as Copilot, which tests an address before it expands any variable.
func checkServerURL(file jsonFile, node *document.Node) {
	if node.Kind() != document.String {
		return
	}
	address := node.Str()
	if _, rest, ok := strings.Cut(address, "://"); ok {
		// Go refuses more in a host's name than Copilot does, and only the start decides.
		authority, _, _ := strings.Cut(rest, "/")
		address = strings.TrimSuffix(address, rest) + strings.NewReplacer("${", "x", ":-", "x", "{", "x", "}", "x").Replace(authority)
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme != "" && parsed.Host+parsed.Opaque != "" {
		return
	}
	found := file.At(node.Offset, badValue, `"url" is not a whole address`).So(serverDropped).Hint("start it with https://")
	if strings.Contains(node.Str(), "$") {
		found.Hint("write out the scheme and the port, which cannot be variables")
	}
}

func checkPlaceholders(file jsonFile, server *document.Node) {
	values := append([]*document.Node{server.Get("command"), server.Get("cwd"), server.Get("url")}, server.Get("args").Items()...)
	for _, member := range slices.Concat(server.Get("env").Members(), server.Get("headers").Members()) {
		values = append(values, member.Value)
	}
	for _, value := range values {
		if !strings.Contains(value.Str(), "${") {
			continue
		}
		raw := file.Content[value.Offset:value.End]
		for _, span := range editorVariable().FindAllStringIndex(raw, -1) {
			start, variable := value.Offset+span[0], raw[span[0]:span[1]]
			found := file.At(start, unexpanded, "Copilot does not expand %s", text.Quote(variable)).So("The server gets this very text.").Hint("take the value from the environment, as ${NAME}")
			if name, ok := strings.CutPrefix(variable, "${env:"); ok {
				found.Hint("write ${%s", name).Replace(start, start+len("${env:"), "${")
			} else if strings.HasPrefix(variable, "${workspace") {
				found.Hint("use a relative path")
			}
		}
	}
}
