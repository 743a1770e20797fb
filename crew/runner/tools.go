package runner

import (
	"context"
	"fmt"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	maxProposals = 10
	maxNote      = 20_000
)

func (j *job) tools(ctx context.Context) []worker.Tool {
	return []worker.Tool{{
		Name: "handoff", EndsTurn: true, Run: j.handOff,
		Description: "End this conversation and go on with the task in a fresh one, which gets the task, your note and the worktree as it is. Use it when your context is long or cluttered.",
		Parameters:  []worker.Parameter{{Name: "note", Description: "What is done, what was tried and failed, and what comes next."}},
	}, {
		Name: "send", Run: j.sendMail,
		Description: "Send a message to the worker of another task that is under way. It is read when that worker's turn ends; you get no answer in this turn.",
		Parameters:  []worker.Parameter{{Name: "task_id", Description: "The other task's id or number."}, {Name: "message", Description: "What it needs to know."}},
	}, {
		Name: "propose", Run: func(arguments map[string]string) (string, error) { return j.propose(ctx, arguments) },
		Description: "Propose work that is outside your task. It runs after yours, and only if the user approves it. Do not wait for it.",
		Parameters: []worker.Parameter{
			{Name: "prompt", Description: "The whole task, for a worker who has not seen this conversation. The first line is its title."},
			{Name: "check", Description: "A shell command that passes once it is done.", Optional: true},
		},
	}}
}

func checkLength(said string) error {
	if len(said) > maxNote {
		return fmt.Errorf("that is over the limit of %d characters; be shorter", maxNote)
	}
	return nil
}

func (j *job) handOff(arguments map[string]string) (string, error) {
	_, err := j.update(func(t *task.Task) error {
		if t.Session != "" {
			t.Progress.Earlier = append(t.Progress.Earlier, t.Session)
		}
		t.Session, t.Progress.Note, t.Progress.Outbox = "", arguments["note"], ""
		return checkLength(t.Progress.Note)
	})
	if err == nil {
		j.logf("It hands off to a fresh context.")
	}
	return "The note is kept.", err
}

// sendMail neither answers a question nor takes up a task that has ended: those are for the user and the lead.
func (j *job) sendMail(arguments map[string]string) (string, error) {
	id, err := j.Crew.Find(arguments["task_id"])
	if err != nil {
		return "", fmt.Errorf("%w. %s", err, j.others())
	}
	sender, err := j.store.Load(j.id)
	if err != nil {
		return "", err
	}
	mail := fmt.Sprintf("The worker of task %s, who is not the user, writes:\n\n%s", j.id, arguments["message"])
	_, err = j.store.Update(id, func(t *task.Task) error {
		if id == j.id || !t.State.IsLive() {
			return fmt.Errorf("%s is not another task that is under way. %s", id, j.others())
		}
		if t.Exceed(sender.Terms) {
			return fmt.Errorf("%s may run more than you may, so it takes no mail from you; put it into your reply", id)
		}
		t.Tell(mail)
		return checkLength(mail)
	})
	if err == nil {
		j.store.Log(id, task.Mail, mail)
	}
	return "It is queued for " + id + ".", err
}

func (j *job) others() string {
	all, _ := j.store.All() // It is only a hint.
	var ids []string
	for _, id := range all.IDs() {
		if id != j.id && all[id].State.IsLive() {
			ids = append(ids, id)
		}
	}
	if ids == nil {
		return "No other task is under way."
	}
	return "Under way: " + text.ListUpTo(ids, 20) + "."
}

func (j *job) propose(ctx context.Context, arguments map[string]string) (string, error) {
	t, err := j.update(func(t *task.Task) error {
		if t.Progress.Proposals++; t.Progress.Proposals > maxProposals {
			return fmt.Errorf("a task may propose %d others; put the rest into your last reply", maxProposals)
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	c := *j.Crew
	if repo := git.Find(fspath.Slashed(t.Card)); repo != nil && repo.IsSame(c.Repo) { // Its card goes beside this one's.
		c.Repo, c.Dir = repo, repo.Root
	}
	id, err := c.Propose(ctx, j.id, crew.Order{Prompt: arguments["prompt"], Grant: crew.Grant{Check: arguments["check"]}})
	return "It is proposed as " + id + ", and waits for the user.", err
}
