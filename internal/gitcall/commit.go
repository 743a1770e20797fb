package gitcall

import (
	"maps"
	"slices"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/smallfile"
)

// Record is a change of text that a commit would record. A pure rename is none.
type Record struct {
	git.Diff
	FromTree bool // it is staged only as the script runs, from the file as it then is
}

// Records returns what a git commit would record, with whatever its script
// stages or unstages first, in the order of paths.
func (g Call) Records() []Record {
	co := g.Checkout
	past := co.Before(g.Command)
	pathspecs, _ := g.Pathspecs(g.Operands)
	staging := slices.Concat(past.Staging, g.ownSelection())
	records, includesIndex := map[string]Record{}, len(g.Operands) == 0 || g.Has("-i --include")
	if includesIndex {
		for _, diff := range co.Diffs("--cached") {
			records[diff.Path] = Record{Diff: diff}
		}
	}
	if len(staging) > 0 || len(past.Saved) > 0 {
		scope := git.Tracked
		if slices.ContainsFunc(staging, func(s Selection) bool { return s.Picks(git.Change{Index: '?'}) }) {
			scope = git.Everything
		}
		fromTree := sync.OnceValue(func() map[string]git.Diff { return git.ByPath(co.Diffs("HEAD")) })
		for _, change := range co.Changes(scope, co.Root) {
			last, picked := co.lastPick(staging, change)
			switch {
			case slices.ContainsFunc(past.Saved, func(list []Selection) bool { return co.Selects(list, change) }):
				delete(records, change.Path) // An earlier commit or stash has taken it.
			case !picked || !includesIndex && !co.Selects([]Selection{{Dir: g.Dir, Pathspecs: pathspecs, Picks: anyFile}}, change):
			case last.unstages:
				delete(records, change.Path)
			case !change.Tracked() || co.Head() == "":
				records[change.Path] = Record{git.Diff{Path: change.Path, Added: smallfile.Text(change.Path), IsNew: true}, true}
			case fromTree()[change.Path].Path == "":
				delete(records, change.Path)
			default:
				records[change.Path] = Record{fromTree()[change.Path], true}
			}
		}
	}
	list := make([]Record, 0, len(records))
	for _, path := range slices.Sorted(maps.Keys(records)) {
		list = append(list, records[path])
	}
	return list
}

// ownSelection is what a commit stages by itself.
func (g Call) ownSelection() []Selection {
	if pathspecs, _ := g.Pathspecs(g.Operands); g.Has("-a --all") || len(pathspecs) > 0 {
		return []Selection{{Dir: g.Dir, Pathspecs: pathspecs, Picks: git.Change.Tracked}}
	}
	return nil
}

// RecordedOutputs returns the files that a commit would record as its script
// has yet to write them, so that git can say nothing of them.
func (g Call) RecordedOutputs() []string {
	co, staging := g.Checkout, g.ownSelection()
	if len(g.Operands) == 0 || g.Has("-i --include") {
		staging = append(co.Before(g.Command).Staging, staging...)
	}
	return slices.DeleteFunc(g.Command.EarlierOutputs(), func(abs string) bool {
		if !fspath.Within(abs, co.Root) || len(staging) == 0 || g.Command.HasRemoved(abs) {
			return true
		}
		change := git.Change{Path: abs, Index: '?'}
		if co.Ask("ls-files", "--", co.Literal(abs)) != "" {
			change.Index = ' '
		} else if co.Ask("check-ignore", "--", abs) != "" {
			change.Index = '!'
		}
		for _, s := range slices.Backward(staging) {
			if s.Picks(change) && (len(s.Pathspecs) == 0 || s.coversByName(abs)) {
				return s.unstages
			}
		}
		return true
	})
}
