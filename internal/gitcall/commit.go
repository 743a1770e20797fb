package gitcall

import (
	"maps"
	"slices"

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
	staging := past.Staging
	pathspecs, _ := g.Pathspecs(g.Operands)
	if g.Has("-a --all") || len(pathspecs) > 0 {
		staging = append(staging, Selection{Dir: g.Dir, Pathspecs: pathspecs, Picks: git.Change.Tracked})
	}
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
		for _, change := range co.Changes(scope, co.Root) {
			last, picked := co.lastPick(staging, change)
			switch {
			case slices.ContainsFunc(past.Saved, func(list []Selection) bool { return co.Selects(list, change) }):
				delete(records, change.Path) // An earlier commit or stash has taken it.
			case !picked || !includesIndex && !co.Selects([]Selection{{Dir: g.Dir, Pathspecs: pathspecs, Picks: anyFile}}, change):
			case last.unstages:
				delete(records, change.Path)
			default:
				co.recordFromTree(change, records)
			}
		}
	}
	list := make([]Record, 0, len(records))
	for _, path := range slices.Sorted(maps.Keys(records)) {
		list = append(list, records[path])
	}
	return list
}

func (co *Checkout) recordFromTree(change git.Change, records map[string]Record) {
	delete(records, change.Path)
	if !change.Tracked() || co.Head() == "" {
		records[change.Path] = Record{git.Diff{Path: change.Path, Added: smallfile.Text(change.Path), IsNew: true}, true}
		return
	}
	diffs := co.Diffs("HEAD")
	if i := slices.IndexFunc(diffs, func(diff git.Diff) bool { return diff.Path == change.Path }); i >= 0 {
		records[change.Path] = Record{diffs[i], true}
	}
}
