// Package task keeps the run state of a repository's tasks, under git's common folder.
// Nothing there comes with a clone or a pull, so all of it was handed over on this machine.
package task

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/gustlock/gustlock/crew/board"
)

// State is where a task stands.
type State string

// The states. Blocked is never stored: it is Queued behind a task that will not end by itself.
const (
	Proposed  State = "proposed"
	Queued    State = "queued"
	Blocked   State = "blocked"
	Running   State = "running"
	Asking    State = "asking"
	Done      State = "done"
	Failed    State = "failed"
	Stuck     State = "stuck"
	Cancelled State = "cancelled"
)

// IsLive reports a task that has been handed over and has not ended.
func (s State) IsLive() bool { return s == Queued || s == Running || s == Asking }

// IsBusy reports a task that will get on by itself.
func (s State) IsBusy() bool { return s == Queued || s == Running }

// Kind is what a task delivers.
type Kind string

// The kinds.
const (
	Change Kind = "change"
	Scout  Kind = "scout" // changes nothing, and leaves a report
)

// Task is one task's file of run state.
type Task struct {
	Format int `json:"format"`
	Facts
	Progress Progress `json:"progress"`
}

// Facts is what users are shown of a task.
type Facts struct {
	ID         string    `json:"id"`
	Title      string    `json:"title"`
	Kind       Kind      `json:"kind"`
	State      State     `json:"state"`
	Reason     string    `json:"reason,omitempty"` // why it is in that state
	Question   *Question `json:"question,omitempty"`
	DependsOn  []string  `json:"depends_on,omitempty"`
	Labels     []string  `json:"labels,omitempty"`
	ProposedBy string    `json:"proposed_by,omitempty"`
	Terms

	Card       string   `json:"card"`
	Branch     string   `json:"branch"`
	Worktree   string   `json:"worktree"`
	Base       string   `json:"base"`                  // the commit at which it was handed over
	BaseBranch string   `json:"base_branch,omitempty"` // the branch that was checked out then
	Start      string   `json:"start,omitempty"`       // Base, with the results of DependsOn
	Commit     string   `json:"commit,omitempty"`      // what passed the check
	LeftOut    []string `json:"left_out,omitempty"`    // untracked files that the commit did not take
	Finished   bool     `json:"finished,omitempty"`

	Session string    `json:"session,omitempty"`
	Rounds  int       `json:"rounds"`
	Usage   Usage     `json:"usage"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// LeftOutFolder holds the files of LeftOut, and during a check those that would be.
func (f Facts) LeftOutFolder() string { return f.Worktree + ".left-out" }

// Terms are fixed when a task is handed over.
type Terms struct {
	Check    string   `json:"check,omitempty"`
	Model    string   `json:"model,omitempty"`
	Provider string   `json:"provider,omitempty"` // the host of the models; "" if a client could not tell
	Budget   float64  `json:"budget"`             // in AI credits
	Seconds  float64  `json:"timeout_seconds"`
	Allow    []string `json:"allow,omitempty"`
	AllowAll bool     `json:"allow_all,omitempty"`
	Trusted  bool     `json:"trusted,omitempty"` // the repository's own hooks and servers may run
}

// Exceed reports terms that let a worker run more than the other ones do.
func (t Terms) Exceed(other Terms) bool {
	return !other.AllowAll && (t.AllowAll || slices.ContainsFunc(t.Allow, func(entry string) bool { return !slices.Contains(other.Allow, entry) }))
}

// Usage is what a task has cost.
type Usage struct {
	Credits      float64 `json:"credits"`
	InputTokens  int64   `json:"input_tokens"`
	OutputTokens int64   `json:"output_tokens"`
	Seconds      float64 `json:"seconds"` // of work, without waiting for an answer or a rate limit
}

// Question is what a task waits to be told.
type Question struct {
	Text    string   `json:"text"`
	Choices []string `json:"choices,omitempty"`

	// Permission is the exact thing that the worker wants to do. Only the user can answer such a question.
	Permission string `json:"permission,omitempty"`
	Answer     string `json:"answer,omitempty"`
	ByRunner   bool   `json:"by_runner,omitempty"` // it is the runner that asks, not the worker
}

// The answers that grant a permission. Any other refuses it, and is passed on.
const (
	Yes    = "yes"
	Always = "always"
)

// Progress is what a runner needs in order to go on where the last one stopped.
type Progress struct {
	Held        bool              `json:"held,omitempty"`    // a runner may be writing in the worktree
	Brought     map[string]string `json:"brought,omitempty"` // the commit of each dependency that the branch has
	HasWorktree bool              `json:"has_worktree,omitempty"`
	Checking    bool              `json:"checking,omitempty"` // the worker's turn is over

	Inbox    []string `json:"inbox,omitempty"`    // what the worker is yet to be told
	Outbox   string   `json:"outbox,omitempty"`   // the message of a turn that has not ended
	Messages int      `json:"messages,omitempty"` // how many there have been
	Mail     []string `json:"mail,omitempty"`     // all that was added to the prompt, for a fresh context
	Earlier  []string `json:"earlier,omitempty"`  // the sessions that have handed off
	Note     string   `json:"note,omitempty"`     // of the last handoff

	Once   []string `json:"once,omitempty"` // permissions that the user has granted
	Always []string `json:"always,omitempty"`

	Fingerprint string `json:"fingerprint,omitempty"` // of the work after the last round
	Unchanged   int    `json:"unchanged,omitempty"`   // rounds in a row
	Crashes     int    `json:"crashes,omitempty"`     // in a row
	Proposals   int    `json:"proposals,omitempty"`
	Renewed     Usage  `json:"renewed,omitzero"`   // what was spent when the user last renewed the limits
	Reported    bool   `json:"reported,omitempty"` // a wait has told of this state
}

// Tell queues mail for the worker's next turn.
func (t *Task) Tell(mail string) {
	t.Progress.Inbox, t.Progress.Mail = append(t.Progress.Inbox, mail), append(t.Progress.Mail, mail)
}

// Become changes the state.
func (t *Task) Become(state State, reason string) {
	if t.State, t.Reason, t.Progress.Reported = state, reason, false; !state.IsLive() {
		t.Question = nil
	}
}

// OverBudget says that the credits are spent, or is nil.
func (t *Task) OverBudget() error {
	if t.Usage.Credits-t.Progress.Renewed.Credits < t.Budget {
		return nil
	}
	return fmt.Errorf("it has spent its budget of %g AI credits", t.Budget)
}

// TimeLeft is how much longer the task may work.
func (t *Task) TimeLeft() time.Duration {
	return Duration(t.Seconds - t.Usage.Seconds + t.Progress.Renewed.Seconds)
}

// Duration converts stored seconds.
func Duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

// Tasks is all of a repository's, by id.
type Tasks map[string]*Task

// IDs is in the order of the tasks' numbers.
func (all Tasks) IDs() []string { return slices.SortedFunc(maps.Keys(all), board.Compare) }

// Awaited lists the dependencies that keep a task from starting.
func (all Tasks) Awaited(t *Task) (ids []string) {
	for _, id := range t.DependsOn {
		if t.Start == "" && (all[id] == nil || all[id].State != Done) {
			ids = append(ids, id)
		}
	}
	return ids
}

// IsRunnable reports a task that a runner should be working on.
func (all Tasks) IsRunnable(t *Task) bool {
	return t.State == Running || t.State == Queued && len(all.Awaited(t)) == 0
}

// NeedRunner reports whether any task is runnable.
func (all Tasks) NeedRunner() bool {
	for _, t := range all {
		if all.IsRunnable(t) {
			return true
		}
	}
	return false
}

// List is what users are shown.
func (all Tasks) List(finishedToo bool) []Facts {
	list := make([]Facts, 0, len(all))
	for _, id := range all.IDs() {
		if finishedToo || !all[id].Finished {
			list = append(list, all.Facts(id))
		}
	}
	return list
}

// Facts says of a queued task, too, what it waits for.
func (all Tasks) Facts(id string) Facts {
	facts := all[id].Facts
	if awaited := all.Awaited(all[id]); facts.State == Queued && len(awaited) > 0 {
		facts.Reason = "it waits for " + awaited[0]
		if blocker, state := all.Blocker(id); blocker != "" {
			facts.State, facts.Reason = Blocked, fmt.Sprintf("it waits for %s (%s)", blocker, state)
		}
	}
	return facts
}

// Blocker finds the task, if there is one, that this one waits for at any remove and that will not get on by itself.
func (all Tasks) Blocker(id string) (string, State) {
	seen := map[string]bool{}
	for waiting := all.Awaited(all[id]); len(waiting) > 0; waiting = waiting[1:] {
		switch other := all[waiting[0]]; {
		case other == nil:
			return waiting[0], "gone"
		case other.Finished:
			return other.ID, other.State + " and finished, so it never will be done"
		case !other.State.IsBusy():
			return other.ID, other.State
		case !seen[other.ID]:
			seen[other.ID], waiting = true, append(waiting, all.Awaited(other)...)
		}
	}
	return "", ""
}
