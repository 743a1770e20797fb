package task

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"github.com/gustlock/gustlock/crew/board"
	"github.com/gustlock/gustlock/internal/atomicfile"
)

// format is the version of a task's file.
const format = 1

// Store is the folder of a repository's run state.
type Store string

// Path names something in the store.
func (s Store) Path(names ...string) string {
	return filepath.Join(append([]string{string(s)}, names...)...)
}

func (s Store) file(id string) string { return s.Path("tasks", id+".json") }

func (s Store) make() error {
	return errors.Join(os.MkdirAll(s.Path("tasks"), 0o700), os.MkdirAll(s.Path("texts"), 0o700))
}

// Locked runs work while nobody else changes a task or a card. The system frees the lock if the process dies.
func (s Store) Locked(work func() error) error { return s.locked("tasks.lock", work) }

func (s Store) locked(name string, work func() error) error {
	if err := s.make(); err != nil {
		return err
	}
	lock := flock.New(s.Path(name))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// IDs lists the tasks without reading them.
func (s Store) IDs() (ids []string, err error) {
	entries, err := os.ReadDir(s.Path("tasks"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// Load reads one task. It needs no lock.
func (s Store) Load(id string) (*Task, error) {
	return s.load(id, new(bytes.Buffer))
}

func (s Store) load(id string, content *bytes.Buffer) (*Task, error) {
	file, err := os.OpenFile(s.file(id), os.O_RDONLY|syscall.O_NONBLOCK, 0) // The flag spares four system calls, which counts in a long list.
	if err != nil {
		return nil, err
	}
	content.Reset()
	_, err = content.ReadFrom(file)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	t := new(Task)
	if err = json.Unmarshal(content.Bytes(), t); t.Format > format {
		return nil, fmt.Errorf("%s was written by a newer crew", s.file(id))
	}
	if err == nil && t.ID != id {
		err = errors.New("it is not this task's")
	}
	if err != nil {
		return nil, fmt.Errorf("%s is damaged: %w", s.file(id), err)
	}
	return t, nil
}

// All reads every task. One that cannot be read shows as failed, and holds up no other.
func (s Store) All() (Tasks, error) {
	ids, err := s.IDs()
	all, buffer := make(Tasks, len(ids)), new(bytes.Buffer)
	for _, id := range ids {
		s.reload(all, id, buffer)
	}
	return all, err
}

// WithAwaited reads one task, and those that it waits for at any remove.
func (s Store) WithAwaited(id string) Tasks {
	all, buffer := Tasks{}, new(bytes.Buffer)
	for ids := []string{id}; len(ids) > 0; ids = ids[1:] {
		if all[ids[0]] == nil {
			if s.reload(all, ids[0], buffer); all[ids[0]] != nil {
				ids = append(ids, all.Awaited(all[ids[0]])...)
			}
		}
	}
	return all
}

func (s Store) reload(all Tasks, id string, buffer *bytes.Buffer) {
	switch t, err := s.load(id, buffer); {
	case errors.Is(err, fs.ErrNotExist):
		delete(all, id)
	case err != nil:
		all[id] = &Task{Facts: Facts{ID: id, State: Failed, Reason: err.Error()}, Progress: Progress{Reported: true}}
	default:
		all[id] = t
	}
}

// Save writes a task, for a caller within [Store.Locked].
func (s Store) Save(t *Task) error {
	t.Format, t.Updated = format, time.Now().UTC()
	content, err := json.Marshal(t)
	if err != nil {
		return err
	}
	return atomicfile.Write(s.file(t.ID), content, 0o600)
}

// Update changes a task, and the status on its card. If change fails, nothing is written.
func (s Store) Update(id string, change func(*Task) error) (t *Task, err error) {
	err = s.Locked(func() error {
		if t, err = s.Load(id); err != nil {
			return err
		}
		before := cardStatus(t.State)
		if err := change(t); err != nil {
			return err
		}
		if status := cardStatus(t.State); status != before || t.Finished { // First, so that whoever waits for the task finds its card up to date.
			if err := board.Mark(t.Card, status); err != nil && !errors.Is(err, fs.ErrNotExist) {
				s.Log(id, Event, "Its card was not updated: "+err.Error())
			}
		}
		return s.Save(t)
	})
	return t, err
}

func cardStatus(state State) string {
	switch {
	case state == Proposed:
		return board.Pending
	case state.IsLive():
		return board.InProgress
	case state == Done:
		return board.Done
	}
	return board.Blocked
}

// Text is a long text of a task, kept apart so that a list need not read it.
type Text string

// The texts.
const (
	Prompt Text = "prompt"
	Report Text = "report" // the replies with which the worker has ended its turns
)

// Read returns "" if there is no such text.
func (s Store) Read(id string, which Text) (string, error) {
	content, err := os.ReadFile(s.Path("texts", id+"."+string(which)+".md"))
	if errors.Is(err, fs.ErrNotExist) && which != Prompt {
		return "", nil
	}
	return string(content), err
}

// Write replaces a text.
func (s Store) Write(id string, which Text, content string) error {
	return atomicfile.Write(s.Path("texts", id+"."+string(which)+".md"), []byte(content), 0o600)
}
