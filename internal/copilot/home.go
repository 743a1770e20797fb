// Package copilot knows where Copilot CLI keeps its files and what they say.
// Everything here was seen on version 1.0.102.
package copilot

import (
	"errors"
	"os"
	"path/filepath"
)

// ErrNoHome means that the environment names no place for Copilot's files.
var ErrNoHome = errors.New("cannot find Copilot's folder: set HOME or COPILOT_HOME")

// Home is Copilot's own folder, ~/.copilot by default.
type Home string

// FindHome reads the environment as Copilot does.
func FindHome() (Home, error) {
	if dir := os.Getenv("COPILOT_HOME"); dir != "" {
		dir, err := filepath.Abs(dir)
		return Home(dir), err
	}
	user, err := os.UserHomeDir()
	if err != nil {
		return "", ErrNoHome
	}
	return Home(filepath.Join(user, ".copilot")), nil
}

// Path joins names onto the folder.
func (h Home) Path(names ...string) string {
	return filepath.Join(append([]string{string(h)}, names...)...)
}

// Gustlock joins names onto the folder that holds gustlock's own files.
func (h Home) Gustlock(names ...string) string {
	return filepath.Join(h.Path("gustlock"), filepath.Join(names...))
}

// Sessions is the folder that holds a folder for each session.
func (h Home) Sessions() string { return h.Path("session-state") }

// SettingsFile is the user's settings.json.
func (h Home) SettingsFile() string {
	return h.Path("settings.json")
}

// RepoSettingsFiles lists the settings that a trusted repository can supply,
// weakest first.
func RepoSettingsFiles(root string) []string {
	return []string{
		filepath.Join(root, ".claude", "settings.json"),
		filepath.Join(root, ".claude", "settings.local.json"),
		filepath.Join(root, ".github", "copilot", "settings.json"),
		filepath.Join(root, ".github", "copilot", "settings.local.json"),
	}
}

// PluginRoot is the folder of the plugin whose hook this process is, or "".
func PluginRoot() string { return os.Getenv("COPILOT_PLUGIN_ROOT") }
