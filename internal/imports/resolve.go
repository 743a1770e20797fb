package imports

import (
	"path"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// File is a source file. Path is from Root, with forward slashes.
type File struct{ Root, Path string }

// Target is what a relative import points at.
type Target struct {
	Path   string // from the root, with no extension added
	Module string // Python and Rust: what an absolute import of it would say
}

// Resolve returns the zero Target for an import that is not relative.
func (f File) Resolve(im Import) Target {
	dir := path.Dir(f.Path)
	first, _, _ := strings.Cut(im.Name, "/")
	switch language := LanguageOf(f.Path); {
	case language == Python && strings.HasPrefix(im.Name, "."):
		name := strings.TrimLeft(im.Name, ".")
		target := path.Join(dir, strings.Repeat("../", len(im.Name)-len(name)-1), strings.ReplaceAll(name, ".", "/"))
		return Target{target, strings.ReplaceAll(strings.TrimPrefix(target, f.pythonRoot()+"/"), "/", ".")}
	case language == Rust:
		return f.resolveRust(im)
	case first == "." || first == "..":
		return Target{Path: path.Join(dir, im.Name)}
	}
	return Target{}
}

// Neighbour is the Target of a module of no particular name, in the file's own folder.
func (f File) Neighbour() Target {
	switch LanguageOf(f.Path) {
	case Python:
		return f.Resolve(Import{Name: "._"})
	case Rust:
		return f.Resolve(Import{Name: "self::_"})
	}
	return f.Resolve(Import{Name: "./_"})
}

// pythonRoot is the folder from which absolute imports start: the one above
// the outermost package, or for namespace packages "src" or the root.
func (f File) pythonRoot() string {
	root := sourceFolder(f.Path)
	for dir, top := path.Dir(f.Path), root; dir != "." && dir != "/" && dir != top; dir = path.Dir(dir) {
		if fspath.Exists(path.Join(f.Root, dir, "__init__.py")) {
			root = path.Dir(dir)
		}
	}
	return root
}

// sourceFolder is the nearest "src" above the file, or "".
func sourceFolder(file string) string {
	if i := strings.LastIndex("/"+file, "/src/"); i >= 0 {
		return file[:i+len("src")]
	}
	return ""
}

// IsPythonModule reports whether the project has a module of that name, as opposed to a class or function.
func (f File) IsPythonModule(name string) bool {
	places := []string{f.Resolve(Import{Name: name}).Path}
	if places[0] == "" {
		name = strings.ReplaceAll(name, ".", "/")
		places = []string{name, path.Join("src", name), path.Join(f.pythonRoot(), name)}
	}
	for _, place := range places {
		if place = path.Join(f.Root, place); fspath.Exists(place+".py") || fspath.IsDir(place) {
			return true
		}
	}
	return false
}

func (f File) resolveRust(im Import) Target {
	crate := sourceFolder(f.Path)
	if crate == "" {
		return Target{}
	}
	module := strings.TrimSuffix(strings.TrimSuffix(f.Path, ".rs"), "/mod")
	if module == crate+"/lib" || module == crate+"/main" {
		module = crate
	}
	segments := strings.Split(im.Name, "::")
	switch segments[0] {
	case "crate":
		return Target{Path: path.Join(crate, path.Join(segments[1:]...))}
	case "self", "super":
	default:
		return Target{}
	}
	module = path.Join(module, im.Scope)
	for _, segment := range segments {
		if segment == "super" && module != crate {
			module = path.Dir(module)
		} else if segment != "self" && segment != "super" {
			module += "/" + segment
		}
	}
	return Target{module, "crate" + strings.ReplaceAll(strings.TrimPrefix(module, crate), "/", "::")}
}
