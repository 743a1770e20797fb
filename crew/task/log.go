package task

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

// Source is who speaks in a line of the log.
type Source string

// The sources.
const (
	Event  Source = "crew"
	Worker Source = "worker"
	Tool   Source = "tool"
	Check  Source = "check"
	Mail   Source = "mail"
)

// Entry is a line of a task's log.
type Entry struct {
	Time   time.Time `json:"time"`
	Source Source    `json:"source"`
	Text   string    `json:"text"`
}

const maxEntry = 10_000

func (s Store) logFile(id string) string { return s.Path("texts", id+".log.jsonl") }

// Log adds a line, with its secrets masked. It takes no lock, since one appending write is atomic, and no work stops for want of it.
func (s Store) Log(id string, source Source, said string) {
	if said = secrets.Mask(said); source == Tool {
		said = secrets.MaskCommand(said)
	}
	line, _ := json.Marshal(Entry{time.Now().UTC(), source, text.Clip(said, maxEntry)})
	if file, err := os.OpenFile(s.logFile(id), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(append(line, '\n'))
		_ = file.Close()
	}
}

// ReadLog returns the whole lines from an offset on, and the offset after them.
func (s Store) ReadLog(id string, from int64) (entries []Entry, next int64, err error) {
	file, err := os.Open(s.logFile(id))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, from, nil
	} else if err != nil {
		return nil, from, err
	}
	defer func() { _ = file.Close() }() // It is only read.
	reader := bufio.NewReader(io.NewSectionReader(file, from, 1<<62))
	for {
		line, err := reader.ReadBytes('\n')
		if errors.Is(err, io.EOF) {
			return entries, from, nil
		} else if err != nil {
			return entries, from, err
		}
		var entry Entry
		if from += int64(len(line)); json.Unmarshal(line, &entry) == nil { // A crash may have cut a line short.
			entries = append(entries, entry)
		}
	}
}
