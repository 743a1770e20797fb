package shield

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/shell"
)

// checkCommit looks at what a commit would record, with what the script stages before it.
func (j *judge) checkCommit(g gitCall) {
	if g.Has("--dry-run") {
		return
	}
	recorded := j.recordedBy(g)
	var old strings.Builder // A secret that only moves, or that a merge brings, is not new.
	for _, diff := range recorded {
		old.WriteString(diff.Removed)
	}
	if fspath.Exists(g.co.GitDir + "/MERGE_HEAD") {
		for _, diff := range j.diff(g.co, "HEAD..MERGE_HEAD") {
			old.WriteString(diff.Added)
		}
	}
	for _, abs := range slices.Sorted(maps.Keys(recorded)) {
		if found, ok := newSecret(abs, recorded[abs].Added, old.String()); ok {
			rule := secretCommitted
			if !found.Certain {
				rule = possibleSecret
			}
			relative, _ := fspath.Rel(abs, g.co.Root)
			j.report(rule, "This commit would record a secret (%s) in %s, and history keeps it even after it is removed. Take it out of the file, or leave the file out with %s.",
				found.Kind, j.quote(abs), suggestion("git", "reset", "-q", "--", ":/"+relative))
		}
	}
}

func (j *judge) diff(co *checkout, against string) []git.Diff {
	if _, asked := co.diffs[against]; !asked {
		var err error
		co.diffs[against], err = co.Diff(j.ctx, against)
		j.answered(err)
	}
	return co.diffs[against]
}

func (j *judge) recordedBy(g gitCall) map[string]git.Diff {
	staging := j.past(g.co).staging
	pathspecs, _ := j.pathspecs(g, g.Operands)
	named := []selection{{dir: g.dir, pathspecs: pathspecs, picks: anyFile}}
	if g.Has("-a --all") || len(pathspecs) > 0 {
		staging = append(staging, selection{dir: g.dir, pathspecs: pathspecs, picks: isTracked})
	}
	recorded := map[string]git.Diff{}
	if len(g.Operands) == 0 || g.Has("-i --include") {
		for _, diff := range j.diff(g.co, "--cached") {
			recorded[diff.Path] = diff
		}
	}
	if len(staging) == 0 {
		return recorded
	}
	scope := git.Tracked
	if slices.ContainsFunc(staging, func(s selection) bool { return s.picks(git.Change{Index: '?'}) }) {
		scope = git.Everything
	}
	for _, change := range j.status(g.co, scope, g.co.Root) {
		last, picked := j.lastPick(g.co, staging, change)
		if !picked || !j.selects(g.co, named, change) {
			continue
		}
		if delete(recorded, change.Path); !last.unstages {
			j.addFromTree(g, change, recorded)
		}
	}
	return recorded
}

func (j *judge) addFromTree(g gitCall, change git.Change, recorded map[string]git.Diff) {
	switch {
	case j.isReplacedEarlier(g, change):
	case !isTracked(change) || j.ask(g.co, "rev-parse", "--verify", "--quiet", "HEAD") == "":
		recorded[change.Path] = git.Diff{Path: change.Path, Added: readText(change.Path)}
	default:
		diffs := j.diff(g.co, "HEAD")
		if i := slices.IndexFunc(diffs, func(diff git.Diff) bool { return diff.Path == change.Path }); i >= 0 {
			recorded[change.Path] = diffs[i]
		}
	}
}

// isReplacedEarlier reports a file that the script removes, rewrites or has git
// ignore before it commits. What it writes is judged as it is written.
func (j *judge) isReplacedEarlier(g gitCall, change git.Change) bool {
	relative, _ := fspath.Rel(change.Path, g.co.Root)
	if change.Untracked() && slices.ContainsFunc(strings.Fields(g.c.Written(g.co.Root+"/.gitignore")), func(line string) bool {
		return isOneOf(relative, strings.Trim(line, "/")) || isOneOf(path.Base(relative), line)
	}) {
		return true
	}
	return g.c.Follows(func(earlier *shell.Command) bool {
		return slices.ContainsFunc(j.effects(earlier), func(e effect) bool {
			return (e.action != modifies || strings.HasSuffix(earlier.Name, "sed")) && e.action != movesAway && e.takes(change.Path, false)
		})
	})
}

// checkForcedAdd catches an ignored credential file being staged against the ignore list.
func (j *judge) checkForcedAdd(g gitCall) {
	if !g.Has("-f --force") || g.Has("-n --dry-run") {
		return
	}
	files := g.Operands
	if g.Has("-A --all") || slices.Contains(files, ".") {
		files = append([]string{".env"}, files...)
	}
	for _, found := range j.credentialsAmong(g.c, files, false) {
		if fspath.Exists(found.name) {
			j.report(possibleSecret, "This would stage %s, which holds secrets and is ignored for that reason. Commit a template without the values; %s shows what is staged.",
				j.quote(found.name), suggestion("git", "status"))
		}
	}
}

// checkApplied searches a patch that the script itself holds.
func (j *judge) checkApplied(c *shell.Command) {
	if c.Name != "patch" && (c.Name != "git" || !fits("apply|am", c.Args)) {
		return
	}
	for _, diff := range git.ParseDiff(c.Dir, c.Stdin) {
		j.checkSecretWritten(effect{Path: c.Path(diff.Path), action: modifies, text: diff.Added, removed: diff.Removed})
	}
}
