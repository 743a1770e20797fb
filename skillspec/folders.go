package skillspec

import (
	"io/fs"
	"os"
	"strings"

	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
)

const supportFolders text.Words = "scripts references templates examples tests assets"

// checkFolders reports on SKILL.md, whose list of platforms is what a script contradicts.
func checkFolders(skill *Shelved) {
	platforms := map[string]*document.Node{}
	for _, item := range skill.Root.Get("platforms").Items() {
		platforms[item.Str()] = item
	}
	for _, e := range skill.Entries {
		name := e.Name()
		if name == FileName || isIncidental(name) {
			continue
		}
		isDir := e.IsDir() || e.Type()&fs.ModeSymlink != 0 && fspath.IsDir(skill.Dir()+"/"+name)
		if isDir && !supportFolders.Has(name) {
			skill.At(0, unknownFolder, "the skill has a folder %s", text.Quote(name)).So("Nothing in it is audited or tested.").Hint("%s", suggest(name, supportFolders))
		}
		switch {
		case !isDir:
			auditScript(skill.Skill, platforms, name)
		case name == "scripts":
			_ = fs.WalkDir(os.DirFS(skill.Dir()), name, func(rel string, e fs.DirEntry, err error) error { // It returns no error but SkipDir.
				switch {
				case err != nil:
					reportUnaudited(skill.Skill, platforms["windows"], rel)
				case e.IsDir() && isIncidental(e.Name()):
					return fs.SkipDir
				case !e.IsDir():
					auditScript(skill.Skill, platforms, rel)
				}
				return nil
			})
		}
	}
}

func checkTwin(skill *Skill, windows *document.Node, rel string) {
	if stem, ok := strings.CutSuffix(rel, ".sh"); ok && !fspath.Exists(skill.Dir()+"/"+stem+".ps1") {
		skill.At(windows.Offset, scriptTwin, "%s has no twin for PowerShell", text.Quote(rel)).
			So("It cannot be run on Windows without bash.").Hint("add %s, or remove windows", text.Quote(stem+".ps1"))
	}
}
