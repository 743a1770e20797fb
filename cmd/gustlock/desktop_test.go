package main

import (
	"encoding/base64"
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/detach/desktoptest"
)

const copiedText = "naïve 日本語 🙂\nsecond line"

func TestCopilotCopiesToTheClipboard(t *testing.T) {
	t.Parallel()
	display, h := desktoptest.StartDisplay(t), newHome(t)
	routes["extension"](t, h)
	model, _ := copilottest.Session{Home: h, Env: []string{"DISPLAY=" + string(display)}}.Prompt(t,
		copilottest.Tool("copy_to_clipboard", "text", copiedText), copilottest.Tool("copy_to_clipboard", "text", ""))
	wantText(t, model.Result(0), "Copied 23 characters")
	wantText(t, model.Result(1), "nothing was copied")
	desktoptest.Await(t, copiedText, display.Paste) // Copilot has gone by now.
}

func TestAPromptAboutTheClipboardGetsNoNudge(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	payload := fmt.Sprintf(`{"sessionId":"s","cwd":%q,"prompt":"fix the clipboard bug"}`, h.App)
	if said := runHook(t, h.Command(program, "hook", "userPromptSubmitted", "--only", "clipboard"), payload); said != "" {
		t.Errorf("got %s", said)
	}
}

func TestCopilotCopiesThroughTheTerminalOverSSH(t *testing.T) {
	t.Parallel()
	h := newHome(t)
	routes["extension"](t, h)
	trust(h, h.App)
	model := copilottest.NewModel(copilottest.Tool("copy_to_clipboard", "text", copiedText))
	server := httptest.NewServer(model)
	defer server.Close()
	cmd := copilottest.Session{Home: h, Env: []string{"SSH_CONNECTION=stand-in"}}.Command(copilottest.Path(t), server.URL, "-p", "go")
	screen, err := pty.Start(cmd)
	if err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(2*time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	var drawn strings.Builder
	_, _ = screen.WriteTo(&drawn) // It ends with an error when the last process lets go.
	_, _ = cmd.Wait(), screen.Close()
	wantText(t, model.Result(0), "Sent 23 characters")
	wantText(t, drawn.String(), "\x1b]52;c;"+base64.StdEncoding.EncodeToString([]byte(copiedText))+"\a")
}

func TestCopilotOpensItsEditsAndDoesNotWait(t *testing.T) {
	for _, names := range [][]string{{"hook file"}, {"extension"}, {"hook file", "extension"}} {
		t.Run(strings.Join(names, " and "), func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			for _, name := range names {
				routes[name](t, h)
			}
			h.Write("~/.copilot/gustlock/config.yaml", "policies: {open-in-editor: on}")
			// This editor stays open until Copilot has gone.
			desktoptest.Script(t, h, "~/bin/code", `echo "$*" >> ~/calls; for i in $(seq 600); do [ -e ~/close ] && echo closed >> ~/calls && break; sleep 0.1; done`)
			h.Write("notes.txt", "one\ntwo\nthree\n")
			copilottest.Session{Home: h, Env: []string{"DISPLAY=stand-in", "PATH=" + desktoptest.Path(h)}}.Prompt(t,
				copilottest.Tool("edit", "path", h.Path("notes.txt"), "old_str", "two\nthree", "new_str", "two\n3"),
				copilottest.Tool("create", "path", h.Path("new.txt"), "file_text", "new\n"))
			h.Write("~/close", "")
			desktoptest.Await(t, fmt.Sprintf("--goto %s:3 %s:1\nclosed\n", h.Path("notes.txt"), h.Path("new.txt")), func() string { return h.Read("~/calls") })
		})
	}
}
