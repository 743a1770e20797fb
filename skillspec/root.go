package skillspec

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// The places in a dojo, from its root.
const (
	SkillsDir    = "skills"
	OptionalDir  = "optional-skills"
	StateDir     = ".dojo"
	TasksDir     = "tasks"
	IndexFile    = "skills.md"
	ManifestFile = StateDir + "/bundled-manifest.txt"
	PlanFile     = TasksDir + "/todo.md"
	LessonsFile  = TasksDir + "/lessons.md"
	TemplateFile = "template/" + FileName
)

// Root is the folder of a dojo: absolute, with forward slashes and without links.
type Root string

// RootFlags choose a [Root]. Embed them in a kong command.
type RootFlags struct {
	Root    string `xor:"root" placeholder:"DIR" help:"The dojo's folder. The default is DOJO_ROOT, or else the folder that you are in."`
	Profile string `xor:"root" placeholder:"NAME" help:"Use the dojo in ~/.dojo/profiles/NAME."`
}

// Locate returns the root, which need not exist. An error is the user's.
func (f RootFlags) Locate() (Root, error) {
	dir := cmp.Or(f.Root, os.Getenv("DOJO_ROOT"), ".")
	if f.Profile != "" {
		if strings.HasPrefix(f.Profile, ".") || strings.ContainsAny(f.Profile, `/\:`) || text.Printable(f.Profile) != f.Profile {
			return "", fmt.Errorf("%s is no name for a profile; for a folder, use --root", text.Quote(f.Profile))
		}
		if fspath.Home() == "" {
			return "", errors.New("cannot find the profiles: set HOME")
		}
		dir = profilesDir() + "/" + f.Profile
	}
	abs, err := filepath.Abs(dir)
	return Root(fspath.Real(filepath.ToSlash(abs))), err
}

// Open is Locate for a root that must exist.
func (f RootFlags) Open() (Root, error) {
	root, err := f.Locate()
	if err == nil && !fspath.IsDir(string(root)) {
		err = fmt.Errorf("there is no folder %s; skillspec init makes a dojo", text.Quote(string(root)))
	}
	return root, err
}

func profilesDir() string { return fspath.Home() + "/" + StateDir + "/profiles" }

// Path resolves a relative path with forward slashes.
func (r Root) Path(rel string) string { return fspath.Join(string(r), rel) }

// Rel is a path within the root, as it is written from there.
func (r Root) Rel(path string) string {
	rel, _ := fspath.Rel(path, string(r))
	return rel
}

// Confine refuses a path that a link leads out of the root. A clone can bring such a link.
func (r Root) Confine(path string) error {
	if !fspath.Within(fspath.Real(path), string(r)) {
		return fmt.Errorf("%s is left alone, since a link leads from it out of %s", path, r)
	}
	return nil
}

// IsCanonical reports the repository from which dojos are copied.
func (r Root) IsCanonical() bool {
	return fspath.Exists(r.Path("spec/copilot-skills-spec.md")) && fspath.IsDir(r.Path(SkillsDir)) && fspath.Exists(r.Path("scripts/init.sh"))
}

// IsDojo tells a dojo from a repository that only has skills.
func (r Root) IsDojo() bool {
	return fspath.IsDir(r.Path(StateDir)) || fspath.Same(fspath.Dir(string(r)), fspath.Real(profilesDir())) || r.IsCanonical()
}

// KeepsState reports a root that should have a plan and a manifest.
func (r Root) KeepsState() bool { return r.IsDojo() || fspath.IsDir(r.Path(TasksDir)) }
