package main

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/gustlock/gustlock/internal/copilottest"
)

func withPrograms(t *testing.T, shell string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := newHome(t).Command(shell, args...)
	cmd.Env = append(cmd.Env, "TERM=dumb", "PATH="+filepath.Dir(program)+":"+os.Getenv("PATH"))
	return cmd
}

func TestTabInBash(t *testing.T) {
	t.Parallel()
	lines := map[string]string{
		"gustlock ins":                     "gustlock install",
		"gustlock install --repo --dr":     "gustlock install --repo --dry-run",
		"gustlock ext":                     "gustlock ext",
		"gustlock history sea":             "gustlock history search",
		"gustlock history search --he":     "gustlock history search --help",
		"gustlock completion z":            "gustlock completion zsh",
		"skillspec lint --format sa":       "skillspec lint --format sarif",
		"skillspec lint --format=sa":       "skillspec lint --format=sarif",
		"skillspec verify -f json --fix a": "skillspec verify -f json --fix a",
		"skillspec verify -f json ac":      "skillspec verify -f json actions",
		"skillspec lint READ":              "skillspec lint README.md",
		"curator --root status roll":       "curator --root status rollback",
		"curator prune --copilot-h":        "curator prune --copilot-home",
	}
	var keys strings.Builder
	keys.WriteString(`for name in gustlock skillspec curator; do eval "$($name completion bash)"; done` + "\n")
	for typed := range lines {
		keys.WriteString(typed + "\t\x05 END\x01echo GOT \n") // Between Ctrl-E and Ctrl-A, so that the line is printed and not run.
	}
	cmd := withPrograms(t, "bash", "--noprofile", "--norc", "-i")
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = terminal.Close() })
	if _, err := terminal.WriteString(keys.String() + "exit\n"); err != nil {
		t.Fatal(err)
	}
	screen, _ := io.ReadAll(terminal) // It ends with an error when the shell does.
	if err := cmd.Wait(); err != nil {
		t.Fatalf("%v\n%s", err, screen)
	}
	for _, want := range lines {
		wantText(t, string(screen), "\nGOT "+want+" END")
	}
}

func TestTabInPowerShell(t *testing.T) {
	t.Parallel()
	const script = `gustlock completion powershell | Out-String | Invoke-Expression
		foreach ($line in 'gustlock history sea', 'gustlock completion ') { (TabExpansion2 $line $line.Length).CompletionMatches.CompletionText }`
	wantText(t, mustRun(t, withPrograms(t, copilottest.PowerShell(t), "-NoProfile", "-Command", script)), "search\nbash\nzsh\n")
}

func TestCompletionHelpNamesItsProgram(t *testing.T) {
	t.Parallel()
	wantText(t, mustRun(t, withPrograms(t, "bash", "-c", "curator completion --help")), `eval "$(curator completion bash)"`)
}
