package crew

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
)

// Detail is all that there is to see of a task.
type Detail struct {
	task.Facts
	Prompt    string       `json:"prompt"`
	Report    string       `json:"report,omitempty"`
	Log       []task.Entry `json:"log"`
	Diff      string       `json:"diff"`
	Untracked []string     `json:"untracked,omitempty"` // in the worktree, and so not in the diff
}

// Show reads a task. Its diff goes from the start to the worktree, or to the branch once that is gone.
func (c *Crew) Show(ctx context.Context, given string) (d Detail, err error) {
	id, err := c.Find(given)
	if err != nil {
		return d, err
	}
	if d.Facts, err = c.facts(id); err != nil {
		return d, err
	}
	var promptErr, reportErr error
	d.Prompt, promptErr = c.Store.Read(id, task.Prompt)
	d.Report, reportErr = c.Store.Read(id, task.Report)
	d.Log, _, err = c.Store.ReadLog(id, 0)
	if err = errors.Join(err, promptErr, reportErr); err != nil || d.Start == "" {
		return d, err
	}
	diff := []string{"diff", "--no-color", "--no-ext-diff", "--no-textconv", "--find-renames", d.Start}
	worktree := Worktree(d.Facts)
	if worktree == nil {
		tip, err := c.tipOf(ctx, d.Branch)
		if tip = cmp.Or(tip, d.Commit); tip != "" {
			d.Diff, err = c.Repo.Run(ctx, c.Repo.Root, append(diff, tip, "--")...)
		}
		return d, err
	}
	if d.Diff, err = worktree.Inspect(ctx, d.Worktree, append(diff, "--")...); err != nil {
		return d, err
	}
	names, err := worktree.Inspect(ctx, d.Worktree, "ls-files", "--others", "--exclude-standard", "--directory", "--no-empty-directory", "-z")
	d.Untracked = git.SplitNames(names)
	return d, err
}

// Worktree opens a task's, or is nil. Its git config is the user's own, so the filters there apply.
func Worktree(facts task.Facts) *git.Repo {
	repo := git.Open(facts.Worktree)
	if repo != nil {
		repo.Trusted = func() bool { return true }
	}
	return repo
}

func (c *Crew) tipOf(ctx context.Context, branch string) (string, error) {
	return c.Repo.Query(ctx, "rev-parse", "--verify", "--quiet", "refs/heads/"+branch)
}

// Uncommitted lists the tracked files of the caller's checkout whose changes a new task will not see.
func (c *Crew) Uncommitted(ctx context.Context) (names []string) {
	changes, _ := c.Repo.Status(ctx, git.Tracked, c.Repo.Root) // It is only for a hint.
	for _, change := range changes {
		if name, _ := fspath.Rel(change.Path, c.Repo.Root); !strings.HasPrefix(name, "tasks/board/") {
			names = append(names, name)
		}
	}
	return names
}
