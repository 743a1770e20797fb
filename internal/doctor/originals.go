package doctor

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/install"
	"github.com/gustlock/gustlock/internal/jsontext"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/shim"
)

// originalNames holds the policies that the Node extensions knew by another name.
var originalNames = map[string]string{"open-in-editor": "open-in-vs-code", "clipboard": "copy-to-clipboard-tool"}

// checkOriginals finds the Node extensions that our policies replace.
func (d *doctor) checkOriginals() {
	manifestPath, artifacts := operatorManifest()
	var recorded []string
	for _, p := range d.Set.Policies {
		name := cmp.Or(originalNames[p.Name], p.Name)
		for _, folder := range []string{d.Home.Path("extensions", name), filepath.Join(d.env.Root, ".github", "extensions", name)} {
			if fspath.Exists(filepath.Join(folder, shim.ScriptName)) && install.IsForeignExtension(folder) {
				d.add(diag.Warning, "node-original", folder, "this Node extension does the job of gustlock's "+p.Name+", so both may act, and its refusals stand",
					"move it out of "+filepath.Dir(folder)+"; if it is a link, remove only the link")
			}
		}
		if artifacts.Get("extensions/" + name).Exists() {
			recorded = append(recorded, name)
		}
	}
	if len(recorded) > 0 {
		d.add(diag.Note, "operator-manifest", manifestPath, "the operator's setup installed these Node extensions, and brings them back when it runs again: "+strings.Join(recorded, ", "),
			"run gustlock doctor after each such setup; gustlock history import takes over the old conversations")
	}
}

func operatorManifest() (path string, artifacts jsontext.Object) {
	path = filepath.Join(capture.OperatorFolder(), "install-manifest.json")
	content, _ := smallfile.Read(path) // The operator too takes a missing or broken file for empty.
	manifest, _ := jsontext.Parse(content)
	return path, jsontext.Members(manifest.Get("artifacts"))
}
