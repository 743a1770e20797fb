package skillspec

import (
	"errors"
	"io/fs"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gustlock/gustlock/internal/diag"
	"github.com/gustlock/gustlock/internal/document"
	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec/internal/script"
)

const (
	unixNames    = "fcntl termios os.setsid signal.SIGKILL /proc /tmp"
	unixPrograms = "osascript apt apt-get systemctl"
)

func reportUnaudited(skill *Skill, windows *document.Node, rel string) {
	if windows == nil {
		return
	}
	skill.At(windows.Offset, report.Unreadable, "%s cannot be read", text.Quote(rel)).So("Nobody can tell whether it runs on Windows.").Hint("mend or remove it")
}

// auditScript holds a file of a skill to the platforms that it lists.
func auditScript(skill *Skill, platforms map[string]*document.Node, rel string) {
	windows := platforms["windows"]
	if windows != nil {
		checkTwin(skill, windows, rel)
	}
	source, err := smallfile.Read(skill.Dir() + "/" + rel)
	if _, failed := errors.AsType[*fs.PathError](err); failed { // What is merely huge or no file is no script.
		reportUnaudited(skill, windows, rel)
	}
	code, ok := script.Parse(rel, source)
	if !ok {
		return
	}
	for what, offset := range unixUses(code) {
		line, _ := diag.Position(source, offset)
		lacking := platforms[map[string]string{"osascript": "linux", "apt": "macos", "apt-get": "macos", "systemctl": "macos"}[what]]
		switch {
		case windows != nil:
			skill.At(windows.Offset, platformAudit, "%s:%d uses %s", rel, line, what).So("The script fails on Windows.").Hint("use something portable, or remove windows")
		case lacking.Str() != "":
			skill.At(lacking.Offset, platformAudit, "%s:%d uses %s", rel, line, what).Milder(diag.Warning).
				So("The script fails on %s, unless it tests for the system first.", lacking.Str()).Hint("use something portable, or remove %s", lacking.Str())
		}
	}
}

// unixUses returns the first offset of each thing that Windows lacks.
func unixUses(code script.Script) map[string]int {
	uses := map[string]int{}
	note := func(what string, offset int) {
		if _, seen := uses[what]; !seen && offset >= 0 {
			uses[what] = offset
		}
	}
	for name := range strings.FieldsSeq(unixNames) {
		note(name, code.Find(name))
	}
	if code.Shell == nil {
		for line := range strings.Lines(code.Code) { // As in "from os import setsid".
			if words := strings.Fields(strings.NewReplacer(",", " ", "(", " ", ")", " ").Replace(line)); len(words) > 3 && words[0] == "from" && words[2] == "import" {
				for _, name := range words[3:] {
					if text.Words(unixNames).Has(words[1] + "." + name) {
						note(words[1]+"."+name, strings.Index(code.Code, line))
					}
				}
			}
		}
		// In another language a program is the first word of a string, or of a line.
		for program := range strings.FieldsSeq(unixPrograms) {
			for _, lead := range []string{`"`, "'", "sudo ", "\n"} {
				for _, end := range []string{" ", `"`, "'"} {
					if at := strings.Index(code.Code, lead+program+end); at >= 0 {
						note(program, at+len(lead))
					}
				}
			}
		}
		return uses
	}
	syntax.Walk(code.Shell, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.Redirect:
			if n.Op == syntax.Hdoc || n.Op == syntax.DashHdoc {
				note("a here-document", int(n.OpPos.Offset()))
			}
		case *syntax.CallExpr:
			for _, arg := range n.Args {
				program := path.Base(arg.Lit())
				if text.Words(unixPrograms).Has(program) {
					note(program, int(arg.Pos().Offset()))
				}
				if !text.Words("sudo env exec nohup -E -n").Has(program) && !strings.Contains(program, "=") {
					break
				}
			}
		}
		return true
	})
	return uses
}
