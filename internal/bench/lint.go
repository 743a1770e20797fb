package main

import (
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// lint times both hooks of an edit against the one run of ruff that it needs.
func (b *bench) lint() {
	bin, err := copilottest.InstallLinter("ruff")
	if err != nil {
		fmt.Println("\nlint-on-edit is not timed:", err)
		return
	}
	path := os.Getenv("PATH")
	b.must(os.Setenv("PATH", bin+string(os.PathListSeparator)+path))
	for _, size := range []struct{ files, lines int }{{1, 200}, {1, 10_000}, {20, 200}} {
		b.moveHome(testrepo.Empty)
		b.edits(size.files, size.lines)
	}
	b.uncoveredEdit()
	b.must(os.Setenv("PATH", path))
}

func (b *bench) edits(files, lines int) {
	b.Write("ruff.toml", "")
	args, patch := []string{"check", "--no-cache", "--output-format=json"}, "*** Begin Patch\n"
	for i := range files {
		args, patch = append(args, fmt.Sprintf("f%d.py", i)), patch+fmt.Sprintf("*** Update File: f%d.py\n@@\n-a\n+b\n", i)
	}
	var content strings.Builder
	for i := range lines {
		if i%(lines/30) == 0 {
			fmt.Fprintf(&content, "print(old%d)\n", i)
		} else {
			fmt.Fprintf(&content, "value%d = len(str(%d))\n", i, i)
		}
	}
	write := func(round int) {
		for i := range files {
			b.Write(fmt.Sprintf("f%d.py", i), strings.Repeat("\n", round)+content.String())
		}
	}
	write(0)
	payload := b.payload("apply_patch", patch+"*** End Patch\n")
	pre := b.event("the edit's pre", "preToolUse", payload, 0)
	post := &row{name: "the edit's post, with ruff", before: func(round int) { write(round + 1) }, start: func(round int) *exec.Cmd {
		return b.postAt(round, payload)
	}}
	ruff := &row{name: "ruff alone", start: func(int) *exec.Cmd { return b.Command("ruff", args...) }}
	floor := b.table(fmt.Sprintf("edit of %d × %d lines, with old findings", files, lines), 61, pre, post, ruff)
	if median(post.cpu) < median(ruff.cpu) || b.Read("~/.copilot/gustlock/log.jsonl") != "" {
		b.Fatal("the hook failed, or did not run ruff")
	}
	extra := (median(pre.cpu) + median(post.cpu) - median(ruff.cpu)) / floor
	fmt.Printf("  both hooks take %.1f× the floor on top of one run%s\n", extra, against(extra, 8))
}

// uncoveredEdit puts programs on PATH that only record that they were started.
func (b *bench) uncoveredEdit() {
	for name := range strings.FieldsSeq("git ruff eslint biome oxlint shellcheck actionlint go golangci-lint cargo") {
		b.Write("~/traps/"+name, "#!/bin/sh\necho >> \"$HOME/started\"\n")
		b.must(os.Chmod(b.Path("~/traps/"+name), 0o700))
	}
	b.must(os.Setenv("PATH", b.Path("~/traps")))
	edit := func(name string) (pre, post *row) {
		payload := b.payload("edit", map[string]string{"path": b.Path(name), "old_str": "a", "new_str": "b"})
		return b.event("the edit's pre", "preToolUse", payload, 3), &row{
			name: "the edit's post", target: 3, before: func(round int) { b.Write(name, fmt.Sprintln(round)) },
			start: func(round int) *exec.Cmd { return b.postAt(round, payload) },
		}
	}
	pre, post := edit("notes.md")
	b.table("edit that no linter covers", 61, pre, post)
	fmt.Println("  starts no process" + outcome("none", b.Read("~/started") == ""))

	pre, post = edit("covered.py")
	b.must(pre.start(0).Run())
	post.before(0)
	if b.must(post.start(0).Run()); b.Read("~/started") == "" {
		b.Fatal("the traps do not record a linter that is started")
	}
}

func (b *bench) postAt(round int, payload string) *exec.Cmd {
	return b.fed(at(round, payload), b.gustlock, "hook", "postToolUse")
}

// at gives each round a time of its own, or it would be taken for a second route's copy.
func at(round int, payload string) string {
	return strings.Replace(payload, `"timestamp":1`, fmt.Sprintf(`"timestamp":%d`, round+1), 1)
}
