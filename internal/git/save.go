package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// sandbox runs git on a copy of the index. After a failure it runs nothing more.
type sandbox struct {
	ctx     context.Context
	repo    *Repo
	index   string
	options []string
	err     error
}

func (r *Repo) withIndexCopy(ctx context.Context, work func(*sandbox)) error {
	scratch, err := os.MkdirTemp("", "gustlock-index")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	s := &sandbox{ctx: ctx, repo: r, index: filepath.Join(scratch, "index")}
	if err := copyIndex(r.GitDir+"/index", s.index); err != nil {
		return err
	}
	s.options, s.err = r.withoutOwnFilters(ctx)
	s.options = append(s.options, "-c", "diff.autoRefreshIndex=true", "-c", "core.splitIndex=false", "-c", "core.safecrlf=false")
	work(s)
	return s.err
}

func (s *sandbox) run(stdin string, args ...string) (out string) {
	if s.err == nil {
		out, s.err = s.repo.Exec(s.ctx, Invocation{Dir: s.repo.Root, Stdin: stdin, Env: []string{
			"GIT_INDEX_FILE=" + s.index, "GIT_AUTHOR_NAME=gustlock", "GIT_AUTHOR_EMAIL=gustlock@localhost",
			"GIT_COMMITTER_NAME=gustlock", "GIT_COMMITTER_EMAIL=gustlock@localhost",
		}}, slices.Concat(s.options, args)...)
	}
	return strings.TrimSuffix(out, "\n")
}

func (s *sandbox) differing(revision string) map[string]bool {
	return text.Set(SplitNames(s.run("", "diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules", "-z", revision, "--")))
}

func (s *sandbox) commit(message string, parents ...string) string {
	args := []string{"commit-tree", "--no-gpg-sign", "-m", message, s.run("", "write-tree")}
	for _, parent := range parents {
		if parent != "" {
			args = append(args, "-p", parent)
		}
	}
	return s.run("", args...)
}

// Differing returns the tracked files, from the top, that are not as a revision
// has them. To tell them from those that were only touched, git writes an index.
func (r *Repo) Differing(ctx context.Context, revision string) (names map[string]bool, err error) {
	err = r.withIndexCopy(ctx, func(s *sandbox) { names = s.differing(revision) })
	return names, err
}

// SaveTracked makes a commit on top of HEAD that holds the changes, and points ref
// at it. It leaves the index, the files and the stash alone. If a file is staged
// in yet another form, the index is a further parent, as in a stash.
func (r *Repo) SaveTracked(ctx context.Context, changes []Change, head, ref, message string) error {
	return r.withIndexCopy(ctx, func(s *sandbox) {
		var differing map[string]bool
		var staged string
		if slices.ContainsFunc(changes, func(c Change) bool { return c.Staged() && c.Tree != ' ' }) && !slices.ContainsFunc(changes, Change.Conflicted) {
			if staged = s.commit("The index", head); head != "" {
				differing = s.differing(head)
			}
		}
		// git add would look into submodules, and run their filters.
		var names strings.Builder
		for _, change := range changes {
			name, _ := fspath.Rel(change.Path, r.Root)
			if onlyStaged := differing != nil && change.Staged() && !differing[name]; change.Tree != ' ' && !onlyStaged {
				names.WriteString(name + "\x00")
			}
		}
		s.run(names.String(), "update-index", "--remove", "-z", "--stdin")
		s.run("", "update-ref", ref, s.commit(message, head, staged))
	})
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
	_, err := r.Exec(ctx, Invocation{Dir: r.Root, Stdin: input}, "update-ref", "--stdin")
	return err
}
