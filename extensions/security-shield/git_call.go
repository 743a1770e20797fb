package shield

import (
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

func gitValued(sub string) text.Words {
	switch sub {
	case "checkout":
		return "-b -B --orphan --conflict --pathspec-from-file"
	case "switch":
		return "-c -C --create --force-create --orphan"
	case "restore":
		return "-s --source --pathspec-from-file"
	case "clean":
		return "-e --exclude"
	case "commit":
		return "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer --reuse-message --cleanup"
	case "stash", "tag", "merge":
		return "-m --message"
	case "push":
		return "-o --push-option --repo --receive-pack --exec"
	}
	return ""
}

// gitCall is a git command and the checkout that it runs in.
type gitCall struct {
	shell.Args // after the subcommand
	c          *shell.Command
	sub        string    // "" if c is not git
	co         *checkout // nil if it runs elsewhere, or where cannot be told
	dir        string
}

func (g gitCall) Path(arg string) shell.Path { return g.c.Path(arg) }

func (g gitCall) newBranch() string { return g.Value("-b -B -c -C --create --force-create --orphan") }

func (j *judge) gitCall(c *shell.Command) gitCall {
	if c.Name != "git" || len(c.Args) == 0 {
		return gitCall{c: c}
	}
	g, known := j.calls[c]
	if known {
		return g
	}
	g = gitCall{Args: shell.ParseArgs(c.Args[1:], gitValued(c.Args[0])), c: c, sub: c.Args[0]}
	if here := c.Path("."); here.Host == nil && !here.Below && !here.Fresh && fspath.IsDir(here.Abs) {
		if repo := git.Find(here.Abs); repo != nil {
			g.co, g.dir = j.checkout(repo), here.Abs
		}
	}
	j.calls[c] = g
	return g
}

func (j *judge) checkGit(g gitCall) {
	switch {
	case g.Has("--help -h"):
	case g.sub == "push":
		j.checkPush(g)
	case g.co != nil && (g.co.Root == j.env.Root || !j.isScratch(g.co.Root)):
		j.checkLocalGit(g)
		j.checkHistory(g)
	}
}
