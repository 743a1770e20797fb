package checkoutguard

import (
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/policy"
)

// noteWrites runs before the call, since a shell call that runs beside it may
// end first, and after it, when the file is certain to be the tool's.
func (g *guard) noteWrites() {
	byRoot, done := map[string]map[string]origin{}, g.e.Kind == policy.PostToolUse
	for _, write := range g.e.Writes {
		target, isNew := fspath.Real(write.Target()), write.Op == policy.Create || write.MoveTo != ""
		repo := git.Find(fspath.Dir(target))
		if repo == nil || !g.env.Repo.Includes(repo) || !isNew && !done {
			continue
		}
		if byRoot[repo.Root] == nil {
			byRoot[repo.Root] = map[string]origin{}
		}
		name, _ := fspath.Rel(target, repo.Root)
		switch {
		case !isNew:
			byRoot[repo.Root][name] = edited
		case done:
			byRoot[repo.Root][name] = written
		case fspath.Exists(target): // A patch can "add" a file over the user's.
			byRoot[repo.Root][name] = older
		default:
			byRoot[repo.Root][name] = writing
		}
		if source, inside := fspath.Rel(fspath.Real(write.Path), repo.Root); inside && done && write.MoveTo != "" {
			byRoot[repo.Root][source] = edited
		}
	}
	for root, names := range byRoot {
		g.updateLedger(root, func(l *ledger) { g.enter(l, names) })
	}
}

func (g *guard) enter(l *ledger, names map[string]origin) {
	for name, how := range names {
		before := l.lookup(name)
		isMine := before.Session == g.id && (before.Origin == stray || before.Origin == written)
		switch {
		case how == older && isMine, how == edited && before.Origin == written:
			continue
		case how == edited && isMine: // To edit a stray of one's own is to adopt it; editing the user's file is not.
			how = written
		case how == written && before.Origin == older:
			how = edited
		}
		l.Paths[name] = entry{Origin: how, Session: g.id, Seen: time.Now().UnixNano()}
	}
}
