// Package git answers questions about a checkout. None of them changes its files or its index; [Repo.Run] does what it is told.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// Repo is one checkout. Its paths are absolute, with forward slashes.
type Repo struct {
	Root      string // the top of the working tree
	GitDir    string // this checkout's HEAD and index
	CommonDir string // objects and refs, shared with linked worktrees

	// Trusted, if it is set and says so, lets git run the filter programs named in the repository's own config.
	Trusted func() bool
}

// Find returns the checkout that holds dir, or nil. It starts no process.
func Find(dir string) *Repo {
	for ; fspath.IsAbs(dir); dir = fspath.Dir(dir) {
		if repo := Open(dir); repo != nil {
			return repo
		}
		if fspath.IsRoot(dir) {
			break
		}
	}
	return nil
}

// Open returns the checkout whose top is root, or nil.
func Open(root string) *Repo {
	gitDir := fspath.Join(root, ".git")
	info, err := os.Stat(gitDir)
	if err != nil {
		return nil
	}
	if info.Mode().IsRegular() {
		gitDir = fspath.Join(root, strings.TrimPrefix(readLine(gitDir), "gitdir: "))
	}
	if !fspath.Exists(gitDir + "/HEAD") {
		return nil
	}
	return &Repo{Root: root, GitDir: gitDir, CommonDir: fspath.Join(gitDir, readLine(gitDir+"/commondir"))}
}

// Main returns the top of the checkout that a linked worktree belongs to, and
// otherwise r's own. The link must go both ways: anyone can write a .git file.
func (r *Repo) Main() string {
	main, ok := strings.CutSuffix(r.CommonDir, "/.git")
	if ok && fspath.Real(fspath.Join(r.GitDir, readLine(r.GitDir+"/gitdir"))) == fspath.Real(r.Root)+"/.git" && fspath.Within(r.GitDir, r.CommonDir) {
		return main
	}
	return r.Root
}

// MainCheckout is [Repo.Main] for the checkout at root, which may be gone or be a mere folder.
func MainCheckout(root string) string {
	if repo := Open(root); repo != nil {
		return fspath.Real(repo.Main())
	}
	// Copilot's /worktree puts one beside its checkout, and other tools within.
	if main, _, ok := strings.Cut(root, ".worktrees/"); ok && (!strings.HasSuffix(main, "/") || Open(fspath.Clean(main)) != nil) {
		return fspath.Clean(main)
	}
	return root
}

// IsSame reports another checkout of the same repository, or r itself.
func (r *Repo) IsSame(other *Repo) bool {
	return r.CommonDir == other.CommonDir || fspath.Real(r.CommonDir) == fspath.Real(other.CommonDir)
}

// Includes reports the same repository, or a submodule of r.
func (r *Repo) Includes(other *Repo) bool {
	return r.IsSame(other) || fspath.Within(other.CommonDir, r.GitDir)
}

// Worktrees returns the top of each linked worktree.
func (r *Repo) Worktrees() []string {
	entries, _ := os.ReadDir(r.CommonDir + "/worktrees") // Most repositories have none.
	roots := make([]string, len(entries))
	for i, entry := range entries {
		dir := r.CommonDir + "/worktrees/" + entry.Name()
		roots[i] = fspath.Real(fspath.Dir(fspath.Join(dir, readLine(dir+"/gitdir"))))
	}
	return roots
}

func readLine(path string) string {
	content, _ := smallfile.Read(path) // A missing file reads as empty.
	return filepath.ToSlash(strings.TrimSpace(content))
}

// ExitError is git's own refusal, as opposed to a git that could not be run.
type ExitError struct {
	Code    int
	Message string
}

func (e *ExitError) Error() string {
	return fmt.Sprintf("git exited with status %d: %s", e.Code, e.Message)
}

// Run returns what git prints when run in dir, a folder of the checkout.
func (r *Repo) Run(ctx context.Context, dir string, args ...string) (string, error) {
	return r.Exec(ctx, Invocation{Dir: dir}, args...)
}

// Invocation is how git is started.
type Invocation struct {
	Dir, Stdin string
	Env        []string
}

// Exec is [Repo.Run] with input, or with more variables.
func (r *Repo) Exec(ctx context.Context, how Invocation, args ...string) (string, error) {
	cmd := command(ctx, how, args)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		message, _, _ := strings.Cut(strings.TrimSpace(stderr.String()), "\n")
		return "", &ExitError{exit.ExitCode(), message}
	}
	if err != nil {
		return "", fmt.Errorf("cannot run git: %w", err)
	}
	return stdout.String(), nil
}

func command(ctx context.Context, how Invocation, args []string) *exec.Cmd {
	// git would fight the agent for the index (diff even without optional
	// locks), and run programs that the repository chooses.
	harmless := []string{"--no-optional-locks", "-c", "diff.autoRefreshIndex=false", "-c", "core.fsmonitor=false", "-c", "core.hooksPath=" + os.DevNull}
	cmd := exec.CommandContext(ctx, "git", append(harmless, args...)...)
	if cmd.Dir = how.Dir; how.Stdin != "" {
		cmd.Stdin = strings.NewReader(how.Stdin)
	}
	cmd.Env = slices.Concat(cmd.Environ(), how.Env, []string{"LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_NO_LAZY_FETCH=1"})
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) } // Then it removes its locks.
	cmd.WaitDelay = time.Second
	return cmd
}

// SplitNames reads the names that git prints with -z.
func SplitNames(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

// Query is [Repo.Run] for a question that git answers with status 1 when
// there is no such thing; the answer is then "".
func (r *Repo) Query(ctx context.Context, args ...string) (string, error) {
	out, err := r.Run(ctx, r.Root, args...)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Code == 1 {
		return "", nil
	}
	return strings.TrimSpace(out), err
}

// Inspect is [Repo.Run] for a command that reads the working tree, which
// passes files through filters.
func (r *Repo) Inspect(ctx context.Context, dir string, args ...string) (string, error) {
	options, err := r.withoutOwnFilters(ctx)
	if err != nil {
		return "", err
	}
	return r.Run(ctx, dir, append(options, args...)...)
}

func (r *Repo) withoutOwnFilters(ctx context.Context) ([]string, error) {
	own := strings.ToLower(readLine(r.CommonDir+"/config") + readLine(r.GitDir+"/config.worktree"))
	if own != "" && !strings.Contains(own, "filter") && !strings.Contains(own, "include") || r.Trusted != nil && r.Trusted() {
		return nil, nil
	}
	keys, err := r.Query(ctx, "config", "--show-scope", "--name-only", "--get-regexp", `^filter\.`)
	var options []string
	for line := range strings.Lines(keys) {
		scope, key, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if scope != "local" && scope != "worktree" {
			continue
		}
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("the repository's config names a filter that cannot be switched off: %q", key)
		}
		options = append(options, "-c", key+"=")
	}
	return options, err
}
