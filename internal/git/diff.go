package git

import (
	"context"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Diff is the lines that a change adds to one file, and those that it removes.
type Diff struct {
	Path           string // absolute
	Added, Removed string
}

// Diff compares the index ("--cached") or a revision with what would replace it.
func (r *Repo) Diff(ctx context.Context, against string) ([]Diff, error) {
	out, err := r.Inspect(ctx, r.Root, "diff", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/", against, "--")
	return ParseDiff(r.Root, out), err
}

// ParseDiff reads a unified diff whose names, after "a/" and "b/", start at root.
func ParseDiff(root, text string) []Diff {
	var diffs []Diff
	var name string
	var added, removed strings.Builder
	finish := func() {
		if added.Len()+removed.Len() > 0 {
			diffs = append(diffs, Diff{fspath.Clean(root + "/" + name), added.String(), removed.String()})
		}
		added.Reset()
		removed.Reset()
	}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		next, afterNext, _ := strings.Cut(rest, "\n")
		switch text = rest; {
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ ") && strings.HasPrefix(afterNext, "@@"):
			finish()
			if name, text = next[4:], afterNext; name == "/dev/null" {
				name = line[4:]
			}
			name, _, _ = strings.Cut(name, "\t")
			name = strings.TrimPrefix(unquote(name), "b/")
			if next[4:] == "/dev/null" {
				name = strings.TrimPrefix(name, "a/")
			}
		case strings.HasPrefix(line, "+"):
			added.WriteString(line[1:] + "\n")
		case strings.HasPrefix(line, "-"):
			removed.WriteString(line[1:] + "\n")
		}
	}
	finish()
	return diffs
}

// unquote undoes the C-style quoting that git gives to unusual names.
func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
