package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/crew/worker"
	"github.com/gustlock/gustlock/internal/killtree"
	"github.com/gustlock/gustlock/internal/secrets"
)

// ends keeps the start and the end of a check's output, where compilers and test runners say what matters.
type ends struct {
	head, tail []byte
	dropped    int
}

const headSize, tailSize = 3000, 6000

func (e *ends) Write(p []byte) (int, error) {
	toHead := min(len(p), headSize-len(e.head))
	e.head, e.tail = append(e.head, p[:toHead]...), append(e.tail, p[toHead:]...)
	if extra := len(e.tail) - tailSize; extra > 0 {
		e.tail, e.dropped = append(e.tail[:0], e.tail[extra:]...), e.dropped+extra
	}
	return len(p), nil
}

func (e *ends) String() string {
	head, tail := string(e.head), string(e.tail)
	if e.dropped > 0 { // A secret that is cut in two would not be known for one.
		_, tail, _ = strings.Cut(tail, "\n")
		head = head[:strings.LastIndexByte(head, '\n')+1] + "[some output is left out here]\n"
	}
	return strings.TrimSpace(secrets.Mask(strings.ToValidUTF8(head+tail, "?")))
}

func (j *job) check(ctx context.Context, t *task.Task) (fault string, err error) {
	if t.Check == "" {
		return "", nil
	}
	lifeline, held, err := os.Pipe()
	if err != nil {
		return "", err
	}
	defer func() { _, _ = lifeline.Close(), held.Close() }() // This ends what the check has left running.
	cmd, output := crew.CheckCommand(ctx, t.Check, lifeline), new(ends)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = t.Worktree, output, output, time.Second
	cmd.Env = append(cmd.Environ(), worker.Marker+"=1")
	killtree.OnCancel(cmd)
	j.store.Log(j.id, task.Check, "Running "+secrets.MaskCommand(t.Check))
	err = cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil {
		return "", context.Cause(ctx)
	} else if exited {
		j.store.Log(j.id, task.Check, paragraphs(fmt.Sprintf("It failed (%v).", err), output.String()))
		return paragraphs(fmt.Sprintf("The check failed (%v), so the task is not done. Mend the cause.", err), "$ "+t.Check+"\n"+output.String()), nil
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return "", fmt.Errorf("cannot run the check: %w", err)
	}
	j.store.Log(j.id, task.Check, "It passed.")
	return "", nil
}
