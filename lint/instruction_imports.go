package lint

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/text"
)

var missingImport = &report.Rule{
	ID: "missing-import", Severity: diag.Warning, Summary: "an @file in instructions names no file",
	Help: "Copilot puts the file's text in, and says nothing if there is none. The path starts at the folder of the file that has the @: in .github/copilot-instructions.md, that is .github.",
}

var importMention = regexp.MustCompile(`(?:^|[\s("])@([\w.][\w./-]*\w)`)

// importedExtensions tell a file from a package, a person or a decorator.
const importedExtensions text.Words = ".md .mdc .mdx .txt .rst .json .yaml .yml .toml"

func checkImports(p *project, file *report.File) {
	if !strings.Contains(file.Content, "@") {
		return
	}
	dir := path.Dir(file.Path)
	var missing []written
	for _, match := range importMention.FindAllStringSubmatchIndex(file.Content, -1) {
		name := file.Content[match[2]:match[3]]
		isFile := strings.HasPrefix(name, "./") || strings.HasPrefix(name, "../") || importedExtensions.Has(path.Ext(name))
		if _, isLocal := localPath(name); isFile && isLocal && !p.has(dir, name) && !p.has(path.Dir(fspath.Real(file.Path)), name) {
			missing = append(missing, written{name, match[2], true})
		}
	}
	if len(missing) == 0 {
		return
	}
	isProse := markdown.Prose(file.Content)
	for _, name := range slices.DeleteFunc(missing, func(name written) bool { return !isProse(name.at) }) {
		found := file.At(name.at-1, missingImport, "there is no file %s, seen from this one's folder", text.Quote(name.text)).
			So("Copilot puts nothing in its place, and says nothing.").Hint("mend the path, or put it in backticks if it is no file")
		if right := p.spelling(dir, name.text); right != "" {
			name.suggest(found, right)
		} else if path.Base(dir) == ".github" && p.has(path.Dir(dir), name.text) {
			found.Hint("did you mean %q?", "@"+path.Join("..", name.text))
		}
	}
}
