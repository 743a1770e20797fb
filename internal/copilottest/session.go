// Package copilottest runs the real Copilot CLI against a scripted model on
// loopback. It needs no account and no network, but npm for the first run.
package copilottest

import (
	"cmp"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/gustlock/gustlock/internal/testrepo"
)

const patience = 2 * time.Minute

// Session says how to start the CLI. Tools need no approval in it, and the
// folder is untrusted unless Env or the home's config says otherwise.
type Session struct {
	Home *testrepo.Home
	Env  []string // such as "COPILOT_MODEL=gpt-5.4", which gets apply_patch
	Dir  string   // if not the project
	Says string   // the prompt of [Session.Prompt], if it matters
}

// Command prepares the CLI at program to talk to the model at url.
func (s Session) Command(program, url string, args ...string) *exec.Cmd {
	cmd := s.Home.Command(program, append([]string{"--stream", "off", "--allow-all-tools"}, args...)...)
	cmd.Env = append(cmd.Env, "COPILOT_OFFLINE=true", "COPILOT_AUTO_UPDATE=false", "COPILOT_MODEL=scripted", "TERM=xterm",
		"COPILOT_PROVIDER_BASE_URL="+url+"/v1", "COPILOT_PKG_CACHE_HOME="+filepath.Join(cacheDir, "gustlock", "copilot-unpacked"))
	cmd.Env = append(cmd.Env, s.Env...)
	if s.Dir != "" {
		cmd.Dir = s.Dir
	}
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Path is [Copilot] for a test.
func Path(t testing.TB) string {
	t.Helper()
	program, err := Copilot()
	return need(t, program, err)
}

func (s Session) prepare(t testing.TB, steps []Step, args ...string) (*exec.Cmd, *Model) {
	t.Helper()
	program := Path(t)
	model := NewModel(steps...)
	server := httptest.NewServer(model)
	t.Cleanup(server.Close)
	t.Cleanup(func() { // A catch-up that a hook has started may be writing into the home. Without logs, none begins.
		for start := time.Now(); os.RemoveAll(s.Home.Path("~/.copilot")) != nil && time.Since(start) < patience; {
			time.Sleep(50 * time.Millisecond)
		}
	})
	return s.Command(program, server.URL, args...), model
}

// Prompt runs "copilot -p" to its end, and returns the model and what was printed.
func (s Session) Prompt(t testing.TB, steps ...Step) (*Model, string) {
	t.Helper()
	cmd, model := s.prepare(t, steps, "-p", cmp.Or(s.Says, "go"))
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	err := cmd.Start()
	if err == nil {
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		err = cmd.Wait()
	}
	if err != nil || !strings.Contains(out.String(), Done) {
		t.Fatalf("copilot did not finish the script: %v\n%s", err, out.String())
	}
	return model, out.String()
}

// Interactive starts the CLI's own screen.
func (s Session) Interactive(t testing.TB, steps ...Step) (*Model, *Terminal) {
	t.Helper()
	cmd, model := s.prepare(t, steps)
	return model, StartTerminal(t, cmd)
}

// Terminal is a program on a pseudo-terminal.
type Terminal struct {
	t    testing.TB
	tty  *os.File
	mu   sync.Mutex
	seen []byte
}

// StartTerminal runs cmd until the test ends.
func StartTerminal(t testing.TB, cmd *exec.Cmd) *Terminal {
	t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	terminal := &Terminal{t: t, tty: tty}
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		_, _ = io.Copy(terminal, tty) // It ends with an error when the last process lets go.
	}()
	t.Cleanup(func() {
		// The CLI's children write into the home folder until they have gone.
		for range 20 {
			_, _ = tty.WriteString("\x03")
			select {
			case <-drained:
			case <-time.After(500 * time.Millisecond):
			}
		}
		_, _, _ = cmd.Process.Kill(), tty.Close(), cmd.Wait()
	})
	return terminal
}

func (term *Terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.seen = append(term.seen, p...)
	return len(p), nil
}

// Spaces are dropped with the escapes, since a screen may move the cursor instead.
var invisible = regexp.MustCompile(`\x1b\[[0-9;?<>=]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(\x07|\x1b\\)|\s`)

// Await waits for text to be drawn.
func (term *Terminal) Await(text string) {
	term.t.Helper()
	var drawn string
	for start := time.Now(); time.Since(start) < patience; time.Sleep(50 * time.Millisecond) {
		term.mu.Lock()
		drawn = invisible.ReplaceAllString(string(term.seen), "")
		term.mu.Unlock()
		if strings.Contains(drawn, invisible.ReplaceAllString(text, "")) {
			return
		}
	}
	term.t.Fatalf("%q never appeared in:\n%s", text, drawn)
}

// Enter types a line, pausing so that it is not taken for a paste.
func (term *Terminal) Enter(line string) {
	term.t.Helper()
	for _, keys := range []string{line, "\r"} {
		time.Sleep(500 * time.Millisecond)
		if _, err := term.tty.WriteString(keys); err != nil {
			term.t.Fatal(err)
		}
	}
}
