package checkoutguard

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// maxOffered keeps an offered command readable.
const maxOffered = 40

// name writes a path from the session's folder, where the agent's commands start.
func (g *guard) name(abs string) string {
	up, dir := "", g.env.Dir
	for !fspath.Within(abs, dir) && !fspath.IsRoot(dir) {
		up, dir = up+"../", fspath.Dir(dir)
	}
	relative, _ := fspath.Rel(abs, dir)
	return up + relative
}

// list names the first few of some absolute paths.
func (g *guard) list(files []string) string {
	names := make([]string, len(files))
	for i, abs := range files {
		names[i] = g.name(abs)
	}
	return text.ListUpTo(names, 10)
}

// gitCommand writes a command for the checkout at root that works from the session's folder.
func (g *guard) gitCommand(root string, words ...string) string {
	if root != g.env.Root {
		words = append([]string{"-C", g.name(root)}, words...)
	}
	return shell.Suggest(append([]string{"git"}, words...)...)
}

// gitCommandOn is gitCommand for exactly these files. Many go into a list in the scratch folder.
func (g *guard) gitCommandOn(root string, files []string, words ...string) string {
	names := make([]string, len(files))
	for i, abs := range files {
		if names[i] = g.name(abs); root != g.env.Root {
			names[i], _ = fspath.Rel(abs, root)
		}
	}
	joined := strings.Join(names, "\x00")
	if strings.ContainsAny(joined, `*?[:\`) {
		words = append([]string{"--literal-pathspecs"}, words...)
	}
	if len(names) > maxOffered {
		dir, err := g.scratch()
		list := filepath.Join(dir, "paths-"+state.Key(joined))
		if !g.lapsed(err) && !g.lapsed(os.WriteFile(list, []byte(joined), 0o600)) {
			return g.gitCommand(root, append(words, "--pathspec-file-nul", "--pathspec-from-file="+filepath.ToSlash(list))...)
		}
	}
	return g.gitCommand(root, slices.Concat(words, []string{"--"}, names)...)
}
