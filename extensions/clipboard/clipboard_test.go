package clipboard

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/detach/desktoptest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/policy"
)

const sample = "-n naïve 日本語 🙂\n\t$(two) \"lines\"\n"

func enter(t *testing.T) *testrepo.Home {
	t.Helper()
	return testrepo.Empty(t, t.TempDir()).Enter(t)
}

func call(t *testing.T, h *testrepo.Home, text any) (string, error) {
	t.Helper()
	arguments, _ := json.Marshal(map[string]any{"text": text})
	return Policy.Tools[0].Run(t.Context(), policy.NewSet(Policy).Env(h.App), arguments)
}

// desktopOf reads a system's name, and then its variables.
func desktopOf(h *testrepo.Home, setting string) desktop {
	words, env := strings.Fields(setting), map[string]string{}
	for _, pair := range words[1:] {
		name, value, _ := strings.Cut(pair, "=")
		env[name] = value
	}
	return desktop{goos: words[0], getenv: func(name string) string { return env[name] }, terminal: h.Path("~/terminal")}
}

func wantFailure(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("want an error with %q, got %v", text, err)
	}
}

func TestRealXclipStaysResidentAndTheCallReturns(t *testing.T) {
	display, h := desktoptest.StartDisplay(t), enter(t)
	t.Setenv("DISPLAY", string(display))
	t.Setenv("LANG", "C")
	for _, text := range []string{sample, strings.Repeat("é", maxSize/2)} {
		start := time.Now()
		_, err := desktopOf(h, "linux DISPLAY=:").copy(t.Context(), text)
		took := time.Since(start)
		if t.Logf("%d bytes took %v", len(text), took); err != nil || took > patience/2 {
			t.Fatalf("got %v after %v", err, took)
		}
		desktoptest.Await(t, text, display.Paste)
	}
}

func TestRealXselStandsInForABrokenXclip(t *testing.T) {
	desktoptest.Need(t, "xsel")
	display, h := desktoptest.StartDisplay(t), enter(t)
	display.Paste() // xsel offers UTF-8 only on a display where some program has named it.
	desktoptest.Script(t, h, "~/bin/xclip", `case "$*" in *-o) PATH=${PATH#*:} exec xclip "$@";; esac; exit 1`)
	t.Setenv("PATH", desktoptest.Path(h))
	t.Setenv("DISPLAY", string(display))
	if _, err := desktopOf(h, "linux DISPLAY=:").copy(t.Context(), sample); err != nil {
		t.Fatal(err)
	}
	desktoptest.Await(t, sample, display.Paste)
}

// On Linux, Set-Clipboard hands the text to xclip.
func TestRealPowerShellKeepsTheText(t *testing.T) {
	pwsh := copilottest.PowerShell(t)
	display, h := desktoptest.StartDisplay(t), enter(t)
	t.Setenv("DISPLAY", string(display))
	t.Setenv("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
	cmd := exec.Command(pwsh, desktopOf(h, "windows").copiers()[0].args...)
	cmd.Stdin = strings.NewReader(sample)
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
	desktoptest.Await(t, sample, display.Paste)
}

func TestEachSystemsProgram(t *testing.T) {
	for _, test := range []struct{ setting, program, want string }{
		{"darwin", "pbcopy", "en_US.UTF-8||é🙂"},
		{"windows", "clip.exe", "||\xff\xfe\xe9\x00\x3d\xd8\x42\xde"},
		{"linux WSL_DISTRO_NAME=Debian", "powershell.exe", "|-NoProfile -NonInteractive -Command " + setClipboard + "|é🙂"},
		{"linux WAYLAND_DISPLAY=w", "wl-copy", "|--type text/plain;charset=utf-8|é🙂"},
		{"linux WAYLAND_DISPLAY=w DISPLAY=:0", "xclip", "|-selection clipboard|é🙂"},
		{"linux SSH_TTY=t DISPLAY=localhost:10.0", "xclip", "|-selection clipboard|é🙂"},
		{"linux SSH_TTY=t TMUX=t", "tmux", "|load-buffer -w -|é🙂"},
	} {
		t.Run(test.setting, func(t *testing.T) {
			h := enter(t)
			desktoptest.Script(t, h, "~/bin/"+test.program, `{ printf '%s|%s|' "$LC_ALL" "$*"; /bin/cat; } > ~/copied`)
			t.Setenv("PATH", h.Path("~/bin"))
			if _, err := desktopOf(h, test.setting).copy(t.Context(), "é🙂"); err != nil || h.Read("~/copied") != test.want {
				t.Errorf("got %q, %v; want %q", h.Read("~/copied"), err, test.want)
			}
		})
	}
}

func TestOverSSHTheTerminalCopies(t *testing.T) {
	h := enter(t)
	for _, name := range []string{"pbcopy", "xclip", "wl-copy"} { // They would fill the server's clipboard.
		desktoptest.Script(t, h, "~/bin/"+name, "")
	}
	t.Setenv("PATH", h.Path("~/bin"))
	for _, setting := range []string{"darwin SSH_TTY=t", "linux SSH_CONNECTION=c DISPLAY=:0 WAYLAND_DISPLAY=w TMUX=t"} {
		d := desktopOf(h, setting)
		_, err := d.copy(t.Context(), sample)
		wantFailure(t, err, "no terminal")

		screen, tty, err := pty.Open()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = screen.Close(), tty.Close() })
		d.terminal = tty.Name()
		_, err = d.copy(t.Context(), strings.Repeat("a", maxTerminalSize+1))
		wantFailure(t, err, "limit over SSH")
		if said, err := d.copy(t.Context(), sample); err != nil || !strings.Contains(said, "no confirmation") {
			t.Fatalf("got %q, %v", said, err)
		}
		got := make([]byte, 200)
		n, _ := screen.Read(got)
		if want := "\x1b]52;c;" + base64.StdEncoding.EncodeToString([]byte(sample)) + "\a"; string(got[:n]) != want {
			t.Errorf("got %q, want %q", got[:n], want)
		}
	}
}

func TestFailuresAreErrors(t *testing.T) {
	h := enter(t)
	desktoptest.Script(t, h, "~/bin/xclip", `echo "Can't open display" >&2; exit 1`)
	t.Setenv("PATH", h.Path("~/bin"))
	for setting, want := range map[string]string{
		"linux":                   "no display",
		"linux DISPLAY=:0":        "xclip: exit status 1: Can't open display",
		"linux WAYLAND_DISPLAY=w": `"wl-copy" is not installed`,
	} {
		_, err := desktopOf(h, setting).copy(t.Context(), sample)
		wantFailure(t, err, want)
	}
	for text, want := range map[any]string{nil: "must be a string", 7: "must be a string", "": "not empty", strings.Repeat("a", maxSize+1): fmt.Sprint("limit is ", maxSize)} {
		_, err := call(t, h, text)
		wantFailure(t, err, want)
	}
}

func TestAnUntrustedCheckoutSuppliesNoProgram(t *testing.T) {
	h := enter(t)
	for _, name := range []string{"xclip", "pbcopy"} {
		desktoptest.Script(t, h, name, "")
	}
	t.Chdir(h.App)
	t.Setenv("PATH", "."+string(os.PathListSeparator)+h.App)
	t.Setenv("DISPLAY", "stand-in")
	_, err := call(t, h, sample)
	wantFailure(t, err, "not installed")
}

func TestRealTmuxPassesTheTextOnWithItsDefaults(t *testing.T) {
	tmux, h := desktoptest.Need(t, "tmux"), enter(t)
	socket := h.Path("~/s")
	client := h.Command(tmux, "-S", socket, "-f", os.DevNull, "new-session", "echo READY; sleep 30")
	client.Env = append(client.Env, "TERM=xterm")
	screen, err := pty.Start(client)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = h.Command(tmux, "-S", socket, "kill-server").Run(), screen.Close(), client.Wait() })
	await := func(text string) {
		for drawn, chunk := "", make([]byte, 4096); !strings.Contains(drawn, text); {
			n, err := screen.Read(chunk)
			if drawn += string(chunk[:n]); err != nil {
				t.Fatalf("%q never appeared in %q", text, drawn)
			}
		}
	}
	await("READY")
	t.Setenv("TMUX", socket+",0,0")
	if _, err := desktopOf(h, "linux SSH_TTY=t TMUX=t").copy(t.Context(), sample); err != nil {
		t.Fatal(err)
	}
	await(";" + base64.StdEncoding.EncodeToString([]byte(sample)))
}
