package install

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/shim"
)

// IsOurExtension reports a folder whose script starts our program. One that
// has the program is ours too, with an edited script, unless it is a link to elsewhere.
func IsOurExtension(folder string) bool {
	script, _ := smallfile.Read(filepath.Join(folder, shim.ScriptName)) // No script names nothing.
	return strings.Contains(script, `"gustlock.exe" : "gustlock"`) || !isLink(folder) && fspath.Exists(filepath.Join(folder, ProgramName()))
}

// IsForeignExtension reports someone else's extension, or their link where ours would go.
func IsForeignExtension(folder string) bool {
	return (isLink(folder) || fspath.Exists(filepath.Join(folder, shim.ScriptName))) && !IsOurExtension(folder)
}

func isLink(path string) bool {
	_, err := os.Readlink(path) // Unlike a file's mode, this knows Windows' junctions too.
	return err == nil
}

func (in *Installer) isTaken(name string) bool { return IsForeignExtension(in.extensionPath(name)) }

// decideOnForeign asks about each folder as a whole: the Node originals are
// links into a checkout, and a file written there would change that checkout.
func (in *Installer) decideOnForeign(names []string) (kept, replaced []string) {
	for _, name := range names {
		switch folder := in.extensionPath(name); {
		case !in.isTaken(name):
		case in.mayDiscard("Replace", folder, Foreign):
			replaced = append(replaced, name)
		default:
			kept = append(kept, name)
		}
	}
	return kept, replaced
}

// clearAway frees an extension's name, and loses none of its files.
func (in *Installer) clearAway(name string) error {
	folder, aside := in.extensionPath(name), in.Home.Path("extensions-replaced", name)
	switch {
	case in.DryRun:
		in.say("would update", folder)
		return nil
	case isLink(folder):
		in.say("unlinked", folder)
		return os.Remove(folder)
	case fspath.Exists(aside):
		return fmt.Errorf("cannot move %s aside, since %s exists; remove one of them", folder, aside)
	}
	if err := os.MkdirAll(filepath.Dir(aside), 0o700); err != nil {
		return err
	}
	in.say("moved", folder+" to "+aside)
	return os.Rename(folder, aside)
}

// disownForeign forgets the extensions whose place another has taken, and returns the rest.
func (in *Installer) disownForeign(names []string) (ours []string) {
	for _, name := range names {
		if !in.isTaken(name) {
			ours = append(ours, name)
			continue
		}
		in.say("kept", in.extensionPath(name)+", which is not gustlock's")
		for _, file := range []string{ProgramName(), shim.ScriptName} {
			delete(in.manifest.Files, in.manifest.key(filepath.Join(in.extensionPath(name), file)))
		}
	}
	return ours
}

func without(names, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(unwanted, name) })
}
