package openineditor

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/filekind"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

// place is a line of a file. The path is absolute, so no editor takes it for a flag.
type place struct {
	path string
	line int
}

// outputDirs hold a build's output at the top of a package. Deeper down they are often source.
const outputDirs text.Words = "dist build out target coverage coverage-results TestResults vendor"

// isSourcePath judges a file by the part of its path below root alone.
func isSourcePath(root, file string) bool {
	name, inside := fspath.Rel(file, root)
	hasSuffix := func(suffix string) bool { return strings.HasSuffix(name, suffix) }
	if !inside || filekind.IsLockFile(name) || slices.ContainsFunc([]string{".min.js", ".min.css", ".js.map", ".css.map", ":Zone.Identifier"}, hasSuffix) {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		base, parent := path.Base(dir), path.Dir(dir)
		if base == ".git" || filekind.IsGeneratedDir(base) || outputDirs.Has(base) && (parent == "." || filekind.IsPackage(root+"/"+parent)) {
			return false
		}
	}
	return true
}

// placesToShow leaves out files that are gone, empty, binary, generated or
// ignored. Its places hold even with an error, which is git's.
func placesToShow(ctx context.Context, env *policy.Env, edits []edit) ([]place, error) {
	var places []place
	var names []string
	for _, e := range edits {
		name, inside := fspath.Rel(e.Path, env.Root)
		if content := smallfile.Text(e.Path); inside && content != "" && !filekind.HasGeneratorMark(content) {
			places = append(places, place{e.Path, fingerprintOf(content).firstChange(e.Before)})
			names = append(names, name)
		}
	}
	if env.Repo == nil || len(places) == 0 {
		return places, nil
	}
	ignored, err := env.Repo.Ignored(ctx, names)
	return slices.DeleteFunc(places, func(p place) bool {
		name, _ := fspath.Rel(p.path, env.Root)
		return slices.Contains(ignored, name)
	}), err
}
