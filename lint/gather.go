package lint

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/skillspec"
)

// gathering finds the files of a kind that is one Markdown file each, as agents and instructions are.
type gathering struct {
	*project
	kind     string   // the name of their folder
	suffix   string   // what marks one, wherever it is
	searched []string // real paths
}

// gathered is a file and where it was found.
type gathered struct {
	path string
	shelf
}

func (g *gathering) rightPlace() string {
	if g.User {
		return "~/.copilot/" + g.kind
	}
	return ".github/" + g.kind
}

func (g *gathering) isMarked(name string) bool { return hasSuffixInAnyCase(name, g.suffix) }

func hasSuffixInAnyCase(name, suffix string) bool {
	return len(name) >= len(suffix) && strings.EqualFold(name[len(name)-len(suffix):], suffix)
}

func (g *gathering) wasSearched(abs string) bool {
	return slices.ContainsFunc(g.searched, func(dir string) bool { return fspath.Within(abs, dir) })
}

// filesOn returns all that Copilot comes across on a shelf, unless that was searched by another name.
func (g *gathering) filesOn(at shelf) []gathered {
	e, ok := g.child(fspath.Dir(at.dir), path.Base(at.dir))
	if !ok {
		return nil
	}
	target := fspath.Real(at.dir)
	if g.wasSearched(target) {
		return nil
	}
	g.searched = append(g.searched, target)
	switch {
	case !e.isDir && strings.HasSuffix(e.name, ".md"): // A plugin may name one file.
		return []gathered{{at.dir, at}}
	case !e.isDir && e.isLink:
		g.open(at.dir)
		return nil
	case !e.isDir:
		return nil
	case fspath.Within(target, g.Root) && !g.wasNamed(at.dir):
		at.dir = target // Where the user edits it.
	}
	var found []gathered
	g.walk(at.dir, func(abs string, e entry) bool {
		isHidden := strings.HasPrefix(e.name, ".")
		if isHidden && e.name != ".archive" && (g.isMarked(e.name) || g.holdsMarkdown(abs)) {
			g.reportMisplaced(abs, "a name that does not start with a dot, or to .archive")
		} else if !isHidden && !e.isDir {
			found = append(found, gathered{abs, at})
		}
		return !isHidden
	})
	return found
}

func (g *gathering) holdsMarkdown(dir string) bool {
	return slices.ContainsFunc(g.list(dir), func(e entry) bool { return strings.HasSuffix(e.name, ".md") })
}

// collection returns the marked files of the top-level folder, if nothing makes Copilot read it.
func (g *gathering) collection() []gathered {
	dir := g.Root + "/" + g.kind
	if !slices.ContainsFunc(g.named(g.isMarked), func(abs string) bool { return fspath.Within(abs, dir) }) {
		return nil
	}
	found := slices.DeleteFunc(g.filesOn(shelf{dir: dir, scope: dir}), func(f gathered) bool { return !g.isMarked(f.path) })
	if len(found) > 0 {
		g.reportMisplaced(dir, g.rightPlace()).So("These %s were checked as a collection to publish. Copilot does not load them in this repository.", g.kind).
			Hint("to have it do so, link %s to ../%s", g.rightPlace(), g.kind)
	}
	return found
}

// strays returns the marked files that no shelf holds, and reports the first in each folder.
func (g *gathering) strays(shelved []gathered) []gathered {
	linked := map[string]bool{}
	for _, f := range shelved {
		if e, _ := g.child(path.Dir(f.path), path.Base(f.path)); e.isLink || !g.wasSearched(f.path) {
			linked[fspath.Real(f.path)] = true
		}
	}
	var found []gathered
	warned := map[string]bool{}
	for _, abs := range g.named(g.isMarked) {
		if g.wasSearched(abs) || linked[abs] || (g.isMaterial(abs) || g.isPage(abs)) && !g.wasNamed(abs) {
			continue
		}
		dir := path.Dir(abs)
		if !warned[dir] {
			warned[dir] = true
			g.reportMisplaced(abs, g.rightPlace()+"/, with any like it beside it")
		}
		found = append(found, gathered{abs, shelf{dir: dir, scope: dir}})
	}
	return found
}

// isPage reports a file that only has such a name, as docs/README.instructions.md does.
func (p *project) isPage(abs string) bool {
	content, _ := smallfile.Read(abs) // What cannot be read here is no loss.
	return !p.isConfig(abs) && path.Dir(abs) != p.Root && document.ParseFrontmatter(content).Fence == document.Unopened
}

// isMaterial reports a file that is there to be copied: in a folder of templates, or among a skill's own.
func (p *project) isMaterial(abs string) bool {
	for dir := path.Dir(abs); dir != p.Root && !fspath.IsRoot(dir); dir = fspath.Dir(dir) {
		if _, isSkill := p.child(dir, skillspec.FileName); isSkill || templateFolders.Has(path.Base(dir)) {
			return true
		}
	}
	return false
}
