// Package patch reads the format of the apply_patch tool.
package patch

import "strings"

// Op is what a patch does to a file.
type Op int

// The operations, named as in the format's headers.
const (
	Add Op = iota
	Update
	Delete
)

// File is the change to one file. Paths are as the patch wrote them.
type File struct {
	Op      Op
	Path    string
	MoveTo  string
	Added   string // the "+" lines, each ending in a newline
	Removed string // the "-" lines, likewise
}

// Is reports whether text is a patch rather than JSON.
func Is(text string) bool {
	text = strings.TrimSpace(text)
	return !strings.HasPrefix(text, "{") && strings.Contains(text, "*** ")
}

// Parse lists the files of a patch. It never fails: the tool itself refuses a
// malformed patch, and a guard must see whatever a laxer version might apply.
func Parse(text string) []File {
	var files []File
	var added, removed strings.Builder
	finish := func() {
		if len(files) > 0 {
			last := &files[len(files)-1]
			last.Added, last.Removed = added.String(), removed.String()
		}
		added.Reset()
		removed.Reset()
	}
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, "\r\n")
		inUpdate := len(files) > 0 && files[len(files)-1].Op == Update
		switch {
		case strings.HasPrefix(line, "+"):
			added.WriteString(line[1:])
			added.WriteByte('\n')
		case strings.HasPrefix(line, "-"):
			removed.WriteString(line[1:])
			removed.WriteByte('\n')
		case inUpdate && strings.HasPrefix(line, " "):
			// Context, even if it looks like a header.
		default:
			header, path, _ := strings.Cut(strings.TrimSpace(line), ":")
			path = strings.TrimSpace(path)
			if op, ok := opOf(header); ok && path != "" {
				finish()
				files = append(files, File{Op: op, Path: path})
			} else if header == "*** Move to" && inUpdate {
				files[len(files)-1].MoveTo = path
			}
		}
	}
	finish()
	return files
}

func opOf(header string) (Op, bool) {
	switch header {
	case "*** Add File":
		return Add, true
	case "*** Update File":
		return Update, true
	case "*** Delete File":
		return Delete, true
	}
	return 0, false
}
