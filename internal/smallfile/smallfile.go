// Package smallfile reads files that a repository supplies. Such a file may be
// huge, or a link to a device or a pipe whose reading never ends.
package smallfile

import (
	"bytes"
	"errors"
	"fmt"
	"os"
)

// MaxSize is the largest file that is read.
const MaxSize = 1 << 20

// Read returns the content of a regular file of at most [MaxSize].
func Read(path string) (string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("this is not a regular file")
	case info.Size() > MaxSize:
		return "", fmt.Errorf("the file is over the limit of %d MiB", MaxSize>>20)
	case info.Size() == 0: // So say the endless files in /proc.
		return "", nil
	}
	content, err := os.ReadFile(path)
	return string(content), err
}

// maxText is far above any file of source or settings.
const maxText = 32 << 20

// Text returns the content of a regular file of text, or "" for any other, a link too.
func Text(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxText {
		return ""
	}
	content, _ := os.ReadFile(path)                                 // What cannot be read holds no text for anyone.
	if bytes.IndexByte(content[:min(len(content), 8000)], 0) >= 0 { // As git decides.
		return ""
	}
	return string(content)
}
