package checkoutguard

import (
	"cmp"
	"os"
	"strconv"
	"time"

	"github.com/gustlock/gustlock/internal/state"
)

// session is what is remembered of one session.
type session struct {
	Continues string `json:"continues,omitempty"` // the session before /clear, which holds the rest

	Marks     map[string]int64   `json:"marks,omitempty"`     // Snapshot.News as a call began, by agent and checkout
	Running   map[string]watches `json:"running,omitempty"`   // commands that have outlasted their call, by shell
	Worktrees []string           `json:"worktrees,omitempty"` // that it made, by their git folder
	Asked     []question         `json:"asked,omitempty"`
	Approved  []string           `json:"approved,omitempty"` // repositories whose default branch the user has let it commit on
	Saves     []save             `json:"saves,omitempty"`

	Committing *committing `json:"committing,omitempty"`
	ScanFailed string      `json:"scanFailed,omitempty"` // in this checkout, and the model has been told
	TooLarge   bool        `json:"tooLarge,omitempty"`   // a scan ran out of time, so there are no more until a new start
}

func sessionValue(id string) state.Value[session] {
	return state.Value[session]{Folder: state.OfSession(id), Name: "checkout-guard.json"}
}

func (g *guard) loadSession() {
	g.id, g.session = g.e.Session, sessionValue(g.e.Session).Load()
	if g.session.Continues != "" {
		g.id = g.session.Continues
		g.session = sessionValue(g.id).Load()
	}
}

func (g *guard) remember(change func(*session)) {
	g.lapsed(sessionValue(g.id).Update(g.ctx, func(s *session) {
		change(s)
		g.session = *s
	}))
}

// host names the Copilot process. After /clear the same one starts a new session.
func host() string {
	return cmp.Or(os.Getenv("COPILOT_EXTENSION_PARENT_PID"), strconv.Itoa(os.Getppid()))
}

func (g *guard) endSession() {
	if !g.e.EndedByUser {
		return
	}
	g.updateLedger(g.env.Root, func(l *ledger) {
		recent := map[string]ended{host(): {g.id, time.Now()}}
		for other, e := range l.Ended {
			if other != host() && time.Since(e.At) < 24*time.Hour {
				recent[other] = e
			}
		}
		l.Ended = recent
	})
}

func (g *guard) startSession() {
	if before, ok := loadLedger(g.env.Root).Ended[host()]; ok && !g.e.Resumed && before.Session != g.id {
		g.remember(func(s *session) { s.Continues = before.Session })
		g.updateLedger(g.env.Root, func(l *ledger) { delete(l.Ended, host()) })
		g.loadSession()
	}
	if g.session.TooLarge || g.session.Running != nil {
		g.remember(func(s *session) { s.TooLarge, s.Running = false, nil })
	}
	g.offerScratch()
	g.markCheckouts()
	if state.Prune() {
		if parent, err := scratchParent(); err == nil {
			state.RemoveOld(parent, scratchAge)
		}
	}
	g.pruneSaves(false)
}
