//go:build linux

package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
)

// processes lists those of this user's home whose command line has the text.
func (u *user) processes(text string) (pids []int) {
	for _, dir := range u.Processes() {
		if line, _ := os.ReadFile(dir + "/cmdline"); strings.Contains(strings.ReplaceAll(string(line), "\x00", " "), text) {
			pid, _ := strconv.Atoi(filepath.Base(dir))
			pids = append(pids, pid)
		}
	}
	return pids
}

const theRunner, theCopilot = " runner ", " --headless "

func (u *user) kill(texts ...string) {
	u.t.Helper()
	var pids []int
	for _, text := range texts {
		if pids = append(pids, u.processes(text)...); len(pids) == 0 {
			u.t.Fatalf("no process has %q", text)
		}
	}
	for _, pid := range pids {
		_ = syscall.Kill(pid, syscall.SIGKILL) // It may have gone with the last.
	}
}

func (u *user) awaitEndOf(text string) {
	u.t.Helper()
	u.await("the end of "+text, func() bool { return len(u.processes(text)) == 0 })
}

func TestAKillInMidTaskLosesAndRepeatsNothing(t *testing.T) {
	for name, victims := range map[string][]string{"the runner": {theRunner}, "Copilot": {theCopilot}, "both": {theRunner, theCopilot}} {
		t.Run(name, func(t *testing.T) {
			var requests []string
			model := script(create("before.txt", "1"), bash("echo ran >> ~/count; sleep 1; touch ~/began; sleep 777"), create("after.txt", "2"))
			u := newUser(t, copilottest.Models{"survive": record(&requests, model)})
			id := u.add("survive it", "--allow-all", "--check", "test -f after.txt")
			u.awaitFile("~/began")
			u.want(0, words("send", id, "Mind the gap."))
			waiting := u.crew("wait", id)
			if name != "both" { // As after a reboot, nobody is waiting then.
				if err := waiting.Start(); err != nil {
					t.Fatal(err)
				}
			}
			if u.kill(victims...); name != "both" {
				wantEqual(t, "the end of wait", waiting.Wait(), nil)
			}
			u.wait(0, id)
			wantEqual(t, "the change", u.changed(id), "after.txt before.txt")
			wantEqual(t, "the runs of the command", u.Read("~/count"), "ran\n")
			wantEqual(t, "the commits", u.Git("rev-list", "--count", "HEAD..crew/"+id), "1\n")
			last := requests[len(requests)-1]
			for text, times := range map[string]int{"survive it": 1, "Mind the gap.": 1, "Your work was interrupted": 1} {
				wantEqual(t, "the count of "+text, strings.Count(last, text), times)
			}
			wantText(t, last, "before.txt")
			wantEqual(t, "the commands left running", len(u.processes("sleep 777")), 0)
			u.awaitEndOf(theCopilot)
		})
	}
}

func TestAKillDuringTheCheckRunsOnlyTheCheckAgain(t *testing.T) {
	model := script(create("a.txt", "a"), bash("touch scratch.txt"))
	u := newUser(t, copilottest.Models{"survive": model})
	id := u.add("survive", "--check", "test -f ~/began || { touch ~/began; sleep 778; }")
	u.awaitFile("~/began")
	u.kill(theRunner)
	u.awaitEndOf("sleep 778")
	u.wait(0, id, "scratch.txt")
	wantEqual(t, "the rounds", u.fact(id, "rounds").Int(), 1)
	wantEqual(t, "the change", u.changed(id), "a.txt")
}

func TestAQuestionOutlivesTheRunner(t *testing.T) {
	model := script(bash("touch ~/allowed"), bash("touch ~/allowed"))
	u := newUser(t, copilottest.Models{"ask": model})
	id := u.add("ask")
	u.wait(3, id)
	u.kill(theRunner)
	u.awaitEndOf(theCopilot)
	u.wait(3, id, "touch ~/allowed")
	wantEqual(t, "a runner with nothing to do", u.store().HasRunner(), false)
	u.want(0, words("send", id, "yes"))
	u.wait(0, id)
	wantEqual(t, "hearing the answer", model.Count("the user now allows it"), 1)
	wantEqual(t, "the file", fspath.Exists(u.Path("~/allowed")), true)
}

func TestCancelStopsTheWorkerAndKeepsItsWork(t *testing.T) {
	model := script(create("a.txt", "a"), bash("touch ~/began; sleep 779"), create("b.txt", "b"))
	u := newUser(t, copilottest.Models{"slow": model})
	id := u.add("slow", "--allow-all")
	checking := u.add("check", "--check", "touch ~/checking; sleep 780")
	keeper := u.add("keep the runner", "--check", "sleep 781")
	u.awaitFile("~/began")
	u.awaitFile("~/checking")
	u.want(1, words("finish", id), "wait for it, or cancel it")
	u.want(4, words("wait", "--timeout", "100ms"))
	u.want(0, words("cancel", id, checking), id+" is cancelled", checking+" is cancelled")
	u.awaitEndOf("sleep 779")
	u.awaitEndOf("sleep 780")
	u.wait(1, id, "cancelled")
	wantEqual(t, "the untracked files", u.fact(id, "untracked.@ugly").Raw, `["a.txt"]`)
	wantEqual(t, "the other task", u.fact(keeper, "state").Str, "running")
	u.want(0, words("send", id, "Go on after all."))
	u.want(0, words("show", id, "--follow"), "Cancelled.", "create b.txt", "is done")
	wantEqual(t, "the change", u.changed(id), "a.txt b.txt")
}

func TestCancelAfterACrashStopsItsCommands(t *testing.T) {
	u := newUser(t, copilottest.Models{"slow": script(bash("touch ~/began; sleep 782"))})
	id := u.add("slow", "--allow-all")
	u.awaitFile("~/began")
	u.kill(theRunner, theCopilot)
	u.want(0, words("cancel", id))
	u.awaitEndOf("sleep 782")
}

func TestADetachedCommandEndsWithTheTask(t *testing.T) {
	detach := step{Calls: []copilottest.Call{{Tool: "bash", Args: `{"command":"touch began; sleep 783","description":"x","mode":"async","detach":true}`}}}
	u := newUser(t, copilottest.Models{"serve": script(detach, bash("sleep 1"))})
	u.wait(0, u.add("serve"), "began")
	u.awaitEndOf("sleep 783")
}
