package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

// gitBuiltins cannot be aliases, so git need not be asked about them.
const gitBuiltins text.Words = "add am apply archive bisect blame branch bundle cat-file check-ignore checkout checkout-index cherry " +
	"cherry-pick clean clone commit config count-objects describe diff diff-files diff-index diff-tree fetch filter-branch " +
	"for-each-ref format-patch fsck gc grep hash-object help init lfs log ls-files ls-remote ls-tree merge merge-base mv notes " +
	"prune pull push range-diff read-tree rebase reflog remote repack reset restore rev-list rev-parse revert rm shortlog show " +
	"show-ref sparse-checkout stage stash status submodule switch symbolic-ref tag update-index update-ref version worktree"

// git rewrites c so that Args starts with the subcommand and Dir is where that
// runs. It reports true if c only runs something else.
func (r *reader) git(c *Command, st *state, io streams) (flow, bool) {
	args := ParseLeading(c.Args, "-C -c --git-dir --work-tree --namespace --config-env")
	if args.Has("--help -h --version") {
		args.Operands = []string{"help"}
	}
	for _, dir := range args.Values("-C") {
		st = st.in(st.resolve(dir))
	}
	if tree := cmp.Or(args.Value("--work-tree"), c.Getenv("GIT_WORK_TREE")); tree != "" && (Known(tree) || !st.sourced) {
		st = st.in(st.resolve(tree))
	} else if dir := cmp.Or(args.Value("--git-dir"), c.Getenv("GIT_DIR")); path.Base(dir) == ".git" {
		st = st.in(st.resolve(path.Dir(dir)))
	}
	c.Args, c.Dir, c.state = args.Operands, st.dir, st
	sub := args.Operand(0)
	if sub == "clean" && strings.EqualFold(setting(args, "clean.requireForce"), "false") {
		c.Args = slices.Insert(slices.Clone(c.Args), 1, "--force")
	}
	if sub == "submodule" {
		r.forEachSubmodule(ParseLeading(args.From(1), ""), st, io)
	}
	if sub == "" || !Known(sub) || gitBuiltins.Has(sub) {
		return flow{}, false
	}
	alias := setting(args, "alias."+sub)
	if alias == "" && r.GitAlias != nil && st.host == nil && Known(st.dir) {
		alias = r.GitAlias(st.dir, sub)
	}
	if alias == "" {
		return flow{}, false
	}
	script, isShell := strings.CutPrefix(withoutHoles(alias), "!")
	if !isShell {
		script = "git " + script
	} else if repo := git.Find(st.dir); repo != nil {
		st = st.in(repo.Root)
	}
	return r.process((*reader).bash, script+` "$@"`, st.child().set(positional, args.From(1)...), io), true
}

func (r *reader) forEachSubmodule(args Args, st *state, io streams) {
	repo := git.Find(st.dir)
	if args.Operand(0) != "foreach" || repo == nil || st.host != nil {
		return
	}
	for _, submodule := range repo.Submodules() {
		r.process((*reader).bash, strings.Join(ParseLeading(args.From(1), "").Operands, " "), st.in(submodule.Root).child(), io)
	}
}

// setting returns a value given with git's -c.
func setting(args Args, key string) string {
	for _, pair := range slices.Backward(args.Values("-c")) {
		if name, value, _ := strings.Cut(pair, "="); strings.EqualFold(name, key) {
			return value
		}
	}
	return ""
}

func gitOutput(c *Command) (string, bool) {
	if c.Host != nil || !Known(c.Dir) || len(c.Args) != 2 || c.Args[0] != "rev-parse" {
		return "", false
	}
	repo := git.Find(c.Dir)
	switch {
	case repo == nil:
	case c.Args[1] == "--show-toplevel":
		return repo.Root + "\n", true
	case c.Args[1] == "--git-dir" || c.Args[1] == "--absolute-git-dir":
		return repo.GitDir + "\n", true
	case c.Args[1] == "--git-common-dir":
		return repo.CommonDir + "\n", true
	}
	return "", false
}

// gitFiles stands for what git ls-files prints. Which files are tracked is left
// to whoever gets the paths, who has to ask git anyway.
func (r *reader) gitFiles(c *Command) (string, bool) {
	args := ParseArgs(c.Args[1:], "-x --exclude")
	if args.Has("-d --deleted -s --stage -u --unmerged --error-unmatch -x --exclude") || !Known(strings.Join(args.Operands, "")) {
		return "", false
	}
	search := &Search{Listing: &Listing{
		Tracked:   !args.Has("-o --others") || args.Has("-c --cached -m --modified"),
		Untracked: args.Has("-o --others") && !args.Has("-i --ignored"),
		Ignored:   args.Has("-o --others") && (args.Has("-i --ignored") || !args.Has("--exclude-standard")),
	}}
	var pathspecs []func(string) bool
	for _, pathspec := range args.Operands {
		pathspecs = append(pathspecs, Matcher(path.Clean(pathspec)), Matcher(strings.TrimPrefix(path.Clean(pathspec)+"/*", "./")))
	}
	search.yields = func(relative string, isDir bool) bool {
		return !isDir && !strings.Contains("/"+relative+"/", "/.git/") &&
			(pathspecs == nil || slices.ContainsFunc(pathspecs, func(match func(string) bool) bool { return match(relative) }))
	}
	return r.searchWord(".", c.state, search) + "\n", true
}
