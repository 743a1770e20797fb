package gitcall

import (
	"cmp"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/text"
)

func valuedOptions(sub string) text.Words {
	switch sub {
	case "checkout":
		return "-b -B --orphan --conflict --pathspec-from-file"
	case "switch":
		return "-c -C --create --force-create --orphan"
	case "restore":
		return "-s --source --pathspec-from-file"
	case "add", "stage":
		return "--pathspec-from-file"
	case "clean":
		return "-e --exclude"
	case "commit":
		return "-m --message -F --file -C -c --author --date --fixup --squash -t --trailer --reuse-message --cleanup"
	case "stash", "tag", "merge", "revert", "cherry-pick":
		return "-m --message"
	case "push":
		return "-o --push-option --repo --receive-pack --exec"
	}
	return ""
}

// Call is a git command and the checkout that it runs in.
type Call struct {
	shell.Args // after the subcommand
	Command    *shell.Command
	Sub        string    // "" if Command is not git
	Checkout   *Checkout // nil if it runs elsewhere, or where cannot be told
	Dir        string
}

// Call reads a command.
func (in *Inspector) Call(c *shell.Command) Call {
	if c.Name != "git" || len(c.Args) == 0 {
		return Call{Command: c}
	}
	g, known := in.calls[c]
	if known {
		return g
	}
	g = Call{Args: shell.ParseArgs(c.Args[1:], valuedOptions(c.Args[0])), Command: c, Sub: c.Args[0]}
	if here := c.Path("."); here.Host == nil && !here.Below && !here.Fresh && fspath.IsDir(here.Abs) {
		if repo := git.Find(here.Abs); repo != nil {
			g.Checkout, g.Dir = in.Checkout(repo), here.Abs
		}
	}
	in.calls[c] = g
	return g
}

// Path is [shell.Command.Path].
func (g Call) Path(arg string) shell.Path { return g.Command.Path(arg) }

// OnlyLooks reports a call for help or a rehearsal.
func (g Call) OnlyLooks() bool { return g.Has("--help -h --dry-run") }

// Unstages reports a command that takes its paths out of the index.
func (g Call) Unstages() bool {
	return g.Sub == "rm" || g.Sub == "reset" && !g.Has("--soft") || g.Sub == "restore" && g.Has("-S --staged")
}

// NewBranch is the branch that checkout or switch makes, or "".
func (g Call) NewBranch() string { return g.Value("-b -B -c -C --create --force-create --orphan") }

// Branch returns the branch that the command runs on, or "HEAD".
func (g Call) Branch() string {
	if g.Checkout == nil {
		return "HEAD"
	}
	current, err := g.Checkout.Branch(g.Checkout.in.ctx)
	g.Checkout.in.Answered(err)
	switched := g.Checkout.Before(g.Command).Branch
	if switched == "-" {
		switched = g.Checkout.Ask("rev-parse", "--verify", "--quiet", "--abbrev-ref", "@{-1}")
	}
	return cmp.Or(switched, current, "HEAD")
}

// Names reports whether a word names one file, rather than sweeping up whatever is there.
func (g Call) Names(word string) bool {
	p := g.Path(word)
	return shell.Known(word) && !p.Swept && (fspath.Exists(p.Abs) || !strings.ContainsAny(word, "*?[:") && !strings.HasSuffix(word, "/")) &&
		(!fspath.IsDir(p.Abs) || fspath.Real(p.Abs) != p.Abs || git.Open(p.Abs) != nil && p.Abs != g.Checkout.Root)
}

// Pathspecs drops the words that are unknown, or outside the checkout, where
// git would refuse. named is set if each of the rest names one file.
func (g Call) Pathspecs(words []string) (pathspecs []string, named bool) {
	named = len(words) > 0
	for _, word := range words {
		p := g.Path(word)
		switch {
		case p.Search != nil && p.Search.Covers(p.Abs+"/any-file", false) && fspath.Within(p.Abs, g.Checkout.Root):
			word, named = g.Checkout.Literal(p.Abs), false
		case g.Command.Origin(word, ListsChanges) != nil:
			word, named = ".", false
		case !shell.Known(word) || word == "" || word[0] != ':' && !fspath.Within(p.Abs, g.Checkout.Root):
			continue
		}
		named = named && g.Names(word)
		pathspecs = append(pathspecs, word)
	}
	return pathspecs, named
}

// ListsChanges reports a command that prints the names of all changed files.
func ListsChanges(c *shell.Command) bool {
	args := shell.ParseArgs(c.Args, "")
	if c.Name != "git" || len(args.Operands) > 1 && args.Operand(1) != "HEAD" || args.Has("--diff-filter") {
		return false
	}
	return args.Operand(0) == "diff" && args.Has("--name-only") || args.Operand(0) == "status"
}

// StashVerb returns what git stash is told to do, and the pathspecs of a push.
func (g Call) StashVerb() (verb string, pathspecs []string) {
	switch verb = g.Operand(0); {
	case g.Dashes == 0 || verb == "":
		return "push", g.Operands
	case verb == "push":
		return verb, g.From(1)
	case verb == "save":
		return "push", nil
	}
	return verb, nil
}
