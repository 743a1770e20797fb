// Package journal keeps a log of bounded size in gustlock's own folder.
package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

// MaxSize is where the log is set aside for a new one. One older file is kept.
const MaxSize = 512 << 10

const maxField = 1000

// Entry is one line of the log.
type Entry struct {
	Time    time.Time `json:"time"`
	Verdict string    `json:"verdict"`
	Policy  string    `json:"policy,omitempty"`
	Rule    string    `json:"rule"`
	Dir     string    `json:"dir,omitempty"`
	Call    string    `json:"call,omitempty"`
	Reason  string    `json:"reason"`
}

// Files lists the log's files, oldest first.
func Files(home copilot.Home) []string {
	return []string{home.Gustlock("log.1.jsonl"), home.Gustlock("log.jsonl")}
}

// Append adds an entry, with its secrets masked. It takes no lock: one appending write is atomic.
func Append(entry Entry) error {
	home, err := copilot.FindHome()
	if err != nil {
		return err
	}
	for _, field := range []*string{&entry.Dir, &entry.Call, &entry.Reason} {
		// Cut short first, a secret might no longer be known for one.
		*field = text.Clip(secrets.Mask(*field), 4*maxField)
	}
	entry.Call = text.Clip(secrets.MaskCommand(entry.Call), maxField)
	line, err := json.Marshal(entry)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(home.Gustlock(), 0o700); err != nil {
		return err
	}
	files := Files(home)
	older, current := files[0], files[1]
	if info, err := os.Stat(current); err == nil && info.Size() >= MaxSize {
		_ = os.Rename(current, older) // Another process may have been quicker.
	}
	f, err := os.OpenFile(current, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(append(line, '\n'))
	return errors.Join(err, f.Close())
}

// Read returns the entries, oldest first. It skips a line that a full disk has cut short.
func Read(home copilot.Home) ([]Entry, error) {
	entries := []Entry{}
	for _, file := range Files(home) {
		content, err := os.ReadFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for line := range bytes.Lines(content) {
			var entry Entry
			if json.Unmarshal(line, &entry) == nil {
				entries = append(entries, entry)
			}
		}
	}
	return entries, nil
}

// LatestStops returns at most count stops in dir's project, its worktrees
// included, oldest first. It leaves out failures, which stopped nothing.
func LatestStops(dir string, count int) ([]Entry, error) {
	home, err := copilot.FindHome()
	if err != nil {
		return nil, err
	}
	entries, err := Read(home)
	project := projectOf(dir)
	var stops []Entry
	for _, entry := range slices.Backward(entries) {
		if len(stops) < count && entry.Verdict != "pass" && entry.Dir != "" && projectOf(entry.Dir) == project {
			stops = append(stops, entry)
		}
	}
	slices.Reverse(stops)
	return stops, err
}

func projectOf(dir string) string {
	dir = fspath.Real(dir)
	if repo := git.Find(dir); repo != nil {
		dir = repo.Root
	}
	return git.MainCheckout(dir)
}
