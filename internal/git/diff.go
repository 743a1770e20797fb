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
	var diffs []Diff
	for file := range strings.SplitSeq("\n"+out, "\ndiff --git ") {
		header, hunks, changed := strings.Cut(file, "\n@@")
		if !changed {
			continue
		}
		var added, removed strings.Builder
		for line := range strings.Lines(hunks + "\n") {
			switch line[0] {
			case '+':
				added.WriteString(line[1:])
			case '-':
				removed.WriteString(line[1:])
			}
		}
		diffs = append(diffs, Diff{fspath.Clean(r.Root + "/" + diffedName(header)), added.String(), removed.String()})
	}
	return diffs, err
}

func diffedName(header string) string {
	before, name, _ := strings.Cut(header, "\n+++ ")
	if name == "/dev/null" {
		_, name, _ = strings.Cut(before, "\n--- ")
	}
	_, name, _ = strings.Cut(unquote(strings.TrimSuffix(name, "\t")), "/")
	return name
}

// unquote undoes the C-style quoting that git gives to unusual names.
func unquote(name string) string {
	if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return unquoted
	}
	return name
}
