package lintonedit

import (
	"errors"
	"os"
	"path"
	"path/filepath"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// mirror shows a linter the project as it was, without touching the checkout.
// The folders on the way to a changed file are copied into a temporary one, and
// all others are links. In olds, "" stands for a file that was not there.
func mirror(root string, olds map[string]string) (top string, remove func(), err error) {
	temp, err := os.MkdirTemp("", "gustlock-lint")
	if err != nil {
		return "", nil, err
	}
	top = fspath.Real(filepath.ToSlash(temp)) + "/" + path.Base(root)
	copied := map[string]bool{root: true}
	for abs := range olds {
		for dir := fspath.Dir(abs); !copied[dir] && fspath.Within(dir, root); dir = fspath.Dir(dir) {
			copied[dir] = true
		}
	}
	there := func(abs string) string { return top + abs[len(root):] }
	// Some linters find the project by this folder.
	err = os.MkdirAll(top+"/.git", 0o700)
	for dir := range copied {
		err = errors.Join(err, os.MkdirAll(there(dir), 0o700))
		entries, _ := os.ReadDir(dir) // It may have been deleted since.
		for _, entry := range entries {
			abs := dir + "/" + entry.Name()
			if _, changed := olds[abs]; changed || copied[abs] || entry.Name() == ".git" {
				continue
			}
			// A linter would follow a linked config, and apply its patterns to the real folder.
			if content, unread := smallfile.Read(abs); unread == nil {
				err = errors.Join(err, os.WriteFile(there(abs), []byte(content), 0o600))
			} else {
				err = errors.Join(err, os.Symlink(abs, there(abs)))
			}
		}
	}
	for abs, content := range olds {
		if content != "" {
			err = errors.Join(err, os.WriteFile(there(abs), []byte(content), 0o600))
		}
	}
	return top, func() { _ = os.RemoveAll(temp) }, err
}
