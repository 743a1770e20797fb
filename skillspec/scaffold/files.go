// Package scaffold makes a dojo and puts skills into it. It overwrites nothing.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

// Outcome is what was done, also when an error cut it short.
type Outcome struct {
	Written []string // paths
	Notes   []string // what the user has still to know or do
}

func (o *Outcome) notef(format string, args ...any) {
	o.Notes = append(o.Notes, fmt.Sprintf(format, args...))
}

// create leaves alone whatever is at the path, a link too.
func (o *Outcome) create(name, content string) error {
	if err := os.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	o.Written = append(o.Written, name)
	return nil
}

// refuseTaken fails if a skill's name is in use in one of the folders.
func refuseTaken(name string, folders ...string) error {
	for _, folder := range folders {
		if fspath.Exists(folder + "/" + name) {
			return fmt.Errorf("%s/%s exists already, and is left as it is", folder, name)
		}
	}
	return nil
}

// shelves includes the archive, from which a skill could not be restored over a namesake.
func shelves(root skillspec.Root) []string {
	return []string{root.Path(skillspec.SkillsDir), root.Path(skillspec.OptionalDir), root.Path(skillspec.SkillsDir + "/.archive")}
}

// settle brings the index in step with new skills on the shelves, and says if Copilot will not load them.
func (o *Outcome) settle(root skillspec.Root, used map[string]bool) {
	changed, err := root.Load(nil).UpdateIndex()
	if o.Written = append(o.Written, changed...); err != nil {
		o.notef("%v", err)
	}
	if used[skillspec.OptionalDir] {
		o.notef("Copilot does not load %s/; to use a skill from there, link it into .github/skills or run: copilot skill add %[1]s", skillspec.OptionalDir)
	}
	switch {
	case !used[skillspec.SkillsDir] || isLinked(root):
	case isConfigured(root):
		o.notef(needsTrust)
	default:
		o.notef("Copilot does not load %s/ yet; skillspec init sees to that", skillspec.SkillsDir)
	}
}
