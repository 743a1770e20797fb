// Package permit decides what a worker may do without asking. What it is not sure of is not permitted.
package permit

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Rights are one task's. Their paths are absolute, with links resolved.
type Rights struct {
	Worktree string
	Scratch  []string // more folders to read and write
	Library  []string // more folders to read
	ReadOnly bool     // the worktree is not to be changed

	Check string
	Allow []string // commands, each of which may be followed by more arguments
}

// runsCode is what git or Copilot would run in a later session, unasked.
var runsCode = []string{".git", ".github/hooks", ".github/extensions", ".github/copilot", ".github/agents", ".github/mcp.json", ".github/lsp.json",
	".github/gustlock.yaml", ".mcp.json", ".vscode/mcp.json", ".claude", ".gitmodules"}

func within(abs string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return fspath.Within(abs, folder) })
}

// locate follows links as the system would: "link/.." is not where the link is.
func locate(dir, path string) string {
	if path = fspath.FromOS(path); !fspath.IsAbs(path) {
		path = dir + "/" + path
	}
	return fspath.Real(path)
}

// Reads reports whether the worker may read a path.
func (r Rights) Reads(path string) bool {
	abs := locate(r.Worktree, path)
	return within(abs, r.Worktree) || within(abs, r.Scratch...) || within(abs, r.Library...)
}

// Writes reports whether the worker may change a path.
func (r Rights) Writes(path string) bool {
	abs := locate(r.Worktree, path)
	name, inside := fspath.Rel(abs, r.Worktree)
	if !inside {
		return within(abs, r.Scratch...)
	}
	name = "/" + strings.ToLower(name) + "/"
	return !r.ReadOnly && !strings.Contains(name, "/.git/") &&
		!slices.ContainsFunc(runsCode, func(special string) bool { return strings.HasPrefix(name, "/"+special+"/") })
}

// holdsCode reports a folder that may have one of runsCode in it, wherever it is now.
func holdsCode(abs string) bool {
	name := strings.ToLower(path.Base(abs))
	return slices.ContainsFunc(runsCode, func(special string) bool { return path.Dir(special) == name })
}
