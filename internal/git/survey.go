package git

import (
	"context"
	"os"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Survey is the state of a whole checkout.
type Survey struct {
	Head    string // "" on an unborn branch
	Changes []Change
}

func surveyArgs() []string { return statusArgs(Everything, "--branch", "--no-ahead-behind") }

// StartSurvey has git write a survey to a new file, and does not wait for it.
func (r *Repo) StartSurvey(ctx context.Context, file string) error {
	options, err := r.withoutOwnFilters(ctx)
	if err != nil {
		return err
	}
	out, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = out.Close() }() // Only git writes to it.
	cmd := command(context.WithoutCancel(ctx), Invocation{Dir: r.Root}, append(options, surveyArgs()...))
	cmd.Stdout = out
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // An extension lives on, and would collect zombies.
	return nil
}

// printing is far longer than git pauses once it has begun to print, which it does only when it knows everything.
const printing = 50 * time.Millisecond

// Survey reads what [Repo.StartSurvey] began, or asks anew if that has not ended.
func (r *Repo) Survey(ctx context.Context, file string) (Survey, error) {
	content, _ := os.ReadFile(file) // Then git is asked.
	if out := string(content); strings.HasSuffix(out, "\x00") && !fspath.ChangedSince(file, time.Now().Add(-printing)) {
		return r.parseStatus(out), nil
	}
	out, err := r.Inspect(ctx, r.Root, surveyArgs()...)
	return r.parseStatus(out), err
}

// NewestStash returns the commit of stash@{0}, or "", from the log that is the stash list.
func (r *Repo) NewestStash() string {
	log := readLine(r.CommonDir + "/logs/refs/stash")
	if fields := strings.Fields(log[strings.LastIndexByte(log, '\n')+1:]); len(fields) > 1 {
		return fields[1]
	}
	return ""
}
