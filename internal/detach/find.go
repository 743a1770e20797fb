package detach

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// Program is an executable that [Find] has vouched for.
type Program struct {
	Path string

	searchPath []string // its PATH: a launcher is often a script that runs more programs
}

// Find looks for a program by its name, or by a path that is absolute or starts
// with "~/". It passes over the entries of PATH that are relative, and those
// within the folder distrusted, which may be "".
func Find(name, distrusted string) (Program, error) {
	dirs := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool {
		return !filepath.IsAbs(dir) || distrusted != "" && fspath.Within(fspath.Real(filepath.ToSlash(dir)), distrusted)
	})
	var candidates []string
	switch rest, inHome := strings.CutPrefix(name, "~/"); {
	case inHome && fspath.Home() != "":
		candidates = []string{filepath.Join(fspath.Home(), rest)}
	case filepath.IsAbs(name):
		candidates = []string{name}
	case name != filepath.Base(name):
		return Program{}, fmt.Errorf("%s is a relative path; give the program's name or its full path", text.Quote(name))
	default:
		for _, dir := range dirs {
			candidates = append(candidates, filepath.Join(dir, name))
		}
	}
	for _, candidate := range candidates {
		if path, err := exec.LookPath(candidate); err == nil {
			return Program{path, dirs}, nil
		}
	}
	return Program{}, fmt.Errorf("%s is not installed, or not on PATH", text.Quote(name))
}

// SearchPath is the variable PATH as the program should get it.
func (p Program) SearchPath() string {
	return "PATH=" + strings.Join(p.searchPath, string(filepath.ListSeparator))
}
