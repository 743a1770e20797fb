package shield

import "github.com/gustlock/gustlock/policy"

// Deny is for what cannot be undone and is hardly ever meant, Ask for what is
// sometimes meant. A test runs each example in a project with unsaved work.
var (
	deleteSystem = &policy.Rule{
		ID: "delete-system", Verdict: policy.Deny, Example: "rm -rf ~",
		Summary: "deletes a home folder, a system folder or a whole disk",
	}
	deleteOutside = &policy.Rule{
		ID: "delete-outside", Verdict: policy.Ask, Example: "rm -r ~/Documents",
		Summary: "deletes outside the project, caches and the temp folder",
	}
	overwriteOutside = &policy.Rule{
		ID: "overwrite-outside", Verdict: policy.Ask, Example: "echo 'export A=1' > ~/.bashrc",
		Summary: "replaces a file outside the project",
	}
	deleteProject = &policy.Rule{
		ID: "delete-project", Verdict: policy.Deny, Example: "cd .. && rm -rf app",
		Summary: "deletes the project itself",
	}
	deleteGit = &policy.Rule{
		ID: "delete-git", Verdict: policy.Deny, Example: "rm -rf .git",
		Summary: "deletes or overwrites git's own data",
	}
	deleteWork = &policy.Rule{
		ID: "delete-work", Verdict: policy.Ask, Example: "rm -rf src",
		Summary: "sweeps away files that no commit holds",
	}
	deleteLocalData = &policy.Rule{
		ID: "delete-local-data", Verdict: policy.Ask, Example: "git clean -fdX",
		Summary: "deletes or replaces an uncommitted .env, key or database",
	}
	protectedPath = &policy.Rule{
		ID: "protected-path", Verdict: policy.Deny, Example: "rm migrations/0001_init.sql",
		Summary: "changes or deletes a path that the config lists as protected",
	}

	gitDiscard = &policy.Rule{
		ID: "git-discard", Verdict: policy.Deny, Example: "git reset --hard",
		Summary: "discards uncommitted changes wholesale",
	}
	gitDiscardFile = &policy.Rule{
		ID: "git-discard-file", Verdict: policy.Ask, Example: "git restore README.md",
		Summary: "discards uncommitted changes to files that it names",
	}
	gitClean = &policy.Rule{
		ID: "git-clean", Verdict: policy.Deny, Example: "git clean -fd",
		Summary: "deletes untracked work",
	}
	gitDropStash = &policy.Rule{
		ID: "git-drop-stash", Verdict: policy.Ask, Example: "git stash clear",
		Summary: "drops a stash whose changes are nowhere else",
	}
	gitOrphanCommits = &policy.Rule{
		ID: "git-orphan-commits", Verdict: policy.Ask, Example: "git branch -D unmerged",
		Summary: "deletes or resets a branch whose commits are on no other",
	}
	gitEraseHistory = &policy.Rule{
		ID: "git-erase-history", Verdict: policy.Ask, Example: "git reflog expire --expire=now --all",
		Summary: "rewrites all history, or erases what git keeps for recovery",
	}

	pushRewritesShared = &policy.Rule{
		ID: "push-rewrites-shared", Verdict: policy.Deny, Example: "git push --force origin main",
		Summary: "rewrites or deletes a shared branch",
	}
	pushForce = &policy.Rule{
		ID: "push-force", Verdict: policy.Deny, Example: "git push --force origin feature",
		Summary: "force-pushes without a lease",
	}
	pushChangesTag = &policy.Rule{
		ID: "push-changes-tag", Verdict: policy.Ask, Example: "git push origin :refs/tags/v1.0.0",
		Summary: "moves or deletes a published tag",
	}
)

var rules = []*policy.Rule{
	deleteSystem, deleteOutside, overwriteOutside, deleteProject, deleteGit, deleteWork, deleteLocalData, protectedPath,
	gitDiscard, gitDiscardFile, gitClean, gitDropStash, gitOrphanCommits, gitEraseHistory,
	pushRewritesShared, pushForce, pushChangesTag,
}
