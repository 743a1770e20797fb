package shell

import (
	"slices"
	"strings"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/fspath"
)

// RemoteHome stands for a home folder whose place is not known.
const RemoteHome = "/home/user"

// Path is the place that an argument names.
type Path struct {
	Abs  string // with links resolved, but for the last; "" if nothing is known
	Host *Host

	// Below is set if the argument is somewhere under Abs, without a name that
	// could be known. Search then says more, if it is set.
	Below  bool
	Search *Search

	Swept bool // a wildcard or a listing chose it, not the author
	Fresh bool // it lies in a folder that this script makes
}

// Search is a choice among the paths under a folder, such as find makes.
type Search struct {
	Names     []string // patterns that narrow it by name
	OnlyEmpty bool
	Listing   *Listing // if git makes the choice

	root   string
	yields func(relative string, isDir bool) bool
}

// Listing is the kinds of file that git lists.
type Listing struct{ Tracked, Untracked, Ignored bool }

// Yields reports whether the search may come up with the path.
func (s *Search) Yields(path string, isDir bool) bool {
	relative, ok := fspath.Rel(path, s.root)
	return ok && s.yields(relative, isDir)
}

// Covers reports whether the search may come up with the path or a folder above it.
func (s *Search) Covers(path string, isDir bool) bool {
	for ; fspath.Within(path, s.root); path, isDir = fspath.Dir(path), true {
		if s.Yields(path, isDir) {
			return true
		}
		if fspath.IsRoot(path) {
			break
		}
	}
	return false
}

// searchWord returns one word that stands for each result of a search under root.
func (r *reader) searchWord(root string, st *state, search *Search) string {
	if search.root = st.resolve(root); st.host == nil && fspath.IsAbs(search.root) {
		search.root = fspath.Real(search.root)
	}
	return strings.TrimSuffix(root, "/") + "/" + r.newHole(hole{search: search})
}

// Path resolves one of the command's arguments.
func (c *Command) Path(arg string) Path {
	p := Path{Host: c.Host, Swept: c.script.swept[arg] && !c.spellsOut(arg)}
	full := fspath.FromOS(arg)
	if arg == "" || strings.IndexFunc(arg, isHole) == 0 {
		return p
	}
	if !fspath.IsAbs(full) {
		full = c.Dir + "/" + full
	}
	if at := strings.IndexFunc(full, isHole); at >= 0 {
		if _, size := utf8.DecodeRuneInString(full[at:]); strings.Trim(full[at+size:], "/*") == "" {
			for h := range c.script.holesIn(full) {
				p.Search = h.search
			}
		}
		p.Below, p.Swept = true, p.Swept || p.Search != nil
		full = full[:strings.LastIndexByte(full[:at], '/')+1]
	}
	if !fspath.IsAbs(full) {
		return Path{Host: c.Host}
	}
	if c.Host != nil {
		p.Abs = fspath.Clean(full)
		if full = c.Host.ours(p.Abs); full == "" {
			if slices.ContainsFunc(c.Host.volumes, func(volume string) bool { return fspath.Within(p.Abs, volume) }) {
				p.Host = &Host{Name: c.Host.Name}
			}
			return p
		}
		p.Host, p.Search = nil, nil
		if dir, ok := strings.CutSuffix(full, "/*"); ok {
			full = dir
		}
	}
	p.Abs = c.script.links.RealParent(full)
	for dir := p.Abs; len(c.script.made) > 0 && !fspath.IsRoot(dir) && !p.Fresh; dir = fspath.Dir(dir) {
		p.Fresh = c.script.made[dir]
	}
	return p
}

// Target is [Command.Path] with the last link followed too, as opening a file does.
func (c *Command) Target(arg string) Path {
	p := c.Path(arg)
	if p.Host == nil && p.Abs != "" && !fspath.Within(p.Abs, "/dev") && !fspath.Within(p.Abs, "/proc") {
		p.Abs = c.script.links.Real(p.Abs)
	}
	return p
}

// spellsOut reports a name that the author wrote, though a listing elsewhere in the script has it too.
func (c *Command) spellsOut(name string) bool {
	return slices.ContainsFunc(c.spelling, func(word *syntax.Word) bool {
		if len(word.Parts) != 1 {
			return false
		}
		switch part := word.Parts[0].(type) {
		case *syntax.Lit:
			return part.Value == name && !strings.ContainsAny(name, "*?[")
		case *syntax.SglQuoted:
			return part.Value == name
		case *syntax.DblQuoted:
			return len(part.Parts) == 1 && (&syntax.Word{Parts: part.Parts}).Lit() == name
		}
		return false
	})
}

// ours returns where a path in a container is on this machine, or "".
func (h *Host) ours(path string) string {
	nearest, ours := "", ""
	for there, here := range h.Mounts {
		if relative, ok := fspath.Rel(path, there); ok && len(there) > len(nearest) {
			nearest, ours = there, fspath.Join(here, relative)
		}
	}
	return ours
}

// makeDir records a folder that the script makes, with its parents.
func (r *reader) makeDir(word string, st *state) {
	dir := st.resolve(word)
	if st.host != nil || !fspath.IsAbs(dir) {
		return
	}
	for dir = r.links.Real(dir); !r.made[dir] && r.links.IsMissing(dir) && !fspath.IsRoot(dir); dir = fspath.Dir(dir) {
		r.made[dir] = true
	}
}
