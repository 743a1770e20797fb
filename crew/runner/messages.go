package runner

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

const interrupted = "Your work was interrupted. The worktree is as you left it, but your commands and subagents, in the background too, have been stopped, and may have done all, some or none of their work. " +
	"Look at the state before you repeat anything, then go on."

// stamp makes a message one that can be found in a session's record.
func stamp(number int) string { return fmt.Sprintf("(crew, message %d)", number) }

func paragraphs(parts ...string) string {
	kept := make([]string, 0, len(parts))
	for _, part := range parts {
		kept = append(kept, strings.TrimSpace(part))
	}
	return strings.Join(slices.DeleteFunc(kept, func(part string) bool { return part == "" }), "\n\n")
}

func oneLine(said string) string {
	return text.Clip(strings.Join(strings.Fields(secrets.Mask(said)), " "), 600)
}

func instructions(t *task.Task) string {
	role := "Edit its files to do the task. Do not commit, push or switch branches: your work is committed for you. " +
		"The commit takes changes to tracked files and the files that you create with an edit tool. A file that a command made is left out, unless you name it to git add. " +
		"When you are done, end your turn with a short account of what you changed."
	if t.Kind == task.Scout {
		role = "You are a scout: change nothing. Your reply is the report that the user gets, so make it complete, with files and lines."
	}
	check := ""
	if t.Check != "" {
		check = "When your turn ends this check is run, and the task is done only if it passes. You may run it yourself. Do not weaken it or the tests behind it.\n\n" + t.Check
	}
	rights := "You may read and edit in the worktree, also with plain commands such as ls, cat, grep, find, mkdir, mv, rm, git status, git diff and git add, written without variables or loops. "
	if len(t.Allow) > 0 {
		rights += "You may also run commands that start with: " + strings.Join(t.Allow, "; ") + ". "
	}
	if rights += "Anything else stops the task until the user answers, which may take hours, so do without it if you can."; t.AllowAll {
		rights = ""
	}
	return paragraphs(fmt.Sprintf("You work unattended on the task %s, in a git worktree of your own: %s. %s", t.ID, t.Worktree, role), check, rights,
		"Before you end your turn, wait with read_bash for the commands that you need, and stop the others. Nobody reads a question in a reply. Decide what you reasonably can; use ask_user only for what you cannot.")
}

// brief is the first message of a session.
func (j *job) brief(t *task.Task) (string, error) {
	prompt, err := j.store.Read(t.ID, task.Prompt)
	parts := []string{prompt}
	for _, id := range t.DependsOn {
		if report, _ := j.store.Read(id, task.Report); report != "" { // The work is in the worktree even without it.
			parts = append(parts, fmt.Sprintf("The task %s came before this one. What it changed is in your worktree, and its worker reports:\n\n%s", id, text.Clip(report, 100_000)))
		}
	}
	return paragraphs(parts...), err
}

func stopped(command string) string {
	return "This command was still running long after you had ended your turn, and has been stopped:\n\n" + command +
		"\n\nIf its work is needed, run it again and wait for it with read_bash. Otherwise say that you are done."
}

func handoffNote(note string) string {
	if note == "" {
		return ""
	}
	return "You have worked on this before, in another conversation, and left yourself this note:\n\n" + note
}

// lateAnswer is for a worker whose call is no longer waiting.
func lateAnswer(q *task.Question) string {
	switch {
	case q.Permission == "":
		return fmt.Sprintf("You asked: %s\n\nThe answer: %s", q.Text, q.Answer)
	case q.Answer == task.Yes || q.Answer == task.Always:
		return fmt.Sprintf("You or a subagent asked for this. It has not been done yet, and the user now allows it, in just these words: %s", q.Permission)
	}
	return fmt.Sprintf("The user does not allow you to %s\n\nThey say: %s", q.Permission, q.Answer)
}
