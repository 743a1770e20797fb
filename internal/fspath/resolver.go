package fspath

import (
	"os"
	"path"
	"path/filepath"
	"strings"
)

// maxLinks is where Linux gives up on a chain of symbolic links.
const maxLinks = 40

// Resolver follows symbolic links, and remembers what it has seen, so it is for
// one moment only. A nil Resolver remembers nothing.
type Resolver map[string]link

type link struct {
	target  string // "" if it is no link
	missing bool
}

func (r Resolver) look(p string) link {
	seen, ok := r[p]
	if !ok {
		target, err := os.Readlink(p)
		if seen = (link{filepath.ToSlash(target), os.IsNotExist(err)}); r != nil {
			r[p] = seen
		}
	}
	return seen
}

// IsMissing reports that there is nothing at p, not even a link.
func (r Resolver) IsMissing(p string) bool { return r.look(p).missing }

// Real is [Resolver.Real] for a single path.
func Real(p string) string { return Resolver(nil).Real(p) }

// Real follows the symbolic links in the absolute path p, as the kernel would.
// Unlike [filepath.EvalSymlinks] it accepts a path that does not exist yet.
func (r Resolver) Real(p string) string {
	done := Drive(p) + "/"
	rest := p[len(Drive(p)):]
	for links := 0; rest != ""; {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		switch name {
		case "", ".":
			continue
		case "..":
			done = Dir(done)
			continue
		}
		next := child(strings.TrimSuffix(done, "/"), name, p)
		seen := r.look(next)
		if seen.missing {
			return Clean(next + "/" + rest)
		}
		if seen.target == "" || links == maxLinks {
			done = next
			continue
		}
		links++
		if IsAbs(seen.target) {
			done = Drive(seen.target) + "/"
		}
		rest = seen.target[len(Drive(seen.target)):] + "/" + rest
	}
	return done
}

// child joins dir and name, without a copy where p starts that way, as it does until a link is met.
func child(dir, name, p string) string {
	if rest, ok := strings.CutPrefix(p, dir); ok && strings.HasPrefix(rest, "/") && strings.HasPrefix(rest[1:], name) {
		return p[:len(dir)+1+len(name)]
	}
	return dir + "/" + name
}

// RealParent is [Resolver.Real] for a call such as unlink, which acts on a link
// itself unless the path goes on past it, if only by a slash.
func (r Resolver) RealParent(p string) string {
	dir, name := path.Split(p)
	if name == "" || name == "." || name == ".." || dir == "" {
		return r.Real(p)
	}
	return strings.TrimSuffix(r.Real(dir), "/") + "/" + name
}
