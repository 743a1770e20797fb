package git

import "context"

// Resolve returns the object that a revision names, or "" if there is none.
func (r *Repo) Resolve(ctx context.Context, revision string) (string, error) {
	return r.Query(ctx, "rev-parse", "--verify", "--quiet", revision)
}

// Tip is [Repo.Resolve] for a branch.
func (r *Repo) Tip(ctx context.Context, branch string) (string, error) {
	return r.Resolve(ctx, "refs/heads/"+branch)
}

// HasBeyond reports whether revision has a commit that none of the others has. Each may be an option of rev-list, such as --remotes.
func (r *Repo) HasBeyond(ctx context.Context, revision string, others ...string) (bool, error) {
	commit, err := r.Query(ctx, append([]string{"rev-list", "--max-count=1", revision, "--not"}, others...)...)
	return commit != "", err
}
