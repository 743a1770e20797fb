package shield

import (
	"io/fs"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

func (j *judge) checkProtected(e effect) (reported bool) {
	if e.Host != nil {
		return false
	}
	for _, pattern := range j.env.Protected {
		if hit := j.protectedBy(pattern, e); hit != "" {
			j.report(protectedPath, "This would change %s, which is protected by the pattern %s. Leave it as it is; %s still works.",
				j.quote(hit), text.Quote(pattern), shell.Suggest("ls", "-l", hit))
			return true
		}
	}
	return false
}

func (j *judge) protectedBy(pattern string, e effect) (hit string) {
	if e.Search == nil && j.env.Matches([]string{pattern}, e.Abs) && (e.action != deletes || fspath.Exists(e.Abs)) {
		return e.Abs
	}
	root, _ := doublestar.SplitPattern(j.env.Pattern(pattern) + "/")
	if fspath.Within(e.Abs, root) {
		root = e.Abs
	}
	if !e.recursive && e.Search == nil || !fspath.Within(root, e.Abs) {
		return ""
	}
	j.walk(root, func(abs string, entry fs.DirEntry) bool {
		if hit == "" && e.takes(abs, entry.IsDir()) && j.env.Matches([]string{pattern}, abs) {
			hit = abs
		}
		return hit == "" && entry.Name() != ".git" && (!filekind.IsGeneratedDir(entry.Name()) || strings.Contains(pattern, entry.Name()))
	})
	return hit
}
