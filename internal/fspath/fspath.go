// Package fspath handles absolute paths written with forward slashes.
//
// A command may name a Windows path on any system, so unlike path/filepath
// this package takes "C:/work" for absolute everywhere.
package fspath

import (
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

// onWindows is a variable so that tests can run Windows' rules anywhere.
var onWindows = runtime.GOOS == "windows"

// Drive returns the leading "C:" of p, if it has one, or on Windows its
// "//server/share". Elsewhere two slashes are only the root.
func Drive(p string) string {
	if onWindows && strings.HasPrefix(p, "//") {
		return share(p)
	}
	if len(p) < 2 || p[1] != ':' || len(p) > 2 && p[2] != '/' {
		return ""
	}
	if letter := p[0] | 0x20; letter < 'a' || letter > 'z' {
		return ""
	}
	return p[:2]
}

func share(p string) string {
	server, rest, _ := strings.Cut(p[len("//"):], "/")
	name, _, _ := strings.Cut(rest, "/")
	if server == "" || name == "" {
		return ""
	}
	return "//" + server + "/" + name
}

// Slashed rewrites a path that the host gave. Off Windows, a backslash is part
// of a name unless the path starts at a drive.
func Slashed(p string) string {
	slashed := strings.ReplaceAll(p, `\`, "/")
	if !onWindows && Drive(slashed) == "" {
		return p
	}
	if rest, ok := strings.CutPrefix(slashed, "//?/UNC/"); ok {
		return "//" + rest
	}
	return strings.TrimPrefix(slashed, "//?/")
}

// FromOS is [Slashed] for a path of the system that this runs on.
func FromOS(p string) string {
	if onWindows {
		return Slashed(p)
	}
	return p
}

// Resolve is [Join] for a path that a tool was given: "~" is the home folder,
// and a root without a drive is that of dir.
func Resolve(dir, p string) string {
	switch p = Slashed(p); {
	case p == "~" || strings.HasPrefix(p, "~/"):
		p = Home() + p[1:]
	case IsAbs(p) && Drive(p) == "":
		p = Drive(dir) + p
	}
	return Join(dir, p)
}

// IsAbs reports whether p starts at a root or a drive.
func IsAbs(p string) bool {
	return strings.HasPrefix(p, "/") || Drive(p) != ""
}

// Clean is [path.Clean], except that ".." stops at a drive.
func Clean(p string) string {
	if drive := Drive(p); drive != "" {
		return drive + path.Clean("/"+p[len(drive):])
	}
	return path.Clean(p)
}

// Join resolves p against dir, without looking at the disk.
func Join(dir, p string) string {
	if IsAbs(p) {
		return Clean(p)
	}
	return Clean(strings.TrimSuffix(dir, "/") + "/" + p)
}

// Dir returns the folder that holds the clean path p. A root holds itself.
func Dir(p string) string {
	return Clean(p + "/..")
}

// IsRoot reports whether the clean path p is "/" or the top of a drive.
func IsRoot(p string) bool {
	return p[len(Drive(p)):] == "/"
}

// Rel returns the part of p below dir, "." for dir itself, and whether p lies
// there at all. Letter case is ignored where file systems usually ignore it.
func Rel(p, dir string) (string, bool) {
	if dir == "" {
		return "", false
	}
	dir = strings.TrimSuffix(dir, "/")
	if len(p) < len(dir) {
		return "", false
	}
	head, rest := p[:len(dir)], p[len(dir):]
	folds := runtime.GOOS == "darwin" || Drive(dir) != ""
	if head != dir && (!folds || !strings.EqualFold(head, dir)) {
		return "", false
	}
	if rest == "" || rest == "/" {
		return ".", true
	}
	return strings.CutPrefix(rest, "/")
}

// Within reports whether p is dir or lies below it.
func Within(p, dir string) bool {
	_, ok := Rel(p, dir)
	return ok
}

// Same reports whether two clean paths name one place.
func Same(a, b string) bool {
	return len(a) == len(b) && Within(a, b)
}

// Home returns the user's home folder, or "" if there is none.
func Home() string {
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	return Clean(filepath.ToSlash(home))
}

// IsDir reports whether p is a folder, or a link to one.
func IsDir(p string) bool {
	info, err := os.Stat(p)
	return err == nil && info.IsDir()
}

// Exists reports whether anything, a dangling link too, is at p.
func Exists(p string) bool {
	_, err := os.Lstat(p)
	return err == nil
}

// HasContent reports a regular file that is not empty.
func HasContent(p string) bool {
	info, err := os.Lstat(p)
	return err == nil && info.Mode().IsRegular() && info.Size() > 0
}

// ChangedSince reports a file that was modified after the time.
func ChangedSince(p string, since time.Time) bool {
	info, err := os.Stat(p)
	return err == nil && info.ModTime().After(since)
}
