package doctor

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/sourcegraph/jsonrpc2"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

type discoveredHook struct {
	HookType policy.Kind `json:"hookType"`
	Source   string      `json:"source"`
	Enabled  bool        `json:"enabled"`
	Key      string      `json:"disableKey"`
}

// checkDisabledHook asks Copilot whether its disabledHooks setting names a hook
// file's guard entry. The setting holds hashes that only Copilot can compute.
func (d *doctor) checkDisabledHook(ctx context.Context, path string) (disabled bool) {
	if len(d.settings.Get("disabledHooks").Array()) == 0 {
		return false
	}
	found, err := d.discoverHooks(ctx)
	if err != nil {
		d.add(diag.Warning, "hooks-disabled", d.Home.SettingsFile(), "disabledHooks may switch gustlock off, and Copilot could not be asked: "+err.Error(),
			"ask Copilot to run: "+policy.Probe)
	}
	for _, hook := range found {
		if hook.HookType == policy.PreToolUse && !hook.Enabled && filepath.Base(hook.Source) == filepath.Base(path) {
			d.add(diag.Error, "hooks-disabled", path, "Copilot's settings switch this hook off", "remove "+hook.Key+" from disabledHooks in "+d.Home.SettingsFile())
			return true
		}
	}
	return false
}

func (d *doctor) discoverHooks(ctx context.Context) ([]discoveredHook, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "copilot", "--headless", "--stdio")
	cmd.Env, cmd.WaitDelay = append(cmd.Environ(), "COPILOT_AUTO_UPDATE=false"), time.Second
	conn, err := shim.Dial(ctx, cmd, jsonrpc2.HandlerWithError(func(context.Context, *jsonrpc2.Conn, *jsonrpc2.Request) (any, error) { return struct{}{}, nil }))
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var result struct {
		Hooks []discoveredHook `json:"hooks"`
	}
	request := struct {
		ProjectPaths []string `json:"projectPaths"`
	}{[]string{d.env.Root}}
	err = errors.Join(conn.Call(ctx, "connect", struct{}{}, nil), conn.Call(ctx, "hooks.discover", request, &result))
	return result.Hooks, err
}
