// Package journal keeps a log of bounded size in gustlock's own folder.
package journal

import (
	"encoding/json"
	"errors"
	"os"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
)

// MaxSize is where the log is set aside for a new one. One older file is kept.
const MaxSize = 512 << 10

// Entry is one line of the log.
type Entry struct {
	Time    time.Time `json:"time"`
	Verdict string    `json:"verdict"`
	Policy  string    `json:"policy,omitempty"`
	Rule    string    `json:"rule"`
	Dir     string    `json:"dir,omitempty"`
	Reason  string    `json:"reason"`
}

// Files lists the log's files, oldest first.
func Files(home copilot.Home) []string {
	return []string{home.Gustlock("log.1.jsonl"), home.Gustlock("log.jsonl")}
}

// Append adds an entry. It takes no lock: one appending write is atomic.
func Append(entry Entry) error {
	home, err := copilot.FindHome()
	if err != nil {
		return err
	}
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
