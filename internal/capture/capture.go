// Package capture is what the hook and the history program agree on. It links
// no SQLite, which would slow the start of every hook.
package capture

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/detach"
	"github.com/gustlock/gustlock/internal/fspath"
)

// DisableVariable keeps a session out of the history, if it is set to 1 for Copilot.
const DisableVariable = "COPILOT_CONVERSATION_CAPTURE_DISABLE"

// IsDisabled reads [DisableVariable]. It errs towards privacy.
func IsDisabled() bool {
	value := os.Getenv(DisableVariable)
	return value != "" && value != "0" && value != "false"
}

// Folder holds the store, and a mark for each session that is kept out of it.
func Folder(home copilot.Home) string { return home.Gustlock("history") }

// OperatorFolder is where the Node extensions and their installer keep their files.
func OperatorFolder() string {
	return cmp.Or(os.Getenv("COPILOT_OPERATOR_HOME"), filepath.Join(fspath.Home(), ".operator"))
}

// KeptOutFolder holds an empty file for each session that must never be captured.
func KeptOutFolder(home copilot.Home) string { return filepath.Join(Folder(home), "kept-out") }

// KeepOut marks a session.
func KeepOut(home copilot.Home, session string) error {
	if !filepath.IsLocal(session) || filepath.Base(session) != session {
		return nil // No log can be in a folder of that name.
	}
	if err := os.MkdirAll(KeptOutFolder(home), 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(KeptOutFolder(home), session), nil, 0o600)
}

// IsKeptOut looks for a session's mark.
func IsKeptOut(home copilot.Home, session string) bool {
	return fspath.Exists(filepath.Join(KeptOutFolder(home), session))
}

// KeptOut returns all marked sessions.
func KeptOut(home copilot.Home) (map[string]bool, error) {
	marks, err := os.ReadDir(KeptOutFolder(home))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	sessions := make(map[string]bool, len(marks))
	for _, mark := range marks {
		sessions[mark.Name()] = true
	}
	return sessions, nil
}

// ProgramName is the file name of the history program on this system.
func ProgramName() string {
	if runtime.GOOS == "windows" {
		return "gustlock-history.exe"
	}
	return "gustlock-history"
}

// FindProgram looks beside the running program, and then where install puts it.
// PATH is not searched, since a repository may have a folder on it.
func FindProgram() (detach.Program, error) {
	var dirs []string
	if self, err := os.Executable(); err == nil {
		dirs = append(dirs, filepath.Dir(fspath.Real(self)))
	}
	if home, err := copilot.FindHome(); err == nil {
		dirs = append(dirs, home.Gustlock("bin"))
	}
	for _, dir := range dirs {
		if program, err := detach.Find(filepath.Join(dir, ProgramName()), ""); err == nil {
			return program, nil
		}
	}
	return detach.Program{}, fmt.Errorf("%s is missing; it is built with gustlock, and belongs in the same folder", ProgramName())
}
