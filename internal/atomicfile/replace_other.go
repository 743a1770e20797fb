//go:build !linux

package atomicfile

import "github.com/rogpeppe/go-internal/robustio"

func replaceUnsynced(temp, path string) error { return robustio.Rename(temp, path) }
