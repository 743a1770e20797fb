package install

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/copilot"
)

const manifestVersion = 1

// Manifest records what install has done. Its paths are relative to Copilot's
// folder, or absolute if they lie elsewhere.
type Manifest struct {
	Version  int               `json:"version"`
	Files    map[string]string `json:"files"`             // SHA-256 as written
	Folders  []string          `json:"folders,omitempty"` // that were not there before
	Settings settingsChange    `json:"settings,omitzero"`

	home copilot.Home
}

func manifestPath(home copilot.Home) string { return home.Gustlock("manifest.json") }

func newManifest(home copilot.Home) *Manifest {
	return &Manifest{Version: manifestVersion, Files: map[string]string{}, home: home}
}

// ReadManifest returns an empty manifest if there is none, and with an error.
func ReadManifest(home copilot.Home) (*Manifest, error) {
	content, err := os.ReadFile(manifestPath(home))
	if errors.Is(err, fs.ErrNotExist) {
		return newManifest(home), nil
	}
	m := &Manifest{home: home}
	if err == nil {
		err = json.Unmarshal(trimBOM(content), m)
	}
	switch {
	case m.Version > manifestVersion:
		err = fmt.Errorf("it has format %d, from a newer gustlock", m.Version)
	case err == nil && (m.Version < 1 || m.Files == nil):
		err = errors.New("it has no version or no list of files")
	}
	if err != nil {
		return newManifest(home), fmt.Errorf("cannot read %s: %w", manifestPath(home), err)
	}
	return m, nil
}

func (m *Manifest) save() error {
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(manifestPath(m.home), append(content, '\n'), 0o600)
}

func (m *Manifest) key(file string) string {
	if relative, err := filepath.Rel(string(m.home), file); err == nil && filepath.IsLocal(relative) {
		file = relative
	}
	return filepath.ToSlash(file)
}

func (m *Manifest) path(key string) string {
	if file := filepath.FromSlash(key); filepath.IsAbs(file) {
		return file
	}
	return m.home.Path(key)
}

// Routes returns the user's own routes that are installed.
func (m *Manifest) Routes() Routes {
	routes := Routes{Hooks: m.Files["hooks/"+hooks.FileName] != ""}
	for key := range m.Files {
		if name, ok := strings.CutPrefix(path.Dir(key), "extensions/"); ok && !slices.Contains(routes.Extensions, name) {
			routes.Extensions = append(routes.Extensions, name)
		}
	}
	slices.Sort(routes.Extensions)
	return routes
}

func (m *Manifest) holdsMoreThanPrograms() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(m.Files)), func(key string) bool { return path.Dir(key) != "gustlock/bin" })
}

func hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}
