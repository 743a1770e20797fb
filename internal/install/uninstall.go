package install

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/journal"
	"github.com/gustlock/gustlock/internal/state"
)

// Uninstall removes the routes; given none, all of the user's own. The
// program goes with the last route, and the user's config and history stay.
func (in *Installer) Uninstall(ctx context.Context, routes Routes) error {
	if err := routes.checkRepo(); err != nil {
		return err
	}
	return in.locked(ctx, func() error {
		everything := !routes.Hooks && routes.Repo == "" && len(routes.Extensions) == 0
		if everything {
			routes = in.manifest.Routes()
			routes.Hooks = routes.Hooks || in.hookStartsProgram()
		}
		if len(in.manifest.Files) == 0 && !routes.Hooks && routes.Repo == "" {
			in.say("nothing", "is recorded as installed in "+string(in.Home))
		}
		routes.Extensions = in.disownForeign(routes.Extensions)
		for _, file := range slices.Backward(in.Files(routes)) {
			if file.Path != in.programPath() && file.Path != in.historyPath() {
				if err := in.remove(file); err != nil {
					return err
				}
			}
		}
		if routes.Repo != "" && !in.DryRun {
			_ = os.Remove(filepath.Dir(RepoHookPath(routes.Repo))) // Only if it is empty.
		}
		left := in.manifest.Routes()
		if len(left.Extensions) == 0 {
			if err := in.restoreSettings(); err != nil {
				return err
			}
		}
		// A hook file that was kept would deny every call without its program.
		if left.Hooks || !in.DryRun && in.hookStartsProgram() || len(left.Extensions) > 0 || !everything && in.manifest.holdsMoreThanPrograms() {
			return nil
		}
		err := errors.Join(in.remove(File{in.historyPath(), in.History, 0o700}), in.remove(File{in.programPath(), in.Program, 0o700}))
		if fspath.Exists(capture.Folder(in.Home)) {
			in.say("kept", capture.Folder(in.Home)+", your history")
		}
		if in.manifest.Files[in.manifest.key(in.programPath())] == "" {
			clear(in.manifest.Files) // A repository's hook file belongs to the repository.
		}
		return err
	})
}

// hookStartsProgram looks at the disk, since the manifest may have been lost.
func (in *Installer) hookStartsProgram() bool {
	content, _ := os.ReadFile(in.userHookPath()) // No file starts nothing.
	return gjson.GetBytes(content, "hooks.preToolUse.0.exec").Str == in.programPath()
}

func (in *Installer) remove(file File) error {
	key := in.manifest.key(file.Path)
	state, err := in.manifest.State(file)
	switch {
	case err != nil:
		return err
	case state == Missing:
	case state == Current || state == Stale || in.mayDiscard("Remove", file.Path, state):
		if in.do("remove", "removed", file.Path); !in.DryRun {
			err = os.Remove(file.Path)
		}
	default:
		return nil
	}
	if err == nil {
		delete(in.manifest.Files, key)
	}
	return err
}

func (in *Installer) removeOwnFiles(lock string) error {
	errs := []error{os.RemoveAll(filepath.Dir(state.Root(in.Home)))}
	for _, path := range append(journal.Files(in.Home), manifestPath(in.Home), lock) {
		if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
			errs = append(errs, err)
		}
	}
	in.removeEmptyFolders()
	return errors.Join(errs...)
}

// removeEmptyFolders removes those that install made and nothing else has filled.
func (in *Installer) removeEmptyFolders() {
	m := in.manifest
	slices.SortFunc(m.Folders, func(a, b string) int { return cmp.Or(len(m.path(b))-len(m.path(a)), cmp.Compare(a, b)) })
	m.Folders = slices.DeleteFunc(slices.Compact(m.Folders), func(key string) bool {
		info, err := os.Lstat(m.path(key))
		return err != nil || !info.IsDir() || os.Remove(m.path(key)) == nil
	})
}
