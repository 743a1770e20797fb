// Package state keeps what policies must remember between events, on disk: by
// checkout where it is about a checkout, and otherwise by session.
package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/copilot"
)

// MaxAge is how long state is kept after it was last written.
const MaxAge = 30 * 24 * time.Hour

// Root is the folder of all state. Its last name is the format's version.
func Root(home copilot.Home) string { return home.Gustlock("state", "v1") }

// Folder is the state of one checkout or session. Without a home folder it is
// "", reads as empty and cannot be written.
type Folder string

// OfCheckout is the state of the checkout at root.
func OfCheckout(root string) Folder { return folder("checkout", root) }

// OfSession is the state of a session.
func OfSession(id string) Folder { return folder("session", id) }

func folder(kind, name string) Folder {
	home, err := copilot.FindHome()
	if err != nil {
		return ""
	}
	return Folder(filepath.Join(Root(home), kind+"-"+Key(name)))
}

// Key makes any text a file name.
func Key(text string) string {
	hash := fnv.New128a()
	_, _ = hash.Write([]byte(text)) // A hash cannot fail.
	return fmt.Sprintf("%x", hash.Sum(nil)[4:])
}

// Read returns a file's content, or nil if there is none.
func (f Folder) Read(name string) []byte {
	if f == "" {
		return nil
	}
	content, _ := os.ReadFile(filepath.Join(string(f), name)) // Lost state only makes a guard more careful.
	return content
}

// Write replaces a file.
func (f Folder) Write(name string, content []byte) error {
	if err := f.make(); err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(filepath.Join(string(f), name), content)
}

func (f Folder) make() error {
	if f == "" {
		return copilot.ErrNoHome
	}
	return os.MkdirAll(string(f), 0o700)
}

// Claim reports whether this process is the first ever to ask for the key.
func (f Folder) Claim(key string) bool {
	if f.make() != nil {
		return true
	}
	file, err := os.OpenFile(filepath.Join(string(f), "claim-"+Key(key)), os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		_ = file.Close() // It is empty.
	}
	return !errors.Is(err, fs.ErrExist)
}

// recentEvents is far more than lie between an event and its copy, with many calls in parallel.
const recentEvents = 256

// ClaimEvent is [Folder.Claim] for keys without end, of which it keeps only the
// latest. With two routes installed, each event arrives twice.
func (f Folder) ClaimEvent(key string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	key, first := Key(key), true
	events := Value[string]{f, "events.json"}
	err := events.Update(ctx, func(seen *string) {
		if first = !strings.Contains(*seen, key); first {
			*seen = (*seen)[max(0, len(*seen)-recentEvents*(len(key)+1)):] + key + " "
		}
	})
	if err != nil { // Twice is better than never.
		return !strings.Contains(events.Load(), key)
	}
	return first
}

// Value is one JSON file of a [Folder].
type Value[T any] struct {
	Folder Folder
	Name   string
}

// Load returns the zero value if nothing is stored. It needs no lock.
func (v Value[T]) Load() T {
	value, _ := v.load()
	return value
}

func (v Value[T]) load() (value T, stored []byte) {
	if stored = v.Folder.Read(v.Name); stored != nil && json.Unmarshal(stored, &value) != nil {
		return *new(T), nil
	}
	return value, stored
}

// Save replaces a value that does not depend on the stored one.
func (v Value[T]) Save(value T) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return v.Folder.Write(v.Name, content)
}

// Update changes the value under a lock, which the system frees if the process
// dies. change must be quick, and start no process.
func (v Value[T]) Update(ctx context.Context, change func(*T)) error {
	if err := v.Folder.make(); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(v.Folder), v.Name+".lock"))
	if _, err := lock.TryLockContext(ctx, time.Millisecond); err != nil {
		return err
	}
	defer lock.Close()
	value, stored := v.load()
	change(&value)
	content, err := json.Marshal(value)
	if err != nil || bytes.Equal(content, stored) {
		return err
	}
	return v.Folder.Write(v.Name, content)
}

// Prune removes old state, and reports whether it was due: it looks once a day,
// so that the cost of a session does not grow with history.
func Prune() (due bool) {
	home, err := copilot.FindHome()
	if err != nil {
		return false
	}
	const marker = "pruned"
	if info, err := os.Stat(filepath.Join(Root(home), marker)); err == nil && time.Since(info.ModTime()).Abs() < 24*time.Hour {
		return false
	}
	if Folder(Root(home)).Write(marker, nil) == nil {
		RemoveOld(Root(home), MaxAge)
	}
	return true
}

// RemoveOld removes the entries of dir in which nothing has changed for maxAge.
func RemoveOld(dir string, maxAge time.Duration) {
	entries, _ := os.ReadDir(dir) // What cannot be removed now is tried again next time.
	for _, entry := range entries {
		path, fresh := filepath.Join(dir, entry.Name()), false
		_ = filepath.WalkDir(path, func(_ string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) < maxAge {
				fresh = true
				return fs.SkipAll
			}
			return nil
		})
		if !fresh {
			_ = os.RemoveAll(path)
		}
	}
}
