package git

import (
	"context"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// Change is one line of git status.
type Change struct {
	Path  string // absolute
	IsDir bool   // an ignored folder, or a repository inside this one

	// The two status letters: index against HEAD, and file against index.
	Index, Tree byte
}

// Untracked reports a file that git neither knows nor ignores.
func (c Change) Untracked() bool { return c.Index == '?' }

// Ignored reports a file or a whole folder that git ignores.
func (c Change) Ignored() bool { return c.Index == '!' }

// Tracked reports a file that is in the index or in HEAD.
func (c Change) Tracked() bool { return !c.Untracked() && !c.Ignored() }

// Visible reports a file that git does not ignore.
func (c Change) Visible() bool { return !c.Ignored() }

// Conflicted reports a file in the middle of a merge.
func (c Change) Conflicted() bool {
	return c.Index == 'U' || c.Tree == 'U' || c.Index == 'A' && c.Tree == 'A'
}

// Staged reports content that is in the index and in no commit.
func (c Change) Staged() bool { return strings.IndexByte("MATU", c.Index) >= 0 }

// Unstaged reports content of a tracked file that is only in the file.
func (c Change) Unstaged() bool { return strings.IndexByte("MATU", c.Tree) >= 0 }

// Scope says how far [Repo.Status] looks. A narrower one is quicker.
type Scope string

// The scopes.
const (
	Tracked    Scope = "tracked"
	Everything Scope = "everything"
)

// Status lists the changes that the pathspecs, taken from dir, select. It does
// not look into submodules.
func (r *Repo) Status(ctx context.Context, scope Scope, dir string, pathspecs ...string) ([]Change, error) {
	out, err := r.Inspect(ctx, dir, append(statusArgs(scope, "--"), pathspecs...)...)
	return r.parseStatus(out).Changes, err
}

func statusArgs(scope Scope, more ...string) []string {
	args := []string{"status", "--porcelain=v2", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=no"}
	if scope == Everything {
		args = append(args, "--untracked-files=all", "--ignored=matching")
	}
	return append(args, more...)
}

func (r *Repo) parseStatus(out string) (survey Survey) {
	for line := range strings.SplitSeq(out, "\x00") {
		kind, rest, _ := strings.Cut(line, " ")
		letters, fieldsBeforeName := rest, 0
		switch kind {
		case "1":
			fieldsBeforeName = 7
		case "u":
			fieldsBeforeName = 9
		case "?", "!":
			letters = kind + kind
		default:
			if head, ok := strings.CutPrefix(line, "# branch.oid "); ok && head != "(initial)" {
				survey.Head = head
			}
			continue
		}
		if fields := strings.SplitN(rest, " ", fieldsBeforeName+1); len(letters) >= 2 {
			name, isDir := strings.CutSuffix(fields[len(fields)-1], "/")
			letters = strings.ReplaceAll(letters[:2], ".", " ")
			survey.Changes = append(survey.Changes, Change{Path: fspath.Clean(r.Root + "/" + name), IsDir: isDir, Index: letters[0], Tree: letters[1]})
		}
	}
	return survey
}

// Literal is the pathspec for exactly one path of the checkout.
func (r *Repo) Literal(path string) string {
	relative, _ := fspath.Rel(path, r.Root)
	if relative == "." {
		return ":/"
	}
	return ":(top,literal)" + relative
}

// WouldClean lists what git clean would remove with the given options.
func (r *Repo) WouldClean(ctx context.Context, dir string, options, pathspecs []string) ([]string, error) {
	args := append([]string{"clean", "--dry-run"}, options...)
	out, err := r.Run(ctx, dir, append(append(args, "--"), pathspecs...)...)
	var paths []string
	for line := range strings.Lines(out) {
		if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "Would remove "); ok {
			paths = append(paths, fspath.Clean(dir+"/"+unquote(name)))
		}
	}
	return paths, err
}

// Submodules lists the submodules that are checked out.
func (r *Repo) Submodules() []*Repo {
	content, _ := smallfile.Read(r.Root + "/.gitmodules") // Most repositories have none.
	var repos []*Repo
	for line := range strings.Lines(content) {
		key, value, _ := strings.Cut(line, "=")
		if strings.TrimSpace(key) != "path" {
			continue
		}
		root := fspath.Real(r.Root + "/" + strings.Trim(strings.TrimSpace(value), `"`))
		if repo := Open(root); repo != nil && root != r.Root && fspath.Within(root, r.Root) {
			repos = append(repos, repo)
		}
	}
	return repos
}

// Branch returns the branch that is checked out, or "" on a detached HEAD.
func (r *Repo) Branch(ctx context.Context) (string, error) {
	ref, err := r.symbolicRef(ctx, r.GitDir, "HEAD")
	return strings.TrimPrefix(ref, "refs/heads/"), err
}

// DefaultBranch returns the remote's default branch as last fetched, or "".
func (r *Repo) DefaultBranch(ctx context.Context, remote string) (string, error) {
	prefix := "refs/remotes/" + remote + "/"
	ref, err := r.symbolicRef(ctx, r.CommonDir, prefix+"HEAD")
	return strings.TrimPrefix(ref, prefix), err
}

// symbolicRef spares the process unless refs are kept in a reftable.
func (r *Repo) symbolicRef(ctx context.Context, dir, name string) (string, error) {
	if fspath.IsDir(r.CommonDir + "/reftable") {
		return r.Query(ctx, "symbolic-ref", "--quiet", name)
	}
	if target, ok := strings.CutPrefix(readLine(dir+"/"+name), "ref: "); ok {
		return target, nil
	}
	return "", nil
}
