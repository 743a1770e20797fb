package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/fsnotify/fsnotify"
)

// Alarm wakes one waiter. Rings that come before it looks are one.
type Alarm chan struct{}

// NewAlarm returns one that has not rung.
func NewAlarm() Alarm { return make(Alarm, 1) }

// Ring never blocks.
func (a Alarm) Ring() {
	select {
	case a <- struct{}{}:
	default:
	}
}

// Watch yields all tasks at once, and again after each change or ring, with withLogs each line of a log too.
// It sleeps in between, and ends with an error, such as that of ctx.
func (s Store) Watch(ctx context.Context, alarm Alarm, withLogs bool) iter.Seq2[Tasks, error] {
	return func(yield func(Tasks, error) bool) {
		watcher, err := fsnotify.NewWatcher()
		if err == nil {
			defer func() { _ = watcher.Close() }() // Nothing is lost with it.
			if err = errors.Join(s.make(), watcher.Add(s.Path("tasks"))); withLogs {
				err = errors.Join(err, watcher.Add(s.Path("texts")))
			}
		}
		if err != nil {
			yield(nil, fmt.Errorf("cannot watch %s: %w", s, err))
			return
		}
		all, err := s.All()
		for yield(all, err) && err == nil {
			all, err = s.awaitChange(ctx, watcher, alarm, all)
		}
	}
}

func (s Store) awaitChange(ctx context.Context, watcher *fsnotify.Watcher, alarm Alarm, all Tasks) (Tasks, error) {
	for {
		select {
		case <-ctx.Done():
			return all, context.Cause(ctx)
		case <-alarm:
			return all, nil
		case err := <-watcher.Errors:
			if !errors.Is(err, fsnotify.ErrEventOverflow) {
				return nil, err
			}
			return s.All()
		case event := <-watcher.Events:
			name := filepath.Base(event.Name)
			if id, ok := strings.CutSuffix(name, ".json"); ok {
				s.reload(all, id, new(bytes.Buffer))
			} else if !strings.HasSuffix(name, ".jsonl") {
				continue
			}
			return all, nil
		}
	}
}
