package architecture

import (
	"context"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/imports"
)

// CheckTree returns the violations at or below the paths, which are given from the root, in order.
func (r *Rules) CheckTree(ctx context.Context, paths []string) ([]diag.Diagnostic, error) {
	files, err := listFiles(ctx, r.root, paths)
	if err != nil {
		return nil, err
	}
	slices.Sort(files)
	files = slices.Compact(files) // Paths may overlap, and git lists a conflict more than once.
	results := make([][]diag.Diagnostic, len(files))
	var taken atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := int(taken.Add(1)) - 1; i < len(files); i = int(taken.Add(1)) - 1 {
				results[i] = r.checkFile(files[i])
			}
		})
	}
	workers.Wait()
	return slices.Concat(results...), nil
}

func (r *Rules) checkFile(file string) []diag.Diagnostic {
	rules := r.covering(file)
	if len(rules) == 0 {
		return nil
	}
	s := readSource(r.root, file)
	return s.diagnostics(file, violations(rules, imports.File{Root: r.root, Path: file}, s.imports))
}

// listFiles leaves out what git ignores, or without git, hidden folders and node_modules.
func listFiles(ctx context.Context, root string, paths []string) ([]string, error) {
	if repo := git.Open(root); repo != nil {
		list := []string{"--literal-pathspecs", "ls-files", "-z", "--cached", "--others", "--exclude-standard", "--"}
		out, err := repo.Run(ctx, root, append(list, paths...)...)
		return git.SplitNames(out), err
	}
	var files []string
	for _, top := range paths {
		err := fs.WalkDir(os.DirFS(root), top, func(path string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
			case !entry.IsDir():
				files = append(files, path)
			case path != top && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")):
				return fs.SkipDir
			}
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
