package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// inDojo runs work in a dojo of copies of our own skills, a third of them with a link to a reference page.
func (b *bench) inDojo(skills int, createdBy string, work func()) {
	outer := b.Home
	dir := b.moveHome(testrepo.Empty)
	models, err := filepath.Glob("skills/*/SKILL.md")
	b.must(err)
	for i := range skills {
		model := filepath.Dir(models[i%len(models)])
		name := fmt.Sprintf("%s-%d", filepath.Base(model), i)
		b.must(os.CopyFS(b.Path("skills/"+name), os.DirFS(model)))
		content := strings.NewReplacer("name: "+filepath.Base(model), "name: "+name, " Skill\n", fmt.Sprintf(" %d Skill\n", i), "created_by: human", "created_by: "+createdBy).
			Replace(b.Read("skills/" + name + "/SKILL.md"))
		if i%3 == 0 {
			content += "\nSee [the details](references/details.md).\n"
			b.Write("skills/"+name+"/references/details.md", content)
		}
		b.Write("skills/"+name+"/SKILL.md", content)
	}
	b.must(b.Command(b.program("skillspec"), "index").Run())
	work()
	b.must(os.RemoveAll(dir))
	b.Home = outer
}

func (b *bench) program(name string) string { return filepath.Join(filepath.Dir(b.gustlock), name) }

// saying is a command whose output must hold a text, so that a broken one cannot look quick.
func (b *bench) saying(want, program string, args ...string) *row {
	start := func(int) *exec.Cmd { return b.Command(program, args...) }
	if out, err := start(0).CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
		b.Fatal(fmt.Sprintf("%s %q gave a wrong answer: %v %.500s", program, args, err, out))
	}
	return &row{name: filepath.Base(program) + " " + strings.Join(args, " "), start: start}
}

func (b *bench) skillspec() {
	peer, err := copilottest.Conda(copilottest.GH)
	if err != nil {
		fmt.Printf("\n%s was not measured: %v\n", copilottest.GH, err)
	}
	for _, skills := range []int{400, 4000} {
		b.inDojo(skills, "human", func() {
			ours := b.program("skillspec")
			lint, verify := b.saying(fmt.Sprint(skills), ours, "lint"), b.saying("all is well", ours, "verify", "spec")
			rows := []*row{lint, verify, b.saying("", ours, "index", "--check")}
			if err == nil {
				rows = append(rows, b.saying("Dry run complete", filepath.Join(peer, "gh"), "skill", "publish", "--dry-run"))
			}
			b.table(fmt.Sprintf("%d skills", skills), 15, rows...)
			if err == nil {
				ratio := median(lint.wall) / median(rows[3].wall)
				fmt.Printf("  lint takes %.2f of gh's time%s, and %.2f of its CPU\n", ratio, against(ratio, 0.5), median(lint.cpu)/median(rows[3].cpu))
			}
			ratio := median(verify.wall) / median(lint.wall)
			fmt.Printf("  verify spec takes %.1f× as long as lint%s\n", ratio, against(ratio, 2))
		})
	}
}
