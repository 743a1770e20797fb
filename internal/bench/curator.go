package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
)

func (b *bench) curator() {
	logs, maker := copilot.Home(filepath.Join(b.scratch, "logs")), b.newLogMaker()
	for i := range 2000 {
		maker.log(i, "/work/other", time.Now().AddDate(0, 0, -200)).Event("skill.invoked", logtest.Data{"path": "/work/other/skills/a/SKILL.md"}).Save(b, logs)
	}
	for _, skills := range []int{300, 3000} {
		b.inDojo(skills, "agent", func() { b.curatorWith(skills, logs) })
	}
	b.must(os.RemoveAll(string(logs)))
}

// curatorWith has a third of the skills fresh, a third stale and a third due for the archive.
func (b *bench) curatorWith(skills int, logs copilot.Home) {
	names, err := os.ReadDir(b.Path("skills"))
	b.must(err)
	var entries []string
	for i, name := range names {
		used := time.Now().AddDate(0, 0, -[]int{1, 45, 100}[i%3])
		entries = append(entries, fmt.Sprintf(`%q: {"uses": 1, "last_used": %q}`, name.Name(), used.UTC().Format(time.RFC3339)))
	}
	b.must(b.Command("find", "skills", "-exec", "touch", "-t", "202001010000", "{}", "+").Run())
	verb := func(args ...string) *row {
		return &row{name: "curator " + strings.Join(args, " "), start: func(int) *exec.Cmd {
			cmd := b.Command(b.program("curator"), args...)
			cmd.Env = append(cmd.Env, "COPILOT_HOME="+string(logs))
			return cmd
		}}
	}
	began := time.Now()
	b.must(verb("transition").start(0).Run())
	firstRun := time.Since(began)
	usage := `{"version": 1, "skills": {` + strings.Join(entries, ",\n") + "}}"

	tar := &row{name: "tar czf", start: func(int) *exec.Cmd { return b.Command("tar", "czf", b.Path("~/skills.tgz"), "skills") }}
	tar.before = func(round int) {
		archived, _ := filepath.Glob(b.Path("skills/.archive/*"))
		if round > 0 && len(archived) != skills/3 {
			b.Fatal(fmt.Sprintf("the transition archived %d skills", len(archived)))
		}
		for _, dir := range archived {
			b.must(os.Rename(dir, b.Path("skills/"+filepath.Base(dir))))
		}
		b.must(b.Command(b.program("skillspec"), "index").Run())
		b.Write(".dojo/skill-usage.json", usage)
	}
	transition, tick := verb("transition"), verb("tick")
	tick.name, tick.target = "curator tick, not due", 3
	b.table(fmt.Sprintf("%d skills, 2,000 logs already read", skills), 9, tar, transition, verb("status"), verb("record", names[0].Name()), verb("rollback", "--dry-run"))
	ratio := median(transition.wall) / median(tar.wall)
	fmt.Printf("  transition takes %.1f× as long as tar%s, and %.1f× its CPU; reading the logs at first took %.1f s\n",
		ratio, against(ratio, 3), median(transition.cpu)/median(tar.cpu), firstRun.Seconds())
	b.table(fmt.Sprintf("%d skills", skills), 200, tick)
}
