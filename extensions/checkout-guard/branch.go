package checkoutguard

import (
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// question is a call that the user was asked about. Calls have no id, and a
// refused one has no post event, so seeing the same call end means yes.
type question struct {
	Call       string `json:"call"`
	Repository string `json:"repository"`
}

const maxQuestions = 20

func makesCommit(call gitcall.Call) bool {
	switch call.Sub {
	case "commit":
		return !call.Checkout.IsMerging() && !call.Has("--short --porcelain --long")
	case "revert", "cherry-pick", "am":
		return !call.Has("--abort --continue --skip --quit -n --no-commit --show-current-patch")
	}
	return false
}

func (g *guard) checkBranch(call gitcall.Call) {
	co := call.Checkout
	if !makesCommit(call) || slices.Contains(g.session.Approved, co.CommonDir) {
		return
	}
	branch := call.Branch()
	if !g.isGuarded(co, branch) || co.Head() == "" || g.finishesMerge(call) {
		return
	}
	asked := question{state.Key(g.e.Script.Text), co.CommonDir}
	g.remember(func(s *session) { s.Asked = append(s.Asked[max(len(s.Asked)-maxQuestions, 0):], asked) })
	g.report(defaultBranch, "This would commit straight onto %s, which others build on. Unless the user wants that, start a branch first with %s.",
		text.Quote(branch), g.gitCommand(co.Root, "switch", "-c", "NAME"))
}

// finishesMerge reports a commit after a merge of the same script that may still be open.
func (g *guard) finishesMerge(commit gitcall.Call) bool {
	return commit.Command.Follows(func(earlier *shell.Command) bool {
		merge := g.Call(earlier)
		return merge.Sub == "merge" && merge.Checkout == commit.Checkout && !merge.Has("--squash --ff-only --abort --quit") &&
			(merge.Has("--no-commit") || !slices.Contains(commit.Command.Past(), earlier))
	})
}

func (g *guard) isGuarded(co *gitcall.Checkout, branch string) bool {
	if slices.ContainsFunc(g.env.GuardedBranches, func(pattern string) bool { return shell.Matcher(pattern)(branch) }) {
		return true
	}
	// The usual answer needs no process.
	if main, err := co.DefaultBranch(g.ctx, "origin"); !g.Answered(err) || main != "" && main != branch {
		return false
	}
	remotes := strings.Fields(co.Ask("remote"))
	if slices.Contains(remotes, "origin") {
		remotes = []string{"origin"}
	}
	for _, remote := range remotes {
		if main, err := co.DefaultBranch(g.ctx, remote); g.Answered(err) && main != "" {
			return main == branch
		}
	}
	// git records the default branch only when it clones.
	return len(remotes) > 0 && text.Words("main master trunk").Has(branch)
}

// forgetQuestion sees a call begin again, so the user refused it the last time.
func (g *guard) forgetQuestion() {
	isThisCall := func(asked question) bool { return asked.Call == state.Key(g.e.Script.Text) }
	if g.e.Script != nil && slices.ContainsFunc(g.session.Asked, isThisCall) {
		g.remember(func(s *session) { s.Asked = slices.DeleteFunc(s.Asked, isThisCall) })
	}
}

func (g *guard) noteApproval() {
	if g.e.Script == nil {
		return
	}
	for _, asked := range g.session.Asked {
		if asked.Call == state.Key(g.e.Script.Text) {
			g.remember(func(s *session) {
				s.Approved = append(s.Approved, asked.Repository)
				s.Asked = slices.DeleteFunc(slices.Clone(s.Asked), func(other question) bool { return other.Repository == asked.Repository })
			})
		}
	}
}
