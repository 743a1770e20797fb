package checkoutguard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// scratchAge is how long an untouched scratch folder is kept.
const scratchAge = 14 * 24 * time.Hour

func (g *guard) offerScratch() {
	if dir, err := g.scratch(); !g.lapsed(err) {
		g.report(scratchFolder, "Put throwaway files (test scripts, logs, notes, downloads) in %s, not in the checkout. Stage files by name rather than with git add -A.", text.Quote(dir))
	}
}

func (g *guard) scratch() (string, error) { return Scratch(g.id) }

// Scratch makes a session's folder. It lies in the temp folder, where Copilot lets tools write without asking.
func Scratch(session string) (string, error) {
	parent, err := scratchParent()
	if err != nil {
		return "", err
	}
	dir := filepath.Join(parent, state.Key(session)[12:])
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
