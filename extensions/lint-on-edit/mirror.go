package lintonedit

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// mirror shows a linter the project as it was, without touching the checkout.
// The folders on the way to a changed file are made anew in a temporary one, and
// nearly all that is in them is a link. In olds, "" stands for a file that was not there.
func mirror(root string, olds map[string]string, needsCopy func(name string) bool) (top string, remove func(), err error) {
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
	// Links come last, and nothing is overwritten: where case is folded, a write could follow one into the checkout.
	for dir := range copied {
		err = errors.Join(err, os.MkdirAll(there(dir), 0o700))
	}
	for abs, content := range olds {
		if content != "" {
			err = errors.Join(err, create(there(abs), content))
		}
	}
	for dir := range copied {
		entries, _ := os.ReadDir(dir) // It may have been deleted since.
		for _, entry := range entries {
			abs := dir + "/" + entry.Name()
			isCache := entry.IsDir() && strings.Contains(entry.Name(), "cache") && strings.ContainsAny(entry.Name()[:1], "._")
			if _, changed := olds[abs]; !changed && !copied[abs] && !isCache && entry.Name() != ".git" {
				err = errors.Join(err, show(abs, there(abs), needsCopy(entry.Name())))
			}
		}
	}
	return top, func() { _ = os.RemoveAll(temp) }, err
}

func show(original, there string, asCopy bool) error {
	if asCopy {
		if content, unread := smallfile.Read(original); unread == nil {
			return create(there, content)
		}
	}
	if err := os.Symlink(original, there); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func create(name, content string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o700)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}

// needsCopy reports a config, since a linter would follow a link to one and apply
// its patterns to the real folder, and what go:embed takes, which refuses links.
func (l *linter) needsCopy(name string) bool {
	if strings.HasPrefix(name, ".env") {
		return false
	}
	return l.scope != eachFile || name[0] == '.' || strings.Contains(name, "config") || strings.Contains(string(l.configs)+" package.json", name)
}
