package skillspec

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/report"
)

// Generated is a file that follows from the skills: what it holds, and what it should.
type Generated struct {
	Path     string
	Old, New string
	Exists   bool

	mode fs.FileMode
}

// readGenerated has no limit on size, since the file grows with the dojo.
func (r Root) readGenerated(rel string) (Generated, error) {
	path := r.Path(rel)
	g := Generated{Path: path, mode: 0o644}
	if err := r.Confine(path); err != nil {
		return g, err
	}
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return g, nil
	case err != nil:
		return g, err
	case !info.Mode().IsRegular():
		return g, fmt.Errorf("%s is not a regular file", path)
	}
	content, err := os.ReadFile(path)
	g.Old, g.Exists, g.mode = string(content), true, info.Mode().Perm()
	return g, err
}

func (g Generated) lineBreak() string { return (&report.File{Content: g.Old}).LineBreak() }

// bodyStart is the offset after a byte order mark.
func (g Generated) bodyStart() int { return len(g.Old) - len(strings.TrimPrefix(g.Old, jsontext.BOM)) }

// IsCurrent reports that there is nothing to write.
func (g Generated) IsCurrent() bool { return g.Exists && g.Old == g.New }

// Write replaces the file atomically, unless it is current.
func (g Generated) Write() error {
	if g.IsCurrent() {
		return nil
	}
	if err := os.MkdirAll(path.Dir(g.Path), 0o755); err != nil {
		return err
	}
	return atomicfile.Write(g.Path, []byte(g.New), g.mode)
}

// ManifestNames returns the folders that a manifest lists.
func ManifestNames(content string) []string {
	var names []string
	for line := range strings.Lines(strings.TrimPrefix(content, jsontext.BOM)) {
		if name := strings.TrimSpace(line); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Manifest lists the bundled skills: all but those that an agent made. One that cannot be parsed stays as it was.
func (c *Collection) Manifest() (Generated, error) {
	g, err := c.Root.readGenerated(ManifestFile)
	listed := ManifestNames(g.Old)
	var names []string
	if len(c.Problems) > 0 { // A skill that is out of sight has not gone.
		names = slices.DeleteFunc(slices.Clone(listed), func(name string) bool {
			return !slices.ContainsFunc(c.Problems, func(p *report.File) bool { return strings.Contains("/"+c.Root.Rel(p.Path)+"/", "/"+name+"/") })
		})
	}
	for _, skill := range c.Skills {
		if skill.IsParsed() && !skill.IsAgentMade() || !skill.IsParsed() && slices.Contains(listed, skill.Folder()) {
			names = append(names, skill.Folder())
		}
	}
	slices.Sort(names)
	g.New = g.Old[:g.bodyStart()] + strings.Join(append(slices.Compact(names), ""), g.lineBreak())
	return g, err
}

// Generate returns the index and, where the root keeps state, the manifest. If one cannot be made, the other is still returned.
func (c *Collection) Generate() (files []Generated, err error) {
	makers := []func() (Generated, error){c.Index}
	if c.Root.KeepsState() {
		makers = append(makers, c.Manifest)
	}
	for _, generate := range makers {
		file, failure := generate()
		if err = errors.Join(err, failure); failure == nil {
			files = append(files, file)
		}
	}
	return files, err
}

// UpdateIndex writes what [Collection.Generate] gives, and returns the paths that changed.
func (c *Collection) UpdateIndex() (changed []string, err error) {
	files, err := c.Generate()
	for _, file := range files {
		failure := file.Write()
		if err = errors.Join(err, failure); failure == nil && !file.IsCurrent() {
			changed = append(changed, file.Path)
		}
	}
	return changed, err
}
