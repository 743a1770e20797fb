package shield

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

const sharedBranches text.Words = "main master trunk develop development dev next stable release production prod staging"

// pushed is one ref that a push changes.
type pushed struct {
	name            string // a branch or a tag, without "refs/heads/"
	forced, deleted bool
}

func (j *judge) checkPush(g gitcall.Call) {
	force, lease := g.Has("-f --force"), g.Abbreviates("--force-with-lease") && !g.Has("--force")
	remote := cmp.Or(g.Operand(0), "origin")
	if g.Has("-n --dry-run") || isLocalRemote(remote) && j.isScratch(g.Path(remote).Abs) {
		return
	}
	if g.Abbreviates("--mirror") || g.Has("--all --branches") && (force || lease || g.Has("--prune")) {
		j.report(pushRewritesShared, "This would make every branch of %s match this clone, and erase commits and branches that only the remote has. Push one branch: %s.",
			text.Quote(shell.Show(withoutLogin(remote))), shell.Suggest("git", "push", "origin", "HEAD"))
		return
	}
	for _, ref := range j.pushedRefs(g) {
		name := shell.Show(ref.name)
		switch ref.forced = ref.forced || force; {
		case !ref.forced && !ref.deleted && !lease:
		case j.isTag(g, ref.name):
			j.report(pushChangesTag, "This would move or delete the published tag %s, which others may have built on. Publish a new one instead; %s lists those in use.",
				text.Quote(name), shell.Suggest("git", "tag", "--list"))
		case ref.deleted && j.isShared(g, remote, ref.name):
			j.report(pushRewritesShared, "This would delete the shared branch %s on the remote. Delete only branches of your own; %s lists those that are merged.",
				text.Quote(name), shell.Suggest("git", "branch", "-r", "--merged"))
		case j.isShared(g, remote, ref.name):
			j.report(pushRewritesShared, "This would rewrite the shared branch %s, and erase commits that others have pushed or built on. Undo commits with %s, or push a branch of your own.",
				text.Quote(name), shell.Suggest("git", "revert", "HEAD"))
		case ref.forced && !ref.deleted:
			j.report(pushForce, "A plain force would erase whatever someone else has pushed to %s meanwhile. Use %s, which checks first.",
				text.Quote(name), shell.Suggest(j.withLease(g)...))
		}
	}
}

func isLocalRemote(remote string) bool { return strings.IndexAny(remote, "/.") == 0 }

// withoutLogin drops the "user:token@" of a URL.
func withoutLogin(remote string) string {
	scheme, rest, isURL := strings.Cut(remote, "://")
	if at := strings.LastIndexByte(rest, '@'); isURL && at >= 0 {
		return scheme + "://" + rest[at+1:]
	}
	return remote
}

func (j *judge) withLease(g gitcall.Call) []string {
	words := []string{"git"}
	if g.Dir != "" && g.Dir != j.env.Dir {
		words = append(words, "-C", g.Dir)
	}
	if words = append(words, "push", "--force-with-lease"); g.Has("-u --set-upstream") {
		words = append(words, "-u")
	}
	if !shell.Known(strings.Join(g.Operands, "")) {
		return words
	}
	for _, operand := range g.Operands {
		words = append(words, strings.TrimPrefix(withoutLogin(operand), "+"))
	}
	return words
}

func (j *judge) pushedRefs(g gitcall.Call) []pushed {
	refspecs := g.From(1)
	if g.Has("--tags") {
		refspecs = append(slices.Clone(refspecs), "refs/tags/*")
	}
	if len(refspecs) == 0 {
		refspecs = []string{"HEAD"}
	}
	var refs []pushed
	for _, refspec := range refspecs {
		refspec, forced := strings.CutPrefix(refspec, "+")
		source, target, both := strings.Cut(refspec, ":")
		if !both {
			target = source
		}
		if target == "HEAD" || target == "@" || j.comesFrom(target, printsBranch) {
			target = g.Branch()
		}
		refs = append(refs, pushed{
			name: strings.TrimPrefix(target, "refs/heads/"), forced: forced,
			deleted: g.Has("-d") || g.Abbreviates("--delete") || g.Has("--prune") && strings.Contains(target, "*") || both && source == "" && target != "",
		})
	}
	return refs
}

func printsBranch(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	return c.Name == "git" && (args.Has("--show-current") || args.Has("--abbrev-ref --short") && args.Operand(1) == "HEAD")
}

// isTag goes by the look of a name only if this clone has no such ref.
func (j *judge) isTag(g gitcall.Call, name string) bool {
	has := func(ref string) bool {
		return g.Checkout != nil && shell.Known(ref) && g.Checkout.Ask("rev-parse", "--verify", "--quiet", ref) != ""
	}
	if strings.HasPrefix(name, "refs/tags/") {
		return true
	}
	if !strings.ContainsAny(name, "0123456789") || has("refs/heads/"+name) {
		return false
	}
	version, _, _ := strings.Cut(strings.TrimPrefix(name, "v"), "-")
	return version != "" && strings.Trim(version, "0123456789.") == "" && (name[0] == 'v' || strings.Contains(version, ".")) || has("refs/tags/"+name)
}

func (j *judge) isShared(g gitcall.Call, remote, branch string) bool {
	version, isRelease := strings.CutPrefix(branch, "release-")
	if sharedBranches.Has(branch) || isRelease && strings.IndexAny(strings.TrimPrefix(version, "v"), "0123456789") == 0 || strings.Contains(branch, "*") ||
		isOneOf(branch, strings.Join(append([]string{"release/*|releases/*"}, j.env.SharedBranches...), "|")) {
		return true
	}
	if g.Checkout == nil || strings.ContainsAny(remote, ":/") {
		return false
	}
	main, err := g.Checkout.DefaultBranch(j.ctx, remote)
	return j.Answered(err) && main != "" && main == branch
}
