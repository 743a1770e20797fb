package architecture

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/imports"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// violation is an import that a rule forbids.
type violation struct {
	rule     *rule
	index    int    // among the file's imports
	name     string // as written
	resolved string // what the rule matched, if that is not name
	module   string // the same however a relative import is written
}

// source is a file's text and what it imports.
type source struct {
	text    string
	imports []imports.Import
}

func readSource(root, file string) source {
	content := strings.TrimPrefix(smallfile.Text(root+"/"+file), jsontext.BOM)
	return source{content, imports.LanguageOf(file).Read(content)}
}

// covering returns the rules for a file, given from the root.
func (r *Rules) covering(file string) []*rule {
	if imports.LanguageOf(file) == imports.Unknown {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(r.list), func(one *rule) bool { return !one.from.matches(file) })
}

func violations(rules []*rule, file imports.File, list []imports.Import) []violation {
	var found []violation
	for i, im := range list {
		target := file.Resolve(im)
		for _, one := range rules {
			if resolved, ok := one.forbids(file, im.Name, target); ok {
				found = append(found, violation{one, i, im.Name, resolved, cmp.Or(target.Path, im.Name)})
				continue
			}
			for _, member := range im.Members {
				if v, ok := one.forbidsMember(file, im.Name, member); ok {
					v.index = i
					found = append(found, v)
				}
			}
		}
	}
	return found
}

// forbids tries an import as it is written, and then what it resolves to. The
// latter says nothing if the pattern matches the file's own neighbours too, as
// "^[^.]" (no packages) does: it was not written for resolved names.
func (r *rule) forbids(file imports.File, name string, target imports.Target) (resolved string, ok bool) {
	switch p := r.cannotImport; {
	case p.matches(name):
		return "", true
	case target.Module != "" && p.matches(target.Module) && !p.matches(file.Neighbour().Module):
		return target.Module, true
	case target.Path != "" && p.matchesPath(file.Root, target.Path) && !p.matches(file.Neighbour().Path):
		return target.Path, true
	}
	return "", false
}

// matchesPath lets "src/db/" in a pattern stand for the folder itself, be it as a match or as an exception.
func (p *pattern) matchesPath(root, path string) bool {
	bare, asFolder := p.matches(path), p.matches(path+"/")
	if bare == asFolder || !fspath.IsDir(root+"/"+path) {
		return bare
	}
	return asFolder || !p.hasExceptions()
}

// forbidsMember judges Python's "from module import member". The member may be
// a mere function, so it counts only if it is a module of the project or the
// pattern spells out both parts.
func (r *rule) forbidsMember(file imports.File, module, member string) (violation, bool) {
	name := module + "." + member
	target := file.Resolve(imports.Import{Name: name})
	resolved, ok := r.forbids(file, name, target)
	if !ok {
		return violation{}, false
	}
	isSpeltOut := !r.cannotImport.hasExceptions() && !r.cannotImport.matches(member)
	return violation{rule: r, name: name, resolved: resolved, module: cmp.Or(target.Path, name)}, isSpeltOut || file.IsPythonModule(name)
}

func (s source) diagnostics(file string, found []violation) []diag.Diagnostic {
	var list []diag.Diagnostic
	line, lineStart := 1, 0 // Counting on from the last one keeps a long list cheap.
	for _, v := range found {
		offset := s.imports[v.index].Offset
		lines, column := diag.Position(s.text[lineStart:], offset-lineStart)
		line, lineStart = line+lines-1, offset-column+1
		list = append(list, diag.Diagnostic{Severity: diag.Error, Rule: forbiddenImport.ID, File: file, Line: line, Column: column, Message: v.message()})
	}
	return list
}

func (v violation) message() string {
	name := text.Quote(v.name)
	if v.resolved != "" {
		name += " (" + text.Quote(v.resolved) + ")"
	}
	if v.rule.reason == "" {
		return fmt.Sprintf("must not import %s: files that match %s cannot import %s", name, text.Quote(v.rule.from.source), text.Quote(v.rule.cannotImport.source))
	}
	return fmt.Sprintf(`must not import %s: "%s"`, name, strings.ReplaceAll(text.Clip(v.rule.reason, 500), `"`, `\"`))
}
