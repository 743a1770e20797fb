package lintonedit

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/text"
)

// syntaxCheck returns the check that needs nothing installed, or nil. It gives at most one finding.
func (c *checker) syntaxCheck(abs string) func(content string) *finding {
	name, _ := fspath.Rel(abs, c.env.Root)
	if c.isOff("syntax") || c.isBelow(samples, abs) {
		return nil
	}
	switch strings.ToLower(path.Ext(name)) {
	case ".json", ".jsonc":
		if allowsComments(name) {
			return checkJSONC
		}
		return checkJSON
	case ".yaml", ".yml":
		return checkYAML
	case ".go":
		return checkGo
	}
	return nil
}

func (c *checker) newSyntaxError(abs, before, after string) []finding {
	check := c.syntaxCheck(abs)
	if check == nil {
		return nil
	}
	before, after = strings.TrimPrefix(before, "\ufeff"), strings.TrimPrefix(after, "\ufeff")
	now := check(after)
	if now == nil {
		return nil
	}
	if was := check(before); was != nil {
		// A JSON file that had comments has an owner that allows them.
		if path.Ext(abs) != ".json" || checkJSONC(before) != nil {
			return nil
		}
		if now = checkJSONC(after); now == nil {
			return nil
		}
	}
	now.File, now.Rule = abs, syntaxRule
	return []finding{*now}
}

func allowsComments(name string) bool {
	const owners = "*.jsonc tsconfig*.json jsconfig*.json *.tsconfig.json *devcontainer*.json .eslintrc.json .oxlintrc.json .babelrc.json babel.config.json " +
		"deno.json turbo.json nx.json project.json rush.json tslint.json typedoc.json api-extractor.json *cspell.json pyrightconfig.json " +
		"appsettings*.json launchsettings.json global.json wrangler.json .markdownlint.json language-configuration.json settings*.json keybindings.json"
	return slices.ContainsFunc(strings.Split(name, "/"), text.Words(".vscode .devcontainer .zed .copilot").Has) ||
		slices.ContainsFunc(strings.Fields(owners), func(pattern string) bool {
			matched, _ := path.Match(pattern, strings.ToLower(path.Base(name))) // The patterns are ours.
			return matched
		})
}

func isTemplate(content string) bool {
	return strings.Count(content, "{{") > strings.Count(content, "${{") || strings.Contains(content, "{%") || strings.Contains(content, "<%")
}

func checkJSON(content string) *finding {
	if strings.TrimSpace(content) == "" || json.Valid([]byte(content)) {
		return nil
	}
	problem, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(content), new(json.RawMessage)))
	if !ok {
		return nil
	}
	read := content[:min(max(int(problem.Offset)-1, 0), len(content))]
	return &finding{Line: strings.Count(read, "\n") + 1, Column: len(read) - strings.LastIndexByte(read, '\n'), Message: problem.Error()}
}

func checkJSONC(content string) *finding {
	if strings.TrimSpace(content) == "" || jsontext.CheckDepth(content) != nil {
		return nil
	}
	_, err := hujson.Parse([]byte(content + "\n")) // A closing comment needs a line end.
	if err == nil {
		return nil
	}
	f := &finding{Line: 1, Column: 1}
	place, message, _ := strings.Cut(strings.TrimPrefix(err.Error(), "hujson: "), ": ")
	_, _ = fmt.Sscanf(place, "line %d, column %d", &f.Line, &f.Column) // Without a place it is the start.
	f.Message = message
	return f
}

func checkYAML(content string) *finding {
	decoder := yaml.NewDecoder(strings.NewReader(content))
	for {
		err := decoder.Decode(new(yaml.Node))
		if err == nil {
			continue
		}
		problem, ok := errors.AsType[*yaml.LoadError](err)
		if errors.Is(err, io.EOF) || !ok || isTemplate(content) {
			return nil
		}
		return &finding{Line: max(problem.Mark.Line, 1), Column: max(problem.Mark.Column, 1), Message: strings.TrimPrefix(problem.ContextMsg+": "+problem.Message, ": ")}
	}
}

func checkGo(content string) *finding {
	_, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	if problems, ok := errors.AsType[scanner.ErrorList](err); ok && content != "" {
		return &finding{Line: problems[0].Pos.Line, Column: problems[0].Pos.Column, Message: problems[0].Msg}
	}
	return nil
}
