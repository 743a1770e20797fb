package shield

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/shell"
)

// checkCommit looks at what a commit would record, with what the script stages before it.
func (j *judge) checkCommit(g gitcall.Call) {
	if g.Has("--dry-run") {
		return
	}
	records := slices.DeleteFunc(g.Records(), func(r gitcall.Record) bool { return r.FromTree && !r.IsDeleted && j.isReplacedEarlier(g, r) })
	var old strings.Builder // A secret that only moves, or that a merge brings, is not new.
	for _, record := range records {
		old.WriteString(record.Removed)
	}
	if fspath.Exists(g.Checkout.GitDir + "/MERGE_HEAD") {
		for _, diff := range g.Checkout.Diffs("HEAD..MERGE_HEAD") {
			old.WriteString(diff.Added)
		}
	}
	for _, record := range records {
		abs := record.Path
		if found, ok := newSecret(abs, record.Added, old.String()); ok {
			relative, _ := fspath.Rel(abs, g.Checkout.Root)
			j.report(ruleFor(found, secretCommitted), "This commit would record a secret (%s) in %s, and history keeps it even after it is removed. Take it out of the file, or leave the file out with %s.",
				found.Kind, j.quote(abs), shell.Suggest("git", "reset", "-q", "--", ":/"+relative))
		}
	}
}

// isReplacedEarlier reports a file that the script removes, rewrites or has git
// ignore before it commits. What it writes is judged as it is written.
func (j *judge) isReplacedEarlier(g gitcall.Call, change gitcall.Record) bool {
	relative, _ := fspath.Rel(change.Path, g.Checkout.Root)
	if change.IsNew && slices.ContainsFunc(strings.Fields(g.Command.Written(g.Checkout.Root+"/.gitignore")), func(line string) bool {
		return isOneOf(relative, strings.Trim(line, "/")) || isOneOf(path.Base(relative), line)
	}) {
		return true
	}
	return g.Command.Follows(func(earlier *shell.Command) bool {
		return slices.ContainsFunc(j.effects(earlier), func(e effect) bool {
			return (e.action != modifies || strings.HasSuffix(earlier.Name, "sed")) && e.action != movesAway && e.takes(change.Path, false)
		})
	})
}

// checkForcedAdd catches an ignored credential file being staged against the ignore list.
func (j *judge) checkForcedAdd(g gitcall.Call) {
	if !g.Has("-f --force") || g.Has("-n --dry-run") {
		return
	}
	files := g.Operands
	if g.Has("-A --all") || slices.Contains(files, ".") {
		files = append([]string{".env"}, files...)
	}
	for _, found := range j.credentialsAmong(g.Command, files, false) {
		if fspath.Exists(found.name) {
			j.report(possibleSecret, "This would stage %s, which holds secrets and is ignored for that reason. Commit a template without the values; %s shows what is staged.",
				j.quote(found.name), shell.Suggest("git", "status"))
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
