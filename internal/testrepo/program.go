package testrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// WithBuilt builds the programs, given as package paths, and puts them first on PATH while run runs.
// It returns run's exit code, for a TestMain.
func WithBuilt(run func() int, packages ...string) int {
	dir, err := os.MkdirTemp("", "gustlock-build")
	if err != nil {
		fmt.Println(err)
		return 1
	}
	defer os.RemoveAll(dir)
	build := exec.Command("go", append([]string{"build", "-o", dir + string(filepath.Separator)}, packages...)...)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		fmt.Printf("go build: %v\n%s", err, out)
		return 1
	}
	if err := os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH")); err != nil {
		fmt.Println(err)
		return 1
	}
	return run()
}
