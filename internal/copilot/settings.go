package copilot

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/tailscale/hujson"

	"github.com/gustlock/gustlock/internal/jsontext"
)

// Settings is one of the user's JSON files. The zero value is a missing file.
type Settings struct{ jsontext.Object }

// ReadSettings accepts what Copilot accepts in the user's own files: a BOM,
// comments and trailing commas.
func ReadSettings(path string) (Settings, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Settings{}, nil
	}
	if err != nil {
		return Settings{}, err
	}
	return ParseSettings(content)
}

// ParseSettings is [ReadSettings] for content in hand.
func ParseSettings(content []byte) (Settings, error) {
	content = bytes.TrimPrefix(content, []byte(jsontext.BOM))
	if len(bytes.TrimSpace(content)) == 0 {
		return Settings{}, nil
	}
	if err := jsontext.CheckDepth(string(content)); err != nil {
		return Settings{}, err
	}
	// hujson works in place, and wants a line end after a closing comment.
	standard, err := hujson.Standardize(append(bytes.Clone(content), '\n'))
	if err != nil {
		return Settings{}, err
	}
	object, err := jsontext.Parse(string(standard))
	return Settings{object}, err
}

// CheckTypes looks at the settings that bear on us. One value of a wrong type,
// in any setting, makes Copilot ignore them all.
func (s Settings) CheckTypes() error {
	for _, key := range []string{"experimental", "disableAllHooks", "enabledFeatureFlags", "extensions"} {
		value, isSwitch := s.Get(key), key == "experimental" || key == "disableAllHooks"
		if value.Exists() && (isSwitch && !value.IsBool() || !isSwitch && !value.IsObject()) {
			return fmt.Errorf("%q has a value of the wrong type", key)
		}
	}
	return nil
}

// ExtensionsFlagged reports whether the settings turn on the extension feature.
func (s Settings) ExtensionsFlagged() bool {
	if flag := s.Get("enabledFeatureFlags").Get("EXTENSIONS"); flag.IsBool() {
		return flag.Bool()
	}
	return s.Get("experimental").Raw == "true"
}

// ExtensionsDisabled reports whether the settings keep every extension from
// loading, even with the feature on.
func (s Settings) ExtensionsDisabled() bool {
	return s.Get("extensions").Get("mode").Str == "disabled"
}

// ExtensionDisabled reports whether the user switched off one of their own extensions.
func (s Settings) ExtensionDisabled(name string) bool {
	for _, id := range s.Get("extensions").Get("disabledExtensions").Array() {
		if id.Str == "user:"+name {
			return true
		}
	}
	return false
}
