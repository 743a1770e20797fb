package hooks

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/gustlock/gustlock/policy"
)

// FileName is the name of our hook file, wherever it is.
const FileName = "gustlock.json"

// hostTimeout leaves room above our own deadline: when the host's runs out,
// the call goes ahead unchecked.
const hostTimeout = 3 * policy.Deadline

const missingNotice = "This repository uses gustlock to guard agents, but it is not installed here, so this session runs unguarded."

// Entry is one command in a hook file.
type Entry struct {
	Type       string   `json:"type,omitempty"`
	Exec       string   `json:"exec,omitempty"`
	Args       []string `json:"args,omitempty"`
	Bash       string   `json:"bash,omitempty"`
	PowerShell string   `json:"powershell,omitempty"`
	TimeoutSec float64  `json:"timeoutSec,omitempty"`
}

// UserFile is the hook file for ~/.copilot/hooks. It starts the program at
// binary with no shell between, and so denies every call if that is gone.
// No field for other hosts can stand beside "exec": 1.0.102 drops such an entry.
func UserFile(set policy.Set, binary string) []byte {
	return directFile(set, binary, "'"+strings.ReplaceAll(binary, "'", `'\''`)+"'", "'"+strings.ReplaceAll(binary, "'", "''")+"'")
}

// PluginRoot stands for the plugin's folder in "exec", and Copilot fills it in.
const PluginRoot = "${PLUGIN_ROOT}"

// PluginFile is [UserFile] for a plugin that has the program at the relative path binary.
func PluginFile(set policy.Set, binary string) []byte {
	// The shells read the variable, so no character of the folder's name needs quoting.
	return directFile(set, PluginRoot+"/"+binary, `"$PLUGIN_ROOT/`+binary+`"`, `"$env:PLUGIN_ROOT/`+binary+`"`)
}

// directFile takes the program as each of the three kinds of entry spells it.
func directFile(set policy.Set, forExec, forBash, forPowerShell string) []byte {
	return file(set, func(kind policy.Kind) Entry {
		if kind != policy.SessionStart {
			return Entry{Exec: forExec, Args: []string{"hook", string(kind)}}
		}
		// Only from a shell entry does 1.0.102 show a progress line to the user.
		return Entry{Bash: fmt.Sprintf("exec %s hook %s", forBash, kind), PowerShell: fmt.Sprintf("& %s hook %s", forPowerShell, kind)}
	})
}

// RepoFile is the hook file to commit. It looks for the program on each
// teammate's machine; where there is none, it says so as the session starts
// and stops nothing.
func RepoFile(set policy.Set) []byte {
	return file(set, func(kind policy.Kind) Entry {
		bashMissing, powerShellMissing := "exit 0", "exit 0"
		if kind == policy.SessionStart {
			notice := fmt.Sprintf(`'{"type":"progress","message":%q}'`, missingNotice)
			bashMissing, powerShellMissing = "{ echo "+notice+"; exit 0; }", notice+"; exit 0"
		}
		return Entry{
			Bash: `g="${COPILOT_HOME:-$HOME/.copilot}/gustlock/bin/gustlock"; ` +
				`[ -x "$g" ] || g=$(command -v gustlock) || ` + bashMissing + `; exec "$g" hook ` + string(kind),
			PowerShell: `$h = if ($env:COPILOT_HOME) { $env:COPILOT_HOME } else { Join-Path $HOME .copilot }; ` +
				`$g = Join-Path $h gustlock/bin/gustlock; if ($env:OS -eq 'Windows_NT') { $g += '.exe' }; ` +
				`if (-not (Test-Path -LiteralPath $g)) { $g = (Get-Command gustlock -ErrorAction Ignore).Source }; ` +
				`if (-not $g) { ` + powerShellMissing + ` }; & $g hook ` + string(kind) + `; exit $LASTEXITCODE`,
		}
	})
}

// file has one entry for each event: between entries, the host lets the last win.
func file(set policy.Set, entryFor func(policy.Kind) Entry) []byte {
	entries := map[policy.Kind][]Entry{}
	for _, kind := range set.Kinds() {
		entry := entryFor(kind)
		entry.Type, entry.TimeoutSec = "command", hostTimeout.Seconds()
		entries[kind] = []Entry{entry}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(struct { // Strings and numbers always encode.
		Version int                     `json:"version"`
		Hooks   map[policy.Kind][]Entry `json:"hooks"`
	}{1, entries})
	return out.Bytes()
}
