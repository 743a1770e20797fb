package checkoutguard_test

import (
	"testing"

	"github.com/gustlock/gustlock/internal/policytest"
)

func TestDefaultBranch(t *testing.T) {
	a, h := start(t)
	h.Git("worktree", "add", "-q", "../primary", "main")
	a.Expect(`
		pass           git commit -m a
		default-branch git -C ../primary commit -m a`)
	h.Git("worktree", "remove", "../primary")
	a.Expect(`
		default-branch git switch main && git commit -m a
		default-branch git checkout main && git merge --squash feature && git commit -m a
		default-branch git switch main && git merge feature && git commit -am a
		pass           git switch main && git merge --no-commit feature && git commit -m a
		pass           git checkout main && git pull && git checkout - && git commit -am a`)
	h.Git("switch", "-q", "main")
	h.Git("worktree", "add", "-q", "../wt", "feature")
	a.Expect(`
		default-branch git -C . commit -m a
		default-branch git revert HEAD
		default-branch git switch -c f || git commit -m a
		pass           git switch -c f && git commit -m a
		pass           git branch -m f && git commit -m a
		pass           git checkout -b "fix/$(date +%s)"⏎git commit -m a
		pass           cd ../wt && git commit -m a
		pass           git commit --dry-run; git revert --abort; git log --grep commit
		pass           cat <<E⏎git commit⏎E`)
	h.Git("merge", "-q", "--no-ff", "--no-commit", "feature")
	a.Expect("pass git commit -m merged")
	h.Git("merge", "--abort")

	const commit = "git commit -q --allow-empty -m a"
	a.Says(a.Ask(commit).Reason(), "`git switch -c NAME`")
	a.Run("git switch -qc advised") // The user said no.
	a.Run(commit)
	a.Run("git switch -q main")
	a.Expect("default-branch " + commit)
	a.Finish(policytest.Bash(commit), a.Shell) // The user said yes.
	a.Expect("pass git commit -m b")
	b := policytest.Start(t, h, set, "b")
	b.Expect("default-branch git commit -m b")

	h.Git("branch", "-m", "trunk")
	b.Expect("pass git commit -m b")
	h.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/trunk")
	b.Expect("default-branch git commit -m b")
	h.Git("switch", "-q", "--detach")
	b.Expect("pass git commit -m b")
	h.Git("switch", "-q", "trunk")
	h.Git("remote", "remove", "origin")
	b.Expect("pass git commit -m b")
	h.Write(".github/gustlock.yaml", "guarded-branches: [trunk]")
	b.Expect("default-branch git commit -m b")
}
