// Package desktoptest gives tests a display of their own, and stand-ins for desktop programs.
package desktoptest

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// Need returns the path of a real program, or calls [copilottest.Skip].
func Need(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		copilottest.Skip(t, err)
	}
	return path
}

// Display is a running Xvfb, as DISPLAY names it.
type Display string

// StartDisplay runs Xvfb until the test ends. A resident xclip ends with it.
func StartDisplay(t *testing.T) Display {
	t.Helper()
	Need(t, "xclip")
	cmd := exec.Command(Need(t, "Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset")
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = cmd.Process.Signal(syscall.SIGTERM), cmd.Wait() })
	number, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatalf("Xvfb gave no display: %v", err)
	}
	return Display(":" + strings.TrimSpace(number))
}

// Paste returns the clipboard's text.
func (d Display) Paste() string {
	out, _ := exec.Command("xclip", "-display", string(d), "-selection", "clipboard", "-o").Output() // It fails on an empty clipboard.
	return string(out)
}

// Script writes a shell script, under a name as [testrepo.Home.Path] takes it.
func Script(t *testing.T, h *testrepo.Home, name, body string) {
	t.Helper()
	h.Write(name, "#!/bin/sh\n"+body+"\n")
	if err := os.Chmod(h.Path(name), 0o755); err != nil {
		t.Fatal(err)
	}
}

// Path is a PATH that has the home's "bin" first.
func Path(h *testrepo.Home) string {
	return h.Path("~/bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
}

// Await waits for what a detached program does.
func Await(t *testing.T, want string, get func() string) {
	t.Helper()
	got := get()
	for start := time.Now(); got != want && time.Since(start) < 10*time.Second; got = get() {
		time.Sleep(10 * time.Millisecond)
	}
	if got != want {
		t.Fatalf("got  %.2000q\nwant %.2000q", got, want)
	}
}
