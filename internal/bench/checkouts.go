package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// checkouts times checkout-guard on repositories of several sizes.
func (b *bench) checkouts() {
	for _, size := range []struct{ files, ignored int }{{1000, 0}, {10_000, 0}, {100_000, 0}, {1000, 100_000}} {
		dir := b.moveHome(testrepo.Empty)
		b.fill("src", size.files)
		b.fill("node_modules", size.ignored)
		b.Git("add", "-A")
		b.Git("-c", "gc.auto=0", "commit", "-qm", "all")
		time.Sleep(time.Second) // git rereads files that are as new as its index.
		b.Git("status")
		b.checkout(fmt.Sprintf("checkout of %d files, and %d ignored", size.files, size.ignored), size.files == 100_000)
		b.must(os.RemoveAll(dir))
	}
}

// fill makes twenty files to a folder, three levels deep.
func (b *bench) fill(top string, files int) {
	for i := range files {
		b.Write(fmt.Sprintf("%s/m%d/p%d/f%d.go", top, i/1000, i/20, i), "package p\n")
	}
}

func (b *bench) checkout(title string, hasTarget bool) {
	call := b.shell(passing)
	// Without git on PATH, a hook that needed it would log a failure.
	withoutGit := func(r *row) *row {
		plain := r.start
		r.start = func(round int) *exec.Cmd {
			cmd := plain(round)
			cmd.Env = append(cmd.Env, "PATH=")
			return cmd
		}
		return r
	}
	session := fmt.Sprintf(`{"sessionId":"bench","cwd":%q}`, b.App)
	first := b.event("session start, the first in this checkout", "sessionStart", session, 0)
	first.before = func(int) {
		b.must(os.RemoveAll(filepath.Join(b.Path("~/.copilot/gustlock/state/v1"), "checkout-"+state.Key(b.App))))
	}
	later := b.event("session start, a later one", "sessionStart", session, 0)
	later.before = func(int) { // As in use, the last change is not from this very moment.
		time.Sleep(30 * time.Millisecond)
		b.must(b.fed(session, b.gustlock, "hook", "sessionStart").Run())
	}
	pre := withoutGit(b.event("shell call that changes nothing: pre", "preToolUse", call, 0))
	post := withoutGit(b.event("shell call that changes nothing: post", "postToolUse", call, 0))
	adds := b.event("shell call that adds one file: post", "postToolUse", call, 0)
	adds.before = func(round int) { b.Write(fmt.Sprintf("src/m0/p1/new%d.txt", round), "x") }
	status := &row{name: "git status --porcelain -uall", start: func(int) *exec.Cmd {
		return b.Command("git", "--no-optional-locks", "status", "--porcelain", "-uall")
	}}
	prompt := b.event("a prompt, without the git status that it leaves running", "userPromptSubmitted", session, 0)
	prompt.before = func(int) { b.must(status.start(0).Run()) } // The last one's git is done by then.
	think := func(int) {
		b.must(prompt.start(0).Run())
		b.must(status.start(0).Run())
		time.Sleep(200 * time.Millisecond)
	}
	opening := withoutGit(b.event("the first command of a turn: pre", "preToolUse", call, 0))
	opening.before = think
	stop := b.event("the end of a turn whose commands changed no source", "agentStop", session, 0)
	stop.before = func(int) { b.must(b.fed(call, b.gustlock, "hook", "preToolUse").Run()) }
	quiet := withoutGit(b.event("the end of a turn that ran no command", "agentStop", session, 0))
	quiet.before = think
	b.table(title, 15, status, first, later, pre, post, adds, prompt, opening, stop, quiet)
	if log := b.Read("~/.copilot/gustlock/log.jsonl"); log != "" {
		b.Fatal("a hook failed, or started git although nothing had changed:", strings.SplitN(log, "\n", 2)[0])
	}
	ratio := median(status.cpu) / (median(pre.cpu) + median(post.cpu))
	fmt.Printf("  pre and post start no git, and git status takes %.1f× their CPU", ratio)
	if hasTarget {
		fmt.Print(outcome("≥ 10", ratio >= 10))
	}
	fmt.Println()
}
