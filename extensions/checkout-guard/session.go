package checkoutguard

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// scratchAge is how long an untouched scratch folder is kept.
const scratchAge = 14 * 24 * time.Hour

// session is what is remembered of one session.
type session struct {
	Continues string `json:"continues,omitempty"` // the session before /clear, which holds the rest

	Marks     map[string]int64 `json:"marks,omitempty"`     // Snapshot.News as a call began, by agent and checkout
	Worktrees []string         `json:"worktrees,omitempty"` // that it made, by their git folder
	Asked     []question       `json:"asked,omitempty"`
	Approved  []string         `json:"approved,omitempty"` // repositories whose default branch the user has let it commit on
	Saves     []save           `json:"saves,omitempty"`

	Committing *committing `json:"committing,omitempty"`
	ScanFailed bool        `json:"scanFailed,omitempty"` // and the model has been told
	TooLarge   bool        `json:"tooLarge,omitempty"`   // a scan ran out of time, so there are no more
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
	if g.e.EndedByUser {
		g.updateLedger(g.env.Root, func(l *ledger) { l.Ended = &ended{host(), g.id} })
	}
}

func (g *guard) startSession() {
	if before := loadLedger(g.env.Root).Ended; before != nil && before.Host == host() && !g.e.Resumed && before.Session != g.id {
		g.remember(func(s *session) { s.Continues = before.Session })
		g.updateLedger(g.env.Root, func(l *ledger) { l.Ended = nil })
		g.loadSession()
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

func (g *guard) offerScratch() {
	if dir, err := g.scratch(); !g.lapsed(err) {
		g.report(scratchFolder, "Put throwaway files (test scripts, logs, notes, downloads) in %s, not in the checkout. Stage files by name rather than with git add -A.", text.Quote(dir))
	}
}

// scratch lies in the temp folder, where Copilot lets tools write without asking.
func (g *guard) scratch() (string, error) {
	parent, err := scratchParent()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, state.Key(g.id)[12:])
	return dir, errors.Join(os.MkdirAll(dir, 0o700), os.Chtimes(dir, time.Time{}, time.Now()))
}

func scratchParent() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("gustlock-scratch-%d", max(os.Getuid(), 0)))
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	// Anyone can make that name first. Only the owner can set a mode.
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s is not a plain folder", dir)
	}
	return dir, os.Chmod(dir, 0o700)
}
