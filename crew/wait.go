package crew

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"github.com/gustlock/gustlock/crew/task"
)

// Follow is [task.Store.Watch] that also starts the runner again whenever it dies with work left.
func (c *Crew) Follow(ctx context.Context, withLogs bool) iter.Seq2[task.Tasks, error] {
	return func(yield func(task.Tasks, error) bool) {
		alarm := task.NewAlarm()
		var watching atomic.Bool
		var starts []time.Time
		for all, err := range c.Store.Watch(ctx, alarm, withLogs) {
			if err == nil && !watching.Load() && (all.NeedRunner() || c.Store.HasRunner()) {
				if starts = append(starts, time.Now()); len(starts) > 5 && time.Since(starts[len(starts)-6]) < 5*time.Second {
					err = fmt.Errorf("the runner keeps ending; see %s", c.Store.RunnerLog())
				} else if all.NeedRunner() {
					err = c.ensureRunner()
				}
				watching.Store(true)
				go func() {
					c.Store.AwaitNoRunner()
					watching.Store(false)
					alarm.Ring()
				}()
			}
			if !yield(all, err) || err != nil {
				return
			}
		}
	}
}

// News is a task that has ended or needs somebody.
type News struct {
	task.Facts
	Report        string `json:"report,omitempty"` // of one that is done
	NeedsSomebody bool   `json:"-"`                // it, or one that it waits for, has a question or is proposed
}

func (c *Crew) news(all task.Tasks, id string) (n News, err error) {
	n.Facts = all.Facts(id)
	state := n.State
	if state == task.Blocked {
		_, state = all.Blocker(id)
	}
	if n.NeedsSomebody = state == task.Asking || state == task.Proposed; state == task.Done {
		n.Report, err = c.Store.Read(id, task.Report)
	}
	return n, err
}

// Wait returns the tasks that have ended or need somebody, as soon as there is one. With untilAll, one that is done is not enough.
//
// Without ids it covers all that are under way, and those that no wait has told of. Once none is under way it adds those
// that still need somebody, and with untilAll those that went wrong.
func (c *Crew) Wait(ctx context.Context, given []string, untilAll bool) ([]News, error) {
	ids, err := c.findAll(given)
	if err != nil {
		return nil, err
	}
	covered := map[string]bool{}
	for all, err := range c.Follow(ctx, false) {
		if err != nil {
			return nil, err
		}
		if len(given) == 0 {
			ids = slices.DeleteFunc(all.IDs(), func(id string) bool {
				covered[id] = covered[id] || hasNews(all, id)
				return !covered[id]
			})
		}
		var ready []string
		needed := false
		for _, id := range ids {
			if all[id] == nil {
				return nil, fmt.Errorf("the run state of %s is gone", id)
			}
			if state := all.Facts(id).State; !state.IsBusy() {
				ready, needed = append(ready, id), needed || state != task.Done
			}
		}
		if len(ready) == len(ids) || needed || len(ready) > 0 && !untilAll {
			if len(given) == 0 && len(ready) == len(ids) {
				ready = append(ready, slices.DeleteFunc(all.IDs(), func(id string) bool { return covered[id] || !isOpen(all[id], untilAll) })...)
			}
			return c.report(all, ready)
		}
	}
	return nil, nil
}

// hasNews leaves out a blocked task, since the news is that of the task which blocks it.
func hasNews(all task.Tasks, id string) bool {
	t := all[id]
	if t.State == task.Queued {
		return all.Facts(id).State.IsBusy()
	}
	return t.State == task.Running || !t.Progress.Reported && !t.Finished
}

func isOpen(t *task.Task, failuresToo bool) bool {
	return t.State == task.Asking || t.State == task.Proposed ||
		failuresToo && !t.Finished && (t.State == task.Failed || t.State == task.Stuck || t.State == task.Queued)
}

// report adds the tasks that block the others, since those are the ones to see to.
func (c *Crew) report(all task.Tasks, ids []string) (news []News, err error) {
	for i := 0; i < len(ids); i++ {
		id, seen := ids[i], all[ids[i]]
		n, readErr := c.news(all, id)
		news, err = append(news, n), errors.Join(err, readErr)
		if blocker, _ := all.Blocker(id); n.State == task.Blocked && all[blocker] != nil && !slices.Contains(ids, blocker) {
			ids = append(ids, blocker)
		}
		if !seen.Progress.Reported && !seen.State.IsBusy() {
			_, writeErr := c.Store.Update(id, func(t *task.Task) error {
				t.Progress.Reported = t.Progress.Reported || t.State == seen.State && t.Rounds == seen.Rounds && reflect.DeepEqual(t.Question, seen.Question)
				return nil
			})
			err = errors.Join(err, writeErr)
		}
	}
	return news, err
}
