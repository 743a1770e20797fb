package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/gustlock/gustlock/internal/copilottest"
)

// example returns the manual's block in that language.
func example(t *testing.T, language string) string {
	t.Helper()
	page, err := os.ReadFile("../../docs/crew.md")
	_, rest, found := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "```"+language+"\n")
	if err != nil || !found {
		t.Fatalf("no block of %s: %v", language, err)
	}
	block, _, _ := strings.Cut(rest, "```")
	return block
}

func TestTheManualsExamples(t *testing.T) {
	u := newUser(t, copilottest.Models{"parser": script(create("go.mod", "module parser\n"), create("parser.go", "package parser\n"))})
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	u.env = append(u.env, "GOCACHE="+strings.TrimSpace(string(cache)))
	u.Write("~/.config/go/telemetry/mode", "off")
	for _, exchange := range strings.Split(example(t, "console"), "$ crew ")[1:] {
		line, printed, _ := strings.Cut(exchange, "\n")
		args, err := shell.Fields(line, nil)
		if err != nil {
			t.Fatal(err)
		}
		u.want(0, args, strings.TrimSpace(printed))
	}
	wantEqual(t, "the merged file", u.Read("parser.go"), "package parser\n")

	u.Write("tasks/board/003-queue-uploads.md", "---\nstatus: done\n---\n")
	u.Write("tasks/board/004-retry-failed-uploads.md", example(t, "markdown"))
	u.want(0, words("approve", "4"), "npm test", "gpt-5.4", "200 AI credits")
}
