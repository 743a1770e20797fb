package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/gustlock/gustlock/internal/atomicfile"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

// Installer changes the disk, and says so line by line.
type Installer struct {
	Source
	Out    io.Writer
	DryRun bool
	Force  bool // do not ask, and start afresh if the manifest cannot be read

	// Confirm asks the user a question. It is nil if nobody can be asked.
	Confirm func(question string) bool

	manifest *Manifest
	unasked  []string
}

// Install adds the routes, and brings those that were installed before up to date.
func (in *Installer) Install(ctx context.Context, routes Routes) error {
	if err := routes.checkRepo(); err != nil {
		return err
	}
	return in.locked(ctx, func() error {
		before := in.manifest.Routes()
		all := Routes{Hooks: routes.Hooks || before.Hooks, Repo: routes.Repo}
		all.Extensions = slices.Compact(slices.Sorted(slices.Values(append(before.Extensions, routes.Extensions...))))
		kept, replaced := in.decideOnForeign(all.Extensions)
		all.Extensions, routes.Extensions = without(all.Extensions, kept), without(routes.Extensions, kept)
		// Settings that cannot be read must stop us before anything is written.
		switchOn := func() error { return nil }
		if len(routes.Extensions) > 0 {
			var err error
			if switchOn, err = in.planExtensionsOn(routes.Extensions); err != nil {
				return err
			}
		}
		for _, name := range replaced {
			if err := in.clearAway(name); err != nil {
				return err
			}
		}
		if in.DryRun { // The other's files are still there, and would be asked about again.
			all.Extensions = without(all.Extensions, replaced)
		}
		for _, file := range in.Files(all) {
			if err := in.put(file); err != nil {
				return err
			}
		}
		return switchOn()
	})
}

func (in *Installer) put(file File) error {
	state, err := in.manifest.State(file)
	if err != nil {
		return err
	}
	switch {
	case state == Current:
		in.say("unchanged", file.Path)
	case state == Missing:
		in.do("create", "created", file.Path)
	case state == Stale || in.mayDiscard("Replace", file.Path, state):
		in.do("update", "updated", file.Path)
	default:
		return nil
	}
	if state != Current && !in.DryRun {
		if err := in.makeFolder(filepath.Dir(file.Path)); err != nil {
			return err
		}
		if err := atomicfile.Write(file.Path, file.Content, file.Mode); err != nil {
			return err
		}
	}
	in.manifest.Files[in.manifest.key(file.Path)] = hash(file.Content)
	return nil
}

// mayDiscard decides on a file that holds someone else's writing.
func (in *Installer) mayDiscard(verb, path string, state State) bool {
	why := "was edited after it was installed"
	if state == Foreign {
		why = "was not written by gustlock install"
	}
	switch {
	case in.Force:
		return true
	case in.DryRun:
		in.say("would ask", path+", which "+why)
		return false
	case in.Confirm == nil:
		in.unasked = append(in.unasked, path)
	case in.Confirm(text.Printable(fmt.Sprintf("%s %s. %s it?", path, why, verb))):
		return true
	}
	in.say("kept", path+", which "+why)
	return false
}

func (in *Installer) say(what, path string) {
	fmt.Fprintf(in.Out, "%-13s%s\n", what, text.Printable(path))
}

func (in *Installer) do(planned, done, path string) {
	if in.DryRun {
		done = "would " + planned
	}
	in.say(done, path)
}

func (in *Installer) makeFolder(dir string) error {
	mode := fs.FileMode(0o755)
	if fspath.Within(filepath.ToSlash(dir), filepath.ToSlash(string(in.Home))) {
		mode = 0o700
	}
	for _, missing := range missingFolders(dir) {
		if key := in.manifest.key(missing); !slices.Contains(in.manifest.Folders, key) {
			in.manifest.Folders = append(in.manifest.Folders, key)
		}
	}
	return os.MkdirAll(dir, mode)
}

func missingFolders(dir string) []string {
	var missing []string
	for ; !fspath.Exists(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		missing = append(missing, dir)
	}
	return missing
}

// locked runs change with the manifest loaded, and records whatever it got done.
func (in *Installer) locked(ctx context.Context, change func() error) error {
	if in.DryRun {
		if err := in.load(); err != nil {
			return err
		}
		return change()
	}
	made := missingFolders(in.Home.Gustlock())
	if err := errors.Join(os.MkdirAll(in.Home.Gustlock(), 0o700), os.Chmod(in.Home.Gustlock(), 0o700)); err != nil {
		return err
	}
	lock := flock.New(in.Home.Gustlock("install.lock"))
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	if _, err := lock.TryLockContext(ctx, 20*time.Millisecond); err != nil {
		return fmt.Errorf("another gustlock install may be running; cannot lock %s: %w", lock.Path(), err)
	}
	defer lock.Close()
	if err := in.load(); err != nil {
		return err
	}
	for _, dir := range made {
		in.manifest.Folders = append(in.manifest.Folders, in.manifest.key(dir))
	}
	err := change()
	if len(in.manifest.Files) > 0 {
		in.removeEmptyFolders()
		err = errors.Join(err, in.manifest.save())
	} else {
		err = errors.Join(err, lock.Close(), in.removeOwnFiles(lock.Path()))
	}
	if err == nil && len(in.unasked) > 0 {
		return fmt.Errorf("kept %s, since nobody could be asked; run again in a terminal, or with --force", text.List(in.unasked))
	}
	return err
}

func (in *Installer) load() error {
	var err error
	if in.manifest, err = ReadManifest(in.Home); err != nil && !in.Force {
		return fmt.Errorf("%w; gustlock install --force starts a new one", err)
	}
	return nil
}
