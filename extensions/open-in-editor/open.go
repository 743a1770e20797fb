// Package openineditor is the open-in-editor policy: the user sees what the agent edited.
package openineditor

import (
	"cmp"
	"context"
	"os"
	"runtime"

	"github.com/gustlock/gustlock/policy"
)

// Policy opens the files of a turn when it ends. Each tool call is an event of
// its own, so nothing earlier says that a batch is complete.
var Policy = &policy.Policy{
	Name:    "open-in-editor",
	Summary: "opens the files that the agent edited in your editor",
	On:      []policy.Kind{policy.PreToolUse, policy.PostToolUse, policy.AgentStop},
	OptIn:   true,
	OffWith: "COPILOT_AUTO_OPEN_DISABLE",
	Run:     run,
}

// maxFiles keeps a sweeping change from burying the user in tabs.
const maxFiles = 40

func run(ctx context.Context, e *policy.Event, env *policy.Env) ([]policy.Finding, error) {
	switch {
	case e.Kind != policy.AgentStop && len(e.Writes) == 0, !hasDisplay(runtime.GOOS, os.Getenv):
		return nil, nil
	case e.Kind != policy.AgentStop:
		return nil, ledgerOf(e.Session).note(ctx, e, env.Root)
	case e.Agent != "": // The turn goes on after a subagent's.
		return nil, nil
	default:
		return nil, openBatch(ctx, ledgerOf(e.Session), env)
	}
}

func openBatch(ctx context.Context, l ledger, env *policy.Env) error {
	edits, err := l.take(ctx)
	if err != nil {
		return err
	}
	places, gitErr := placesToShow(ctx, env, edits)
	if len(places) == 0 {
		return gitErr
	}
	ed, err := findEditor(env)
	if err != nil {
		return err
	}
	places = places[:min(len(places), maxFiles)]
	if err := ed.open(places); err != nil {
		return err
	}
	return cmp.Or(l.markOpened(ctx, places), gitErr)
}

// hasDisplay reports whether a window would appear in front of the user.
func hasDisplay(goos string, getenv func(string) string) bool {
	isLocal := getenv("SSH_CONNECTION") == ""
	switch {
	case getenv("VSCODE_IPC_HOOK_CLI") != "": // A remote terminal of VS Code, whose "code" reaches the user's window.
		return true
	case goos == "darwin" || goos == "windows":
		return isLocal
	default:
		return getenv("DISPLAY") != "" || getenv("WAYLAND_DISPLAY") != "" || isLocal && getenv("WSL_DISTRO_NAME") != ""
	}
}
