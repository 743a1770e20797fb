package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

func (d *doctor) checkExtensions(ctx context.Context) {
	entries, _ := os.ReadDir(d.Home.Path("extensions")) // No folder, no extensions.
	for _, entry := range entries {
		folder := d.Home.Path("extensions", entry.Name())
		if !install.IsOurExtension(folder) {
			continue
		}
		script, err := os.ReadFile(filepath.Join(folder, shim.ScriptName))
		var answer policy.Output
		if err == nil {
			answer, err = d.probeExtension(ctx, folder, string(script))
		}
		blocked := d.checkExtensionLoads(entry.Name(), folder)
		d.record(Route{Kind: extensionRoute, Scope: userScope, Path: folder}, answer, err, blocked, "gustlock install --force"+extensionFlags(entry.Name()))
	}
}

func (d *doctor) checkExtensionLoads(name, folder string) (blocked bool) {
	flagged := d.settings.ExtensionsFlagged() || slices.Contains(strings.Split(os.Getenv("COPILOT_CLI_ENABLED_FEATURE_FLAGS"), ","), "EXTENSIONS")
	shadow := filepath.Join(d.env.Root, ".github", "extensions", name)
	switch {
	case !flagged || d.settings.ExtensionsDisabled():
		d.add(diag.Error, "extensions-off", folder, "Copilot will not load this, because extensions are switched off in its settings", "gustlock install"+extensionFlags(name))
	case d.settings.ExtensionDisabled(name):
		d.add(diag.Error, "extensions-off", folder, "Copilot will not load this, because its settings list it as disabled",
			fmt.Sprintf("remove %q from extensions.disabledExtensions in %s", "user:"+name, d.Home.SettingsFile()))
	case fspath.Exists(filepath.Join(shadow, shim.ScriptName)):
		d.add(diag.Error, "extension-shadowed", shadow, "the repository's extension of the same name takes the place of yours", "gustlock install, whose hook file no extension can displace")
	default:
		return false
	}
	return true
}

// probeExtension starts the program as our script does. Only a script that was
// edited needs a Node of the user's own: Copilot's is built in.
func (d *doctor) probeExtension(ctx context.Context, folder, script string) (policy.Output, error) {
	ctx, cancel := context.WithTimeout(ctx, policy.Deadline)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(folder, install.ProgramName()), "extension", filepath.Base(folder))
	if strings.ReplaceAll(script, "\r\n", "\n") != shim.Script {
		cmd = exec.CommandContext(ctx, "node", filepath.Join(folder, shim.ScriptName))
	}
	cmd.Dir, cmd.Env, cmd.WaitDelay = d.env.Dir, append(cmd.Environ(), "SESSION_ID="+probeSession), time.Second
	host, err := shim.Start(ctx, cmd)
	if err != nil {
		return policy.Output{}, fmt.Errorf("%w; Copilot goes on without it, and says nothing", err)
	}
	answer, err := host.Invoke(ctx, policy.PreToolUse, d.probePayload())
	return answer, errors.Join(err, host.Close())
}
