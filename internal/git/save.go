package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// SaveTracked makes a commit on top of HEAD that holds the tracked files as they
// are, and points ref at it. It leaves the index, the files and the stash alone.
func (r *Repo) SaveTracked(ctx context.Context, head, ref, message string) error {
	scratch, err := os.MkdirTemp("", "gustlock-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	index := filepath.Join(scratch, "index")
	if err := copyIndex(r.GitDir+"/index", index); err != nil {
		return err
	}
	filters, err := r.withoutOwnFilters(ctx)
	run := func(args ...string) string {
		var out string
		if err == nil {
			options := append([]string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.splitIndex=false", "-c", "core.safecrlf=false"}, filters...)
			out, err = r.Exec(ctx, Invocation{Dir: r.Root, Env: []string{
				"GIT_INDEX_FILE=" + index, "GIT_AUTHOR_NAME=gustlock", "GIT_AUTHOR_EMAIL=gustlock@localhost",
				"GIT_COMMITTER_NAME=gustlock", "GIT_COMMITTER_EMAIL=gustlock@localhost",
			}}, append(options, args...)...)
		}
		return strings.TrimSpace(out)
	}
	run("add", "--update")
	commit := []string{"commit-tree", "--no-gpg-sign", "-m", message, run("write-tree")}
	if head != "" {
		commit = append(commit, "-p", head)
	}
	run("update-ref", ref, run(commit...))
	return err
}

// copyIndex keeps the time, by which git knows the entries that it cannot trust.
func copyIndex(from, to string) error {
	info, statErr := os.Stat(from)
	content, readErr := os.ReadFile(from)
	if err := errors.Join(statErr, readErr); err != nil {
		return err
	}
	return errors.Join(os.WriteFile(to, content, 0o600), os.Chtimes(to, info.ModTime(), info.ModTime()))
}

// DeleteRefs removes refs of ours.
func (r *Repo) DeleteRefs(ctx context.Context, refs []string) error {
	if len(refs) == 0 {
		return nil
	}
	input := "delete " + strings.Join(refs, "\ndelete ") + "\n"
	_, err := r.Exec(ctx, Invocation{Dir: r.Root, Stdin: input}, "-c", "core.hooksPath="+os.DevNull, "update-ref", "--stdin")
	return err
}
