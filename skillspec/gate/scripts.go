package gate

import (
	"os"
	"path"
	"strings"

	"github.com/gustlock/gustlock/skillspec/internal/script"
)

const dojoFolders = "skills tasks agents optional-skills cli mcp template spec .dojo"

// checkScripts leaves alone a repository that is no dojo, whose scripts have other work.
func (r *run) checkScripts() {
	if !r.Root.KeepsState() {
		return
	}
	const effect = "With a profile or DOJO_ROOT, it works on the wrong folder."
	entries, _ := os.ReadDir(r.Root.Path("scripts")) // There need be none.
	for _, e := range entries {
		if extension := path.Ext(e.Name()); e.IsDir() || extension != ".sh" && extension != ".ps1" {
			continue
		}
		file, ok := r.open("scripts/" + e.Name())
		if !ok {
			continue
		}
		if !strings.Contains(file.Content, "DOJO_ROOT") {
			file.Report(scriptRoot, "the script never mentions DOJO_ROOT").So(effect).Hint("take the dojo's paths from it")
		}
		code, _ := script.Parse(e.Name(), file.Content)
		code.Code = strings.ReplaceAll(code.Code, `\`, "/")
		for folder := range strings.FieldsSeq(dojoFolders) {
			if at := code.Find("../" + folder); at >= 0 {
				file.At(at, scriptRoot, "the path ../%s is taken from the working folder", folder).So(effect).Hint("write $DOJO_ROOT/%s", folder)
			}
		}
	}
}
