package skillspec_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/internal/dojotest"
)

// expectHouse checks the skill "mail-room" as it is, and with a BOM and CRLF.
func expectHouse(t *testing.T, files dojotest.Files, want string) {
	t.Helper()
	for _, save := range []func(string) string{strings.Clone, dojotest.Windows} {
		saved := dojotest.Files{}
		for name, content := range files {
			saved["skills/mail-room/"+name] = save(content)
		}
		house := skillspec.House{HasServer: func(id string) bool { return id == "github" }}
		dojotest.Expect(t, dojotest.New(t, saved).Load(house.Check).Skills[0].Findings, want)
	}
}

func TestKeysAndStructure(t *testing.T) {
	const description, lastKey, opening = "Sorts the mail.", "linux]", "It sorts. It does not send."
	for _, c := range []struct{ old, new, want string }{
		{"PROSE", "", ""},
		{"tier: practical\n", "", "required-key"},
		{"practical", "'core' # always", ""},
		{"practical", "optional", "tier-place"},
		{"practical", "core practical", "key-value"},
		{"workflow", "activation", ""},
		{"workflow", "worklfow", "key-value"},
		{"human", "robot", "key-value"},
		{"[windows, macos, linux]", "\n  - linux", ""},
		{"[windows, macos, linux]", "linux", "key-value"},
		{"[windows, macos, linux]", "[]", "key-value"},
		{"macos", "darwin", "key-value"},
		{"name: mail-room", "name: post-room", "key-value"},
		{description, `"Sorts: the mail."`, ""},
		{description, ">\n  Sorts the\n  mail.", ""},
		{description, ">-\n  " + strings.Repeat("word ", 40) + "end.", "description-form"},
		{description, strings.Repeat("é", 59) + ".", ""},
		{description, strings.Repeat("é", 60) + ".", "description-form"},
		{description, "Sorts the mail", "description-form"},
		{description, `""`, "required-key"},
		{description, "a: b: c", "required-key"},
		{description, "Sorts mail. Sends it.", "description-style?"},
		{description, "Sorts mail, e.g. SKILL.md files.", ""},
		{description, "Runs the mail room.", "description-style?"},
		{description, "Makes room for mail.", ""},
		{description, "A Cutting-Edge sorter.", "banned-word"},
		{description, "Tests robustness.", ""},
		{lastKey, lastKey + "\nauthor: Ann Lee (@ann), Bo (@b-o), GitHub Copilot", ""},
		{lastKey, lastKey + "\nauthor: Ann Lee", "author"},
		{lastKey, lastKey + "\nauthor: Copilot (@copilot), Ann (@ann)", "author"},
		{lastKey, lastKey + "\ntags: [a, 2026]\nconfig: [a.b]\nlicense: MIT\nverifier: traceability-sample", ""},
		{lastKey, lastKey + "\ntags: a\nconfig: [{a: b}]\nverifier: make test", "key-value key-value key-value"},
		{lastKey, lastKey + "\ntgas: [a]", "unknown-skill-key?"},
		{lastKey, lastKey + "\nmcp: {required: [github], optional: []}", ""},
		{lastKey, lastKey + "\nmcp: {optional: [gitlab], needed: []}", "mcp-id unknown-skill-key?"},
		{lastKey, lastKey + "\nmcp: [github]", "key-value"},
		{"# Sample Skill", "<!-- note -->\nSample Skill\n===", ""},
		{"# Sample Skill", "# Sample", "title"},
		{"# Sample Skill", "", "title"},
		{opening, "It sorts.", "opening?"},
		{opening, "One. Two. Three. Four.", "opening?"},
		{opening, "It runs `a. b. c.` **first.** It does\nnot send.\n\nMore. And more.", ""},
		{"## Pitfalls", "## Extra\n## Pitfalls to avoid", ""},
		{"## Pitfalls", "```\n## Pitfalls\n```", "sections"},
		{"## Pitfalls", "### Pitfalls", "sections"},
		{"PROSE", "## Pitfalls", "sections"},
		{"PROSE", "~~~\n## Pitfalls\n~~~", ""},
		{"PROSE", strings.Repeat("\n", 472), ""},
		{"PROSE", strings.Repeat("\n", 473), "skill-length"},
		{"PROSE", strings.Repeat(">", 100) + " deep", "unreadable"},
		{"## Prerequisites", "## Prerequisites\n- The `gh` CLI after `gh auth`, and curl.", ""},
		{"## Prerequisites", "## Prerequisites\n- Run `cat x` first.", "shell-tool?"},
	} {
		t.Run(c.new[:min(len(c.new), 40)], func(t *testing.T) {
			expectHouse(t, dojotest.Files{"SKILL.md": dojotest.Skill("mail-room", c.old, c.new)}, c.want)
		})
	}
}

func TestProse(t *testing.T) {
	for want, samples := range map[string][]string{
		"": {
			"First find the cause, then head for the tail.", "Test its robustness.", "Use `/add-dir` or /add-dir.", "Use tail recursion.",
			"```sh\ncat file | sed s/a/b/ # robust\n```", "    cat file", "- a\n  ```\n  curl x\n  ```", "The `head` field, `git ls-files`, `dir = 3` and `find_all`.",
			"See [this](https://example.com/curl) and cat.md.", "Pass `--mode advanced`.", "<!-- run cat -->", "Run `git branch gh`.",
			"Use `view` instead of `cat`.", "**Do not** call the shell (`cat`, `sed`).", "It inherits a login (`az`, `gh`).",
		},
		"shell-tool?": {
			"Try `cat file`.", "Then run cat on it.", "Fetch it with curl.", "- Use `find` here.", "| a | `git log | head -3` |", "Use tail to watch.",
			"> Call `Get-Content x`.", "Now find -name x.", "If it is not there, run cat.", "1. First\n   then `gh pr view`.",
		},
		"banned-word?": {"A **Powerful** tool.", "### Advanced use"},
	} {
		for _, prose := range samples {
			t.Run(prose, func(t *testing.T) {
				expectHouse(t, dojotest.Files{"SKILL.md": dojotest.Skill("mail-room", "PROSE", prose)}, want)
			})
		}
	}
}

func TestScriptsAndFolders(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"scripts/twin.sh", "echo hi # /tmp apt <<EOF\necho 'apt is a word' $((1<<2)) ./tmp \"$x/tmp\" /tmpl\n", ""},
		{"scripts/twin.sh", "#!/bin/bash\ncat <<EOF\nhi\nEOF\n", "platform"},
		{"scripts/twin.sh", "if true; then\n  sudo apt install x >\"${TMPDIR:-/tmp}/log\"\nfi\n", "platform platform"},
		{"scripts/lone.sh", "echo hi\n", "script-twin?"},
		{"scripts/a.py", "\"\"\"No fcntl here.\"\"\"\nimport os  # nor termios\nprint('an apt name')\n", ""},
		{"scripts/deep/a.py", "import fcntl\nos.kill(1, signal.SIGKILL)\nopen('/proc/1')\nrun(['systemctl', 'x'])\n", "platform platform platform platform"},
		{"scripts/tool", "#!/usr/bin/env python3\nos.setsid()\n", "platform"},
		{"scripts/a.py", "from os import path, setsid\n", "platform"},
		{"scripts/twin.sh", "osascript -e beep\n", "platform"},
		{"scripts/a.js", "// /tmp\n/* /proc */\n", ""},
		{"scripts/a.ps1", "<#\n/tmp\n#>\n", ""},
		{"references/a.md", "/tmp", ""},
		{"__pycache__/a.pyc", "", ""},
		{"docs/a.md", "", "unknown-folder?"},
	} {
		t.Run(c.name, func(t *testing.T) {
			files := dojotest.Files{"SKILL.md": dojotest.Skill("mail-room"), "scripts/twin.ps1": "", c.name: c.content}
			expectHouse(t, files, c.want)
			if c.want != "unknown-folder?" {
				files["SKILL.md"] = dojotest.Skill("mail-room", "windows, macos, ", "")
				expectHouse(t, files, map[bool]string{true: "platform?"}[strings.Contains(c.content, "osascript")])
			}
		})
	}
}

func TestLinksNoValidator(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", ".").Output()
	dojotest.Must(t, err)
	if strings.Contains(string(out), "jsonschema") {
		t.Error("the curator would pay for compiling the validator's schemas at each start")
	}
}
