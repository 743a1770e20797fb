// Package sessionlog reads the events.jsonl that Copilot CLI keeps for each
// session. The format is no stable interface and old logs hold damage, so the
// reader takes every whole event, counts what it cannot read, and goes on.
package sessionlog

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
)

// Log is one session's file, as it was when it was listed.
type Log struct {
	Session  string // the folder's name, since only the first event names it
	Size     int64
	Modified time.Time

	root string
}

// Path is worked out each time, since there may be very many logs.
func (l Log) Path() string {
	const separator = string(filepath.Separator)
	return l.root + separator + l.Session + separator + "events.jsonl"
}

// Stat looks at the log of one session, and reports whether there is one.
func Stat(home copilot.Home, session string) (Log, bool) { return stat(home.Sessions(), session) }

func stat(root, session string) (Log, bool) {
	info, err := os.Stat(Log{Session: session, root: root}.Path())
	if err != nil || !info.Mode().IsRegular() {
		return Log{}, false
	}
	return Log{session, info.Size(), info.ModTime(), root}, true
}

// List returns every log, in no order.
func List(home copilot.Home) ([]Log, error) {
	root := home.Sessions()
	dir, err := os.Open(root)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer func() { _ = dir.Close() }() // It is only read.
	sessions, err := dir.Readdirnames(-1)
	if err != nil {
		return nil, err
	}
	// When nothing is new, these calls are all that a reader pays for.
	logs := make([]Log, len(sessions))
	var workers sync.WaitGroup
	share := max(len(sessions)/runtime.GOMAXPROCS(0)+1, 256)
	for from := 0; from < len(sessions); from += share {
		workers.Go(func() {
			for i := from; i < min(from+share, len(sessions)); i++ {
				logs[i], _ = stat(root, sessions[i])
			}
		})
	}
	workers.Wait()
	return slices.DeleteFunc(logs, func(log Log) bool { return log.root == "" }), nil
}
