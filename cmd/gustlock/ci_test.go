package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/testrepo"
)

type workflowSteps struct{ Steps []struct{ Run string } }

// lastStep prepares the step's script as a runner starts one with "shell: bash".
func (w workflowSteps) lastStep(t *testing.T, h *testrepo.Home, env ...string) *exec.Cmd {
	t.Helper()
	script := w.Steps[len(w.Steps)-1].Run
	if strings.Contains(script, "${{") {
		t.Fatalf("an expression is pasted into shell text:\n%s", script)
	}
	cmd := stranger{h, t}.builder("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script)
	cmd.Env = append(append(cmd.Env, "RUNNER_TEMP="+h.Path("~/../tmp")), env...)
	return cmd
}

func TestActionAnnotates(t *testing.T) {
	t.Parallel()
	source := committedCopy(t)
	var action struct{ Runs workflowSteps }
	if err := yaml.Unmarshal([]byte(source.Read("action.yml")), &action); err != nil {
		t.Fatal(err)
	}
	h := testrepo.Empty(t, t.TempDir())
	h.Write(".github/skills/good/SKILL.md", "---\nname: good\ndescription: Use this to greet someone by name.\n---\nSay hello.\n")
	h.Write(".github/skills/cut/SKILL.md", "---\nname: cut\ndescription: Post to the #releases channel.\n---\nPost it.\n")
	for _, test := range []struct {
		command, args, want string
		status              int
	}{
		{"lint", "", "::error file=.github/skills/cut/SKILL.md,line=3", 1},
		{"lint", "--check\n\n.github/skills/good\n", "", 0},
		{"lint", "a $(touch ran)", "a $(touch ran)", 2},
		{"init", "", "lint or verify", 2},
	} {
		cmd := action.Runs.lastStep(t, h, "GITHUB_ACTION_PATH="+source.App, "SKILLSPEC_COMMAND="+test.command, "SKILLSPEC_ARGS="+test.args)
		out, err := cmd.CombinedOutput()
		if wantText(t, string(out), test.want); cmd.ProcessState.ExitCode() != test.status {
			t.Errorf("%s %q: %v, want status %d\n%s", test.command, test.args, err, test.status, out)
		}
	}
	if fspath.Exists(h.Path("ran")) {
		t.Error("a shell read the input")
	}
}

func TestCloudAgentSetupStep(t *testing.T) {
	t.Parallel()
	source := committedCopy(t)
	_, section, _ := strings.Cut(source.Read("docs/ci.md"), "## Copilot cloud agent")
	_, example, _ := strings.Cut(section, "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	var workflow struct{ Jobs map[string]workflowSteps }
	if err := yaml.Unmarshal([]byte(example), &workflow); err != nil {
		t.Fatal(err)
	}
	h := newHome(t)
	mustRun(t, workflow.Jobs["copilot-setup-steps"].lastStep(t, h, "GITHUB_PATH="+h.Path("~/path"),
		"GUSTLOCK_REPOSITORY=file://"+source.App, "GUSTLOCK_REF="+strings.TrimSpace(source.Git("rev-parse", "HEAD"))))

	entry := gjson.Get(source.Read("hooks/gustlock.json"), "hooks.preToolUse.0.bash").String()
	elsewhere := []string{"HOME=" + t.TempDir(), "PATH=" + strings.TrimSpace(h.Read("~/path")) + string(filepath.ListSeparator) + os.Getenv("PATH")}
	for _, env := range [][]string{nil, elsewhere} {
		hook := h.Command("bash", "-c", entry)
		hook.Env = append(hook.Env, env...)
		wantText(t, runHook(t, hook, shellPayload(h.App, "git reset --hard")), `"deny"`, "git-discard")
	}
}
