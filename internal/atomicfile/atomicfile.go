// Package atomicfile replaces a file so that readers see all of it or none.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/robustio"
)

// Write puts content at path. Where path is a link, as in a dotfiles set-up,
// the link stays and its target is replaced.
func Write(path string, content []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	return write(path, content, func(temp *os.File) error { return errors.Join(temp.Chmod(mode), temp.Sync()) }, robustio.Rename)
}

// WriteUnsynced is for a private file that may be lost when the power fails.
func WriteUnsynced(path string, content []byte) error {
	return write(path, content, func(*os.File) error { return nil }, replaceUnsynced)
}

func write(path string, content []byte, finish func(*os.File) error, replace func(temp, path string) error) error {
	// The name must not end in ".json", or Copilot could load it as a hook file.
	temp, err := os.CreateTemp(filepath.Dir(path), ".gustlock-*.tmp")
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err = errors.Join(err, finish(temp), temp.Close()); err == nil {
		err = replace(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // The first error is the one to report.
	}
	return err
}

// ModeOf is the mode to give a file that replaces the one at path, or ifNew where there is none.
func ModeOf(path string, ifNew fs.FileMode) fs.FileMode {
	if info, err := os.Stat(path); err == nil {
		return info.Mode().Perm()
	}
	return ifNew
}
