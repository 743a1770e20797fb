//go:build !unix

package untracked

import (
	"os"

	"github.com/gustlock/gustlock/internal/fspath"
)

func stampOf(root *os.File, path string) stamp {
	info, err := os.Lstat(fspath.Join(root.Name(), path))
	if err != nil {
		return stamp{}
	}
	return stamp{changed: info.ModTime().UnixNano(), others: info.Size(), isDir: info.IsDir()}
}
