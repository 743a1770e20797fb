package scaffold

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/skillspec"
)

const (
	projectSkills = ".github/skills"
	settingsFile  = ".github/copilot/settings.json"
	settingsKey   = "skillDirectories"
	needsTrust    = "Copilot loads skills/ through " + settingsFile + ", and so only once you have trusted this folder"
)

func isShelf(root skillspec.Root, rel string) bool {
	return fspath.Same(fspath.Real(root.Path(rel)), fspath.Real(root.Path(skillspec.SkillsDir)))
}

func isLinked(root skillspec.Root) bool {
	return slices.ContainsFunc([]string{projectSkills, ".agents/skills", ".claude/skills"}, func(rel string) bool { return isShelf(root, rel) })
}

func isConfigured(root skillspec.Root) bool {
	content, _ := smallfile.Read(root.Path(settingsFile)) // What cannot be read configures nothing.
	settings, _, _ := document.ParseJSON(content)
	return slices.ContainsFunc(settings.Get(settingsKey).Items(), func(dir *document.Node) bool { return isShelf(root, dir.Str()) })
}

// makeLoad prefers a link, which Copilot follows in an untrusted folder too.
func (o *Outcome) makeLoad(root skillspec.Root) error {
	if isLinked(root) {
		return nil
	}
	if !isConfigured(root) {
		if err := os.MkdirAll(root.Path(".github"), 0o755); err != nil {
			return err
		}
		// From a .github that is itself a link, ".." is another folder.
		if link := root.Path(projectSkills); fspath.Real(root.Path(".github")) == root.Path(".github") && os.Symlink(filepath.FromSlash("../"+skillspec.SkillsDir), link) == nil {
			o.Written = append(o.Written, link)
			return nil
		}
		if err := o.configure(root); err != nil {
			return fmt.Errorf("Copilot will not load skills/, since %s cannot be made a link, and %s cannot be changed: %w", projectSkills, settingsFile, err)
		}
	}
	o.notef(needsTrust)
	return nil
}

func (o *Outcome) configure(root skillspec.Root) error {
	path := root.Path(settingsFile)
	if err := root.Confine(path); err != nil {
		return err
	}
	if !fspath.Exists(path) {
		return o.create(path, "{\n  \""+settingsKey+"\": [\"skills\"]\n}\n")
	}
	content, err := smallfile.Read(path)
	if err == nil {
		content, err = withSkillsDir(content)
	}
	info, statErr := os.Stat(path)
	if err != nil || statErr != nil {
		return errors.Join(err, statErr)
	}
	if err = atomicfile.Write(path, []byte(content), info.Mode().Perm()); err == nil {
		o.Written = append(o.Written, path)
	}
	return err
}

// withSkillsDir only inserts, so that comments and layout stay.
func withSkillsDir(content string) (string, error) {
	const member = `"` + settingsKey + `": ["skills"]`
	if strings.TrimSpace(content) == "" {
		return content + "{" + member + "}\n", nil
	}
	settings, _, syntax := document.ParseJSON(content)
	if syntax != nil {
		return "", syntax
	}
	switch dirs := settings.Get(settingsKey); {
	case settings.Kind() != document.Object:
		return "", errors.New("it is no JSON object")
	case dirs == nil:
		return insertFirst(content, settings.Offset+1, member, len(settings.Members()) > 0), nil
	case dirs.Kind() == document.List:
		return insertFirst(content, dirs.Offset+1, `"skills"`, len(dirs.Items()) > 0), nil
	}
	return "", fmt.Errorf("%q is no list", settingsKey)
}

// insertFirst indents the item like the one that follows it.
func insertFirst(content string, at int, item string, hasOthers bool) string {
	if rest := content[at:]; hasOthers {
		item = rest[:len(rest)-len(strings.TrimLeft(rest, " \t\r\n"))] + item + ","
	}
	return content[:at] + item + content[at:]
}
