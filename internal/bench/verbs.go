package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// verb is a command that must succeed. In its words, ROUND stands for the round.
func (b *bench) verb(program string, args ...string) *row {
	return &row{name: program + " " + strings.Join(args, " "), stops: new(false), start: func(round int) *exec.Cmd {
		words := make([]string, len(args))
		for i, arg := range args {
			words[i] = strings.ReplaceAll(arg, "ROUND", fmt.Sprint(round))
		}
		return b.Command(b.program(program), words...)
	}}
}

func (b *bench) commands() {
	b.table("commands", 15, b.verb("gustlock", "explain", "git status"), b.verb("gustlock", "rules"), b.verb("gustlock", "install"),
		b.verb("gustlock", "doctor"), b.verb("gustlock", "log"), b.verb("gustlock", "uninstall"), b.verb("gustlock", "completion", "bash"), b.verb("skillspec", "explain", "cut-value"))
	for _, size := range []int{10, 100} {
		b.inProject(func() { b.crowdedVerbs(size) })
	}
	for _, skills := range []int{30, 300} {
		b.inDojo(skills, "agent", func() { b.dojoVerbs(skills) })
	}
}

// crowdedVerbs times the commands that read a home with so many other hook files, extensions and
// trusted folders, and ten times as many stops.
func (b *bench) crowdedVerbs(size int) {
	var folders []string
	for i := range size {
		b.Write(fmt.Sprintf("~/.copilot/hooks/other%d.json", i), `{"version":1,"hooks":{"sessionStart":[{"type":"command","bash":"true"}]}}`)
		b.Write(fmt.Sprintf("~/.copilot/extensions/other%d/extension.mjs", i), b.source(4<<10))
		folders = append(folders, fmt.Sprintf("%q", b.Path(fmt.Sprint("~/project", i))))
	}
	b.Write("~/.copilot/config.json", `{"trustedFolders":[`+strings.Join(folders, ",")+"]}")
	for range 10 * size {
		b.must(b.fed(b.shell("rm -rf .git"), b.gustlock, "hook", "preToolUse").Run())
	}
	b.table(fmt.Sprintf("a log of %d stops", 10*size), 9, b.verb("gustlock", "log")) // uninstall removes it.
	b.table(fmt.Sprintf("%d other hook files and extensions", size), 9, b.verb("gustlock", "install"), b.verb("gustlock", "doctor"), b.verb("gustlock", "uninstall"))
}

// dojoVerbs times the commands that have no target of their own. Each round leaves the dojo nearly as it was.
func (b *bench) dojoVerbs(skills int) {
	names, err := os.ReadDir(b.Path("skills"))
	b.must(err)
	optional, err := filepath.Glob("optional-skills/*/SKILL.md")
	b.must(err)
	name, added := names[0].Name(), filepath.Base(filepath.Dir(optional[0]))
	add := b.verb("skillspec", "add", added)
	add.before = func(int) {
		for _, dir := range []string{"skills/", "optional-skills/"} {
			b.must(os.RemoveAll(b.Path(dir + added)))
		}
	}
	promote := b.verb("curator", "promote", name)
	rows := []*row{b.verb("skillspec", "init"), b.verb("skillspec", "new", "fresh-ROUND"), add, b.verb("skillspec", "index"), b.verb("skillspec", "verify", "actions")}
	for _, verb := range []string{"record", "pin", "unpin", "archive", "restore"} {
		rows = append(rows, b.verb("curator", verb, name))
	}
	rows = append(rows, promote, b.verb("curator", "status"), b.verb("curator", "report"), b.verb("curator", "lessons"), b.verb("curator", "schedule"),
		b.verb("curator", "backup"), b.verb("curator", "rollback", "--dry-run"))
	b.table(fmt.Sprintf("a dojo of %d skills", skills), 9, rows...)
}
