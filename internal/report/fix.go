package report

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
)

// Fix mends what it can, and returns the findings that it mended. Of edits that
// overlap it makes the first, so check again and repeat. It changes nothing
// outside the folder root, to which a link may lead.
func Fix(findings []*Finding, root string) (fixed []*Finding, err error) {
	byPath := map[string][]*Finding{}
	var paths []string
	for _, f := range findings {
		if path := fspath.Real(f.file.Path); f.Fixable && fspath.Within(path, root) {
			if byPath[path] = append(byPath[path], f); len(byPath[path]) == 1 {
				paths = append(paths, path)
			}
		}
	}
	for _, path := range paths {
		done, editErr := edit(path, byPath[path])
		if len(done) == 0 && editErr == nil {
			done, editErr = move(byPath[path], root)
		}
		if editErr != nil {
			done, editErr = nil, fmt.Errorf("cannot fix %s: %w", path, editErr)
		}
		fixed, err = append(fixed, done...), errors.Join(err, editErr)
	}
	return fixed, err
}

func edit(path string, findings []*Finding) (done []*Finding, err error) {
	var edits []Edit
	for _, f := range findings {
		clashes := slices.ContainsFunc(f.edits, func(e Edit) bool {
			return slices.ContainsFunc(edits, func(taken Edit) bool { return e.Start <= taken.End && taken.Start <= e.End })
		})
		if len(f.edits) > 0 && !clashes {
			edits, done = append(edits, f.edits...), append(done, f)
		}
	}
	if len(done) == 0 {
		return nil, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if string(content) != done[0].file.Content {
		return nil, errors.New("it changed while it was being checked")
	}
	slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	var mended []byte
	end := 0
	for _, e := range edits {
		mended, end = append(append(mended, content[end:e.Start]...), e.Text...), e.End
	}
	return done, atomicfile.Write(path, append(mended, content[end:]...), info.Mode().Perm())
}

func move(findings []*Finding, root string) ([]*Finding, error) {
	f := findings[0]
	from, _ := os.Lstat(f.file.Path)
	// Where letter case is ignored, the new name finds the very same file.
	if there, err := os.Lstat(f.moveTo); err == nil && !os.SameFile(from, there) || !fspath.Within(fspath.Real(f.moveTo), root) {
		return nil, nil
	}
	if err := os.MkdirAll(filepath.Dir(f.moveTo), 0o755); err != nil {
		return nil, err
	}
	return findings[:1], os.Rename(f.file.Path, f.moveTo)
}
