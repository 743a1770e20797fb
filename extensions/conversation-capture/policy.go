// Package conversationcapture is the conversation-capture policy. It stores
// nothing itself: it starts the history program, which reads Copilot's own logs.
package conversationcapture

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/policy"
)

// Policy hears a session's start and its prompts only to mark it as kept out, before Copilot logs a word of it.
var Policy = &policy.Policy{
	Name:    "conversation-capture",
	Summary: "keeps a searchable history of your sessions, with secrets masked",
	On:      []policy.Kind{policy.SessionStart, policy.PromptSubmitted, policy.AgentStop, policy.SessionEnd},
	Run:     run,
	Records: true,
	WhenOff: keepOutIfAsked,
	Tools: []policy.Tool{{
		Name: "search_history",
		Description: "Searches what the user and agents said in earlier sessions of this project, newest first. " +
			"Use it when the user refers to earlier work, or to learn why something was done.",
		Parameters: json.RawMessage(`{"type":"object","properties":{` +
			`"query":{"type":"string","description":"Words or parts of words that must all occur. Double quotes make a phrase."},` +
			`"message":{"type":"integer","description":"Instead of a query: the number of a message that was found, to read it and what followed."}}}`),
		Run: recall,
	}},
}

func isPrivate(e *policy.Event, env *policy.Env) bool {
	return capture.IsDisabled() || Excludes(env, e.Dir)
}

func keepOutIfAsked(e *policy.Event, env *policy.Env) error {
	if home, err := copilot.FindHome(); err == nil && isPrivate(e, env) { // Without a home, Copilot has no logs either.
		return capture.KeepOut(home, e.Session)
	}
	return nil
}

func run(_ context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	if isOver := e.Kind == policy.SessionEnd || e.Kind == policy.AgentStop && e.Agent == ""; !isOver || isPrivate(e, env) {
		return nil, keepOutIfAsked(e, env)
	}
	if home, err := copilot.FindHome(); err != nil || !fspath.IsDir(home.Sessions()) {
		return nil, nil
	}
	program, err := capture.FindProgram()
	if err != nil {
		return nil, nil // doctor says so, rather than the log at every turn.
	}
	return nil, program.Start("capture", "--", e.Session)
}

// Excludes reports whether the config keeps sessions in the folder dir, which env is about, out of the history.
func Excludes(env *policy.Env, dir string) bool {
	dirs := []string{dir, env.Dir}
	if len(env.Unrecorded) > 0 && env.Repo != nil {
		dirs = append(dirs, fspath.Real(env.Repo.Main()))
	}
	return slices.ContainsFunc(dirs, func(dir string) bool {
		return env.Matches(env.Unrecorded, dir) || slices.ContainsFunc(env.Unrecorded, func(pattern string) bool {
			return strings.HasPrefix(pattern, "**/") && doublestar.MatchUnvalidated(pattern+"/**", dir) // Above the project too.
		})
	})
}

// recall names the folder itself, so that no argument of the model's can reach another project.
func recall(ctx context.Context, env *policy.Env, arguments json.RawMessage) (string, error) {
	program, err := capture.FindProgram()
	if err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, program.Path, "recall", "--", env.Dir)
	cmd.Stdin = bytes.NewReader(arguments)
	found, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		err = errors.New(strings.TrimSpace(string(exit.Stderr)))
	}
	return string(found), err
}
