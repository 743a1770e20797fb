package curator

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/testrepo"
)

const crashVariable = "CURATOR_TEST_CRASH" // the root, the verb, and the step at which to die

var crashVerbs = map[string]func(*dojo) error{
	"transition": func(d *dojo) error { return d.Tick(ctx, true) },
	"rollback":   func(d *dojo) error { return d.Rollback(ctx, "20260520T090000Z") },
}

// TestKilled is the process that is killed.
func TestKilled(t *testing.T) {
	order := strings.Split(os.Getenv(crashVariable), "\n")
	if len(order) < 3 {
		t.Skip("it is started by TestAKillAtAnyStepLosesNothing")
	}
	d := openDojo(t, &testrepo.Home{Dir: order[0] + "/..", App: order[0]})
	left, _ := strconv.Atoi(order[2])
	d.wait(100)
	d.Settings.BackupKeep = 1
	d.step = func() {
		if left--; left < 0 {
			self, _ := os.FindProcess(os.Getpid())
			d.must(self.Kill())
			select {}
		}
	}
	d.must(crashVerbs[order[1]](d))
}

func crashDojo(t *testing.T, verb string) *dojo {
	d := newDojo(t)
	d.add("a", "b", "edited")
	d.write("skills/a/references/more.md", "more")
	d.write("tasks/lessons.md", lessonText("edited", "Test first.", 3))
	for _, name := range []string{"a", "b", "edited"} {
		d.must(d.Record(ctx, name))
	}
	_, err := d.Root.Load(nil).UpdateIndex()
	d.must(err)
	d.says(d.Lessons(ctx, 3, false))
	d.says(d.Backup(ctx, "manual"))
	d.wait(100)
	d.Settings.BackupKeep = 1
	if verb == "rollback" {
		d.Settings.BackupKeep = 2
		d.says(d.Tick(ctx, true))
		d.Settings.BackupKeep = 1
	}
	return d
}

// killAt reports whether the verb had that many steps.
func (d *dojo) killAt(verb string, step int) bool {
	victim := exec.Command(os.Args[0], "-test.run=^TestKilled$")
	victim.Env = append(os.Environ(), fmt.Sprint(crashVariable, "=", d.App, "\n", verb, "\n", step))
	if out, err := victim.CombinedOutput(); victim.ProcessState.Exited() && err != nil {
		d.t.Fatalf("%s", out)
	}
	return !victim.ProcessState.Exited()
}

func TestWhatIsWrittenAfterAKillIsNotLost(t *testing.T) {
	for verb := range crashVerbs {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			for step := 0; ; step++ {
				d := crashDojo(t, verb)
				if !d.killAt(verb, step) {
					return
				}
				mine := map[string]string{"skills/a/SKILL.md": skillText("a", "human"), "skills/edited/SKILL.md": skillText("edited", "human"), "tasks/lessons.md": "mine"}
				for path, content := range mine {
					d.write(path, content)
				}
				_, err := d.Statuses(ctx, "")
				d.must(err)
				for path, content := range mine {
					if d.Read(path) != content || !strings.Contains(d.places()+" ", "b ") {
						t.Fatalf("killed at step %d, %s or b is lost: %s\n%s", step, path, d.places(), &d.warned)
					}
				}
			}
		})
	}
}

func TestAnEditDuringARunStopsIt(t *testing.T) {
	for _, path := range []string{"tasks/lessons.md", "skills/edited/SKILL.md", "skills/a/new.md"} {
		d := crashDojo(t, "transition")
		d.step = func() { d.write(path, "mine") }
		d.refuses(d.Tick(ctx, true), "was edited meanwhile")
		d.equal([]string{"mine", "a b edited", "manual"}, []string{d.Read(path), d.places(), d.reasons()})
	}
}

func TestAKillAtAnyStepLosesNothing(t *testing.T) {
	for verb, run := range crashVerbs {
		t.Run(verb, func(t *testing.T) {
			t.Parallel()
			files := func(d *dojo) map[string]string {
				return d.snapshot("skills", "skills.md", "tasks", usagePath, ".dojo/curator.log", ".dojo/"+pendingFile, ".dojo/"+stagingDir)
			}
			whole := crashDojo(t, verb)
			before := files(whole)
			whole.says(run(whole))
			after := files(whole)
			finished := 0
			for step := 0; ; step++ {
				d := crashDojo(t, verb)
				if !d.killAt(verb, step) {
					if d.equal(after, files(d)); finished < 8 || finished == step {
						t.Errorf("%d of %d kills left a job to finish", finished, step)
					}
					return
				}
				_, err := d.Statuses(ctx, "") // Any verb finishes the job.
				if d.must(err); maps.Equal(before, files(d)) {
					d.says(run(d))
				} else {
					finished++
				}
				if d.equal([]any{after, whole.reasons()}, []any{files(d), d.reasons()}); t.Failed() {
					t.Fatalf("killed at step %d", step)
				}
			}
		})
	}
}

func TestAMoveThatFailsUndoesTheOthers(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	d.must(d.Record(ctx, "a"))
	d.write("skills/.archive", "a file in the way")
	d.wait(100)
	before := d.backedUpFiles()
	if err := d.Transition(ctx); err == nil {
		t.Error("it succeeded")
	}
	d.equal(before, d.backedUpFiles())
	d.must(os.Remove(d.Path("skills/.archive")))
	d.write(".dojo/logs", "another")
	before = d.backedUpFiles()
	d.refuses(d.Transition(ctx), "nothing was changed")
	delete(before, "skills/.archive")
	got := d.backedUpFiles()
	delete(got, "skills/.archive")
	d.equal([]any{before, ""}, []any{got, d.reasons()})
}
