// Package install puts gustlock's files where Copilot finds them, and takes
// them away again. It replaces unasked only what it wrote itself.
package install

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/gustlock/gustlock/hooks"
	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/policy"
	"github.com/gustlock/gustlock/shim"
)

// AllInOne is the name of the extension that serves every policy.
const AllInOne = "gustlock"

// Routes is the ways in that a command is about.
type Routes struct {
	Hooks      bool     // the user's hook file
	Extensions []string // by name
	Repo       string   // the top of a checkout
}

// checkRepo refuses a link by which a repository would have us write elsewhere.
func (r Routes) checkRepo() error {
	if r.Repo == "" {
		return nil
	}
	inside, _ := fspath.Rel(fspath.Real(filepath.ToSlash(RepoHookPath(r.Repo))), fspath.Real(filepath.ToSlash(r.Repo)))
	if inside != ".github/hooks/"+hooks.FileName {
		return fmt.Errorf("%s leads through a symbolic link; remove the link first", RepoHookPath(r.Repo))
	}
	return nil
}

// Source is what gets installed, and where.
type Source struct {
	Home    copilot.Home
	Set     policy.Set
	Program []byte
	History []byte // the history program, or nil if it is not beside the running one
}

// NewSource installs the running program.
func NewSource(set policy.Set) (Source, error) {
	home, err := copilot.FindHome()
	if err != nil {
		return Source{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return Source{}, fmt.Errorf("cannot find this program's own file: %w", err)
	}
	program, err := os.ReadFile(self)
	history, _ := os.ReadFile(filepath.Join(filepath.Dir(fspath.Real(self)), capture.ProgramName())) // The guards work without it.
	return Source{home, set, program, history}, err
}

// ProgramName is the file name of the gustlock program on this system.
func ProgramName() string {
	if runtime.GOOS == "windows" {
		return "gustlock.exe"
	}
	return "gustlock"
}

// File is one installed file, as it should be.
type File struct {
	Path    string
	Content []byte
	Mode    fs.FileMode
}

func (s Source) programPath() string  { return s.Home.Gustlock("bin", ProgramName()) }
func (s Source) historyPath() string  { return s.Home.Gustlock("bin", capture.ProgramName()) }
func (s Source) userHookPath() string { return s.Home.Path("hooks", hooks.FileName) }

func (s Source) extensionPath(name string) string { return s.Home.Path("extensions", name) }

// RepoHookPath is where the hook file of the checkout at root goes.
func RepoHookPath(root string) string {
	return filepath.Join(root, ".github", "hooks", hooks.FileName)
}

// Files lists each program before the file that starts it.
func (s Source) Files(routes Routes) []File {
	var files []File
	if routes.Hooks || routes.Repo != "" || len(routes.Extensions) > 0 {
		files = append(files, File{s.programPath(), s.Program, 0o700})
		if s.History != nil {
			files = append(files, File{s.historyPath(), s.History, 0o700})
		}
	}
	if routes.Hooks {
		files = append(files, File{s.userHookPath(), hooks.UserFile(s.Set, s.programPath()), 0o600})
	}
	for _, name := range routes.Extensions {
		files = append(files,
			File{filepath.Join(s.extensionPath(name), ProgramName()), s.Program, 0o700},
			File{filepath.Join(s.extensionPath(name), shim.ScriptName), []byte(shim.Script), 0o600})
	}
	if routes.Repo != "" {
		files = append(files, File{RepoHookPath(routes.Repo), hooks.RepoFile(s.Set), 0o644})
	}
	return files
}

// State is how a file on disk compares with what it should be.
type State int

// The states.
const (
	Missing State = iota
	Current
	Stale   // ours, from another version, or without its run bit
	Edited  // ours once, and changed since
	Foreign // never recorded as ours
)

// State examines a file.
func (m *Manifest) State(file File) (State, error) {
	content, err := os.ReadFile(file.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Missing, nil
	}
	if err != nil {
		return 0, err
	}
	if !file.isProgram() { // git may have checked it out with CRLF.
		content = bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	}
	same := bytes.Equal(content, file.Content)
	switch recorded := m.Files[m.key(file.Path)]; {
	case same && (!file.isProgram() || isRunnable(file.Path)):
		return Current, nil
	case same || recorded == hash(content):
		return Stale, nil
	case recorded != "":
		return Edited, nil
	}
	return Foreign, nil
}

func (f File) isProgram() bool { return f.Mode&0o100 != 0 }

func isRunnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o100 != 0)
}
