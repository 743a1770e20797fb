package checkoutguard

import (
	"cmp"
	"maps"
	"strings"
	"sync"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/gitcall"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// maxUntrackedRead bounds the new files in which a moved one is looked for.
const maxUntrackedRead = 200

// goneSince returns the files that have lost their saved changes: those that
// are as they were without them, or missing, and those that have others instead.
func (g *guard) goneSince(co *gitcall.Checkout, saved save) (undone, overwritten []string) {
	changedSince, err := co.Differing(g.ctx, saved.Ref)
	stillChanged, baseErr := co.Differing(g.ctx, saved.Base)
	if !g.Answered(cmp.Or(err, baseErr)) {
		return nil, nil
	}
	then, now, staged := git.ByPath(co.Diffs(saved.Base+".."+saved.Ref)), git.ByPath(co.Diffs(saved.Base)), git.ByPath(co.Diffs("--cached"))
	elsewhere := sync.OnceValue(func() wordCounts { return wordsInNewPlaces(co, now) })
	for _, name := range co.Names(co.Root, "diff", "--name-only", "--no-renames", "--no-relative", "--ignore-submodules", "-z", saved.Base, saved.Ref, "--") {
		if !changedSince[name] {
			continue
		}
		abs := co.Root + "/" + name
		added, removed := countWords(then[abs].Added), countWords(then[abs].Removed)
		hasNewer := stillChanged[name] && fspath.Exists(abs)
		var kept bool
		switch gained, lost := added.beyond(removed), removed.beyond(added); {
		case len(gained) > 0 && (!fspath.Exists(abs) || then[abs].IsNew && !stillChanged[name]): // Moved, or only unstaged.
			kept = elsewhere().holdsMuchOf(gained)
		case len(gained) > 0:
			// Words that the file had anyway prove nothing, unless there are no others.
			fresh := countWords(now[abs].Added)
			common := countWords(smallfile.Text(abs)).beyond(fresh)
			if telling := gained.without(common); len(telling) > 0 {
				gained = telling
			}
			kept = fresh.holdsMuchOf(gained) || countWords(staged[abs].Added).holdsMuchOf(gained)
		case len(lost) > 0:
			kept = countWords(now[abs].Removed).beyond(countWords(now[abs].Added)).holdsMuchOf(lost)
		default:
			kept = hasNewer
		}
		if !kept && hasNewer {
			overwritten = append(overwritten, abs)
		} else if !kept {
			undone = append(undone, abs)
		}
	}
	return undone, overwritten
}

func wordsInNewPlaces(co *gitcall.Checkout, diffs map[string]git.Diff) wordCounts {
	var added strings.Builder
	for _, diff := range diffs {
		added.WriteString(diff.Added)
	}
	read := 0
	for _, change := range co.Changes(git.Everything, co.Root) {
		if change.Untracked() && read < maxUntrackedRead {
			added.WriteString(smallfile.Text(change.Path) + "\n")
			read++
		}
	}
	return countWords(added.String())
}

// wordCounts compares changes by their words, which outlast a reformat or a further edit.
type wordCounts map[string]int

func countWords(content string) wordCounts {
	counts := wordCounts{}
	for word := range text.Identifiers(content) {
		counts[word]++
	}
	return counts
}

// beyond returns the words of which w has more than other.
func (w wordCounts) beyond(other wordCounts) wordCounts {
	more := maps.Clone(w)
	maps.DeleteFunc(more, func(word string, count int) bool { return count <= other[word] })
	return more
}

func (w wordCounts) without(other wordCounts) wordCounts {
	rest := maps.Clone(w)
	maps.DeleteFunc(rest, func(word string, _ int) bool { return other[word] > 0 })
	return rest
}

func (w wordCounts) holdsMuchOf(other wordCounts) bool { return 2*len(other.without(w)) <= len(other) }
