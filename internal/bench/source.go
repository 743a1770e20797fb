package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// source returns real code that nothing here was tuned to: Go's own library.
func (b *bench) source(size int) string {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	b.must(err)
	files, err := filepath.Glob(filepath.Join(strings.TrimSpace(string(root)), "src", "[e-z]*", "*.go"))
	b.must(err)
	var text strings.Builder
	for i := 0; text.Len() < size; i++ {
		if file := files[i%len(files)]; !strings.HasSuffix(file, "_test.go") {
			content, err := os.ReadFile(file)
			b.must(err)
			text.Write(content)
		}
	}
	return strings.ToValidUTF8(text.String()[:size], "")
}
