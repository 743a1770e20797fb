package shield

import (
	"io"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/policy"
)

// newSecret returns the surest secret in added that was not in removed too.
func newSecret(name, added, removed string) (found secrets.Match, ok bool) {
	for _, m := range secrets.Find(name, added) {
		if !strings.Contains(removed, added[m.Start:m.End]) && (!ok || m.Certain && !found.Certain) {
			found, ok = m, true
		}
	}
	return found, ok
}

func (j *judge) checkSecretWritten(e effect) {
	if e.text == "" || e.Host != nil || fspath.Within(e.Abs, "/dev") {
		return
	}
	found, ok := newSecret(e.Abs, e.text, e.removed)
	if !ok || j.isPlaceForSecrets(e.Path) || e.action == overwrites && strings.Contains(readText(e.Abs), e.text[found.Start:found.End]) {
		return
	}
	rule := secretWritten
	if !found.Certain {
		rule = possibleSecret
	}
	j.report(rule, "This would write a secret (%s, line %d of the new text) into %s, from where it may be committed. Read it from the environment instead, and keep the value in a file that %s confirms is ignored; in examples and tests use an obvious placeholder.",
		found.Kind, 1+strings.Count(e.text[:found.Start], "\n"), j.quote(e.Abs), suggestion("git", "check-ignore", ".env"))
}

// isPlaceForSecrets reports a file that is meant to hold them and cannot be committed.
func (j *judge) isPlaceForSecrets(p shell.Path) bool {
	name := path.Base(p.Abs)
	relative, _ := j.inHome(p.Abs)
	if zone := j.zoneOf(p); zone != inProject {
		_, isStore := j.credentialAt(p, false)
		return zone == scratch || isStore || mixedStores.Has(relative)
	}
	if !isEnvFile(name) && !isLocalData(name) && !isOneOf(name, ".dev.vars|*.pem|*.tfvars|secrets.*|local.settings.json|.npmrc") && !strings.Contains(name, ".local.") {
		return false
	}
	repo := git.Find(fspath.Dir(p.Abs))
	return repo == nil || j.ask(j.checkout(repo), "check-ignore", "--", p.Abs) != ""
}

// readText returns a regular file's content, or "" if it is binary or too large to have been written by an agent.
func readText(abs string) string {
	if info, err := os.Lstat(abs); err != nil || !info.Mode().IsRegular() || info.Size() > policy.MaxPayload {
		return ""
	}
	f, err := os.Open(abs)
	if err != nil {
		return "" // git cannot read it either.
	}
	defer f.Close() //nolint:errcheck // It was only read.
	var content strings.Builder
	if _, err := io.CopyN(&content, f, 8000); err == nil && !strings.Contains(content.String(), "\x00") {
		_, _ = io.Copy(&content, io.LimitReader(f, policy.MaxPayload))
	}
	if strings.Contains(content.String(), "\x00") {
		return ""
	}
	return content.String()
}

// checkCommit looks at what a commit would record, with what the script stages before it.
func (j *judge) checkCommit(g gitCall) {
	if g.Has("--dry-run") || fspath.Exists(g.co.GitDir+"/MERGE_HEAD") { // A merge records others' commits.
		return
	}
	picked := j.past(g.co).added
	pathspecs, _ := j.pathspecs(g, g.Operands)
	if g.Has("-a --all") || len(pathspecs) > 0 {
		picked = append(picked, selection{dir: g.dir, pathspecs: pathspecs, picks: isTracked})
	}
	recorded := map[string]git.Diff{}
	if len(g.Operands) == 0 || g.Has("-i --include") {
		for _, diff := range j.diff(g.co, "--cached") {
			recorded[diff.Path] = diff
		}
	}
	if len(picked) > 0 {
		j.addPicked(g, picked, recorded)
	}
	var removed strings.Builder // A secret that only moves is not new.
	for _, diff := range recorded {
		removed.WriteString(diff.Removed)
	}
	for _, abs := range slices.Sorted(maps.Keys(recorded)) {
		if found, ok := newSecret(abs, recorded[abs].Added, removed.String()); ok {
			rule := secretCommitted
			if !found.Certain {
				rule = possibleSecret
			}
			j.report(rule, "This commit would record a secret (%s) in %s, and history keeps it even after it is removed. Take it out of the file, or leave the file out with %s.",
				found.Kind, j.quote(abs), suggestion("git", "restore", "--staged", "--", j.name(abs)))
		}
	}
}

func (j *judge) diff(co *checkout, against string) []git.Diff {
	diffs, err := co.Diff(j.ctx, against)
	j.answered(err)
	return diffs
}

func (j *judge) addPicked(g gitCall, picked []selection, recorded map[string]git.Diff) {
	var againstHead []git.Diff
	for _, change := range j.status(g.co, git.Everything, g.co.Root) {
		switch {
		case !j.selects(g.co, picked, change) || len(g.Operands) > 0 && !j.selects(g.co, []selection{{dir: g.dir, pathspecs: g.Operands, picks: func(git.Change) bool { return true }}}, change):
		case !isTracked(change) || j.ask(g.co, "rev-parse", "--verify", "--quiet", "HEAD") == "":
			recorded[change.Path] = git.Diff{Path: change.Path, Added: readText(change.Path)}
		default:
			if againstHead == nil {
				againstHead = append([]git.Diff{}, j.diff(g.co, "HEAD")...)
			}
			delete(recorded, change.Path)
			if i := slices.IndexFunc(againstHead, func(diff git.Diff) bool { return diff.Path == change.Path }); i >= 0 {
				recorded[change.Path] = againstHead[i]
			}
		}
	}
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
