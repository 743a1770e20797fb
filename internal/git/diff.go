package git

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Diff is the lines that a change adds to one file, and those that it removes.
type Diff struct {
	Path             string // absolute
	Added, Removed   string
	IsNew, IsDeleted bool
	Lines            []int // where each hunk starts in the new file
}

// Diff compares the index ("--cached") or a revision with what would replace it.
func (r *Repo) Diff(ctx context.Context, against string) ([]Diff, error) {
	out, err := r.Inspect(ctx, r.Root, "diff", "--unified=0", "--inter-hunk-context=0", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv",
		"--ignore-submodules", "--no-relative", "--src-prefix=a/", "--dst-prefix=b/", against, "--")
	return ParseDiff(r.Root, out), err
}

// ByPath makes diffs quick to look up.
func ByPath(diffs []Diff) map[string]Diff {
	byPath := make(map[string]Diff, len(diffs))
	for _, diff := range diffs {
		byPath[diff.Path] = diff
	}
	return byPath
}

// ParseDiff reads a unified diff whose names, after "a/" and "b/", start at root.
func ParseDiff(root, text string) []Diff {
	var diffs []Diff
	var current Diff
	var added, removed strings.Builder
	finish := func() {
		if current.Added, current.Removed = added.String(), removed.String(); current.Path != "" {
			diffs = append(diffs, current)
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
			current, text = fileOf(root, line[4:], next[4:]), afterNext
		case strings.HasPrefix(line, "@@"):
			var start int
			_, after, _ := strings.Cut(line, "+")
			_, _ = fmt.Sscanf(after, "%d", &start) // Without a number it stays 0.
			current.Lines = append(current.Lines, start)
		case strings.HasPrefix(line, "+"):
			added.WriteString(line[1:] + "\n")
		case strings.HasPrefix(line, "-"):
			removed.WriteString(line[1:] + "\n")
		}
	}
	finish()
	return diffs
}

func fileOf(root, before, after string) Diff {
	diff := Diff{IsNew: before == "/dev/null", IsDeleted: after == "/dev/null"}
	name, prefix := after, "b/"
	if diff.IsDeleted {
		name, prefix = before, "a/"
	}
	name, _, _ = strings.Cut(name, "\t")
	diff.Path = fspath.Clean(root + "/" + strings.TrimPrefix(unquote(name), prefix))
	return diff
}

// unquote undoes the C-style quoting that git gives to unusual names.
func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}

// Contents returns the files, named from the top, that a commit has.
func (r *Repo) Contents(ctx context.Context, commit string, names []string) (map[string]string, error) {
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return strings.ContainsAny(name, "\r\n") })
	if commit == "" || len(names) == 0 {
		return nil, nil
	}
	out, err := r.Exec(ctx, Invocation{Dir: r.Root, Stdin: commit + ":" + strings.Join(names, "\n"+commit+":") + "\n"}, "cat-file", "--batch=%(objectsize)")
	contents := map[string]string{}
	for _, name := range names {
		var header string
		header, out, _ = strings.Cut(out, "\n")
		if size, missing := strconv.Atoi(header); missing == nil && size < len(out) {
			contents[name], out = out[:size], out[size+1:]
		}
	}
	return contents, err
}
