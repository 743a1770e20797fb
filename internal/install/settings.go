package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/copilot"
)

// settingsChange is what it takes to put the user's settings back.
type settingsChange struct {
	Created bool       `json:"created,omitempty"`
	Blank   *string    `json:"blank,omitempty"` // the content of a file that held no JSON
	Edits   []jsonEdit `json:"edits,omitempty"`
}

const emptySettings = "{}\n"

// planExtensionsOn returns the step that switches extensions on. It sets their
// own feature flag, since "experimental" would switch on much else.
func (in *Installer) planExtensionsOn(names []string) (func() error, error) {
	path, change := in.Home.SettingsFile(), in.manifest.Settings
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		change.Created = true
	} else if err != nil {
		return nil, err
	}
	settings, err := copilot.ParseSettings(content)
	if err == nil {
		err = settings.CheckTypes()
	}
	if i := slices.IndexFunc(names, settings.ExtensionDisabled); i >= 0 {
		err = fmt.Errorf("extensions.disabledExtensions lists %q; remove it there", "user:"+names[i])
	}
	if len(bytes.TrimSpace(trimBOM(content))) == 0 {
		if !change.Created {
			change.Blank = new(string(content))
		}
		content = []byte(emptySettings)
	}
	var wanted []jsonEdit
	if !settings.ExtensionsFlagged() {
		wanted = append(wanted, jsonEdit{Path: []string{"enabledFeatureFlags", "EXTENSIONS"}, Value: "true"})
	}
	if settings.ExtensionsDisabled() {
		wanted = append(wanted, jsonEdit{Path: []string{"extensions", "mode"}, Value: `"load_only"`})
	}
	for i := 0; i < len(wanted) && err == nil; i++ {
		content, err = wanted[i].apply(content)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot switch extensions on, so nothing was installed: %s: %w", path, err)
	}
	return func() error {
		if len(wanted) == 0 {
			return nil
		}
		in.do("edit", "edited", path+", to switch extensions on")
		change.Edits = append(change.Edits, wanted...)
		in.manifest.Settings = change
		return in.writeSettings(content)
	}, nil
}

// restoreSettings undoes our edits, and keeps what has been changed since.
func (in *Installer) restoreSettings() error {
	path, change := in.Home.SettingsFile(), in.manifest.Settings
	content, err := os.ReadFile(path)
	if len(change.Edits) == 0 || errors.Is(err, fs.ErrNotExist) {
		in.manifest.Settings = settingsChange{}
		return nil
	}
	for _, edit := range slices.Backward(change.Edits) {
		if err == nil {
			content, err = edit.undo(content)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot switch extensions back off in %s: %w", path, err)
	}
	in.do("restore", "restored", path)
	in.manifest.Settings = settingsChange{}
	switch untouched := string(content) == emptySettings; {
	case untouched && change.Created && !in.DryRun:
		return os.Remove(path)
	case untouched && change.Blank != nil:
		content = []byte(*change.Blank)
	}
	return in.writeSettings(content)
}

func (in *Installer) writeSettings(content []byte) error {
	if in.DryRun {
		return nil
	}
	return atomicfile.Write(in.Home.SettingsFile(), content, atomicfile.ModeOf(in.Home.SettingsFile(), 0o600))
}
