package copilottest

import (
	"path/filepath"
	"testing"
)

const golangciLint = "v2.15.0" // As in the Makefile, whose copy this shares.

// InstallLinter returns the folder that holds the pinned version of a linter.
func InstallLinter(name string) (string, error) {
	if spec, ok := map[string]string{"eslint": "eslint@10.17.0", "biome": "@biomejs/biome@2.6.12", "oxlint": "oxlint@1.100.0"}[name]; ok {
		modules, err := NPM(spec)
		return filepath.Join(modules, ".bin"), err
	}
	if name == "golangci-lint" {
		return cached("golangci-lint-"+golangciLint, "env", func(dir string) []string {
			return []string{"GOBIN=" + dir, "go", "install", "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@" + golangciLint}
		})
	}
	return Conda(map[string]string{"ruff": "ruff=0.16.9", "shellcheck": "shellcheck=0.11.0", "actionlint": "actionlint=1.7.12", "cargo": "rust=1.95.0"}[name])
}

// Linter is [InstallLinter] for a test, which skips if there is no installer.
func Linter(t testing.TB, name string) string {
	t.Helper()
	bin, err := InstallLinter(name)
	return need(t, bin, err)
}
