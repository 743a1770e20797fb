package crew

import (
	"cmp"
	"context"
	"errors"

	"github.com/gustlock/gustlock/crew/task"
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
		tip, err := c.Repo.Tip(ctx, d.Branch)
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
