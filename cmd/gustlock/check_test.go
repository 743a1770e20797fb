package main

import (
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

const architectureRules = `{"rules": [{"from": "ui/**", "cannotImport": "^db/(?!types)", "reason": "Use a service."}]}`

func TestCheck(t *testing.T) {
	t.Parallel()
	h := testrepo.Empty(t, t.TempDir())
	check := func(dir string, code int, args ...string) string {
		t.Helper()
		cmd := h.Command(program, append([]string{"check"}, args...)...)
		cmd.Dir = h.Path(dir)
		out, _ := cmd.CombinedOutput()
		if got := cmd.ProcessState.ExitCode(); got != code {
			t.Errorf("check %q: want status %d, got %d:\n%s", args, code, got, out)
		}
		return string(out)
	}
	wantText(t, check(".", 2), "there is no .copilot-architecture.json")

	h.Write(".copilot-architecture.json", architectureRules)
	for _, name := range []string{"ui/tracked.ts", "ui/deleted.ts", "ui/node_modules/ignored.js", "api/free.ts"} {
		h.Write(name, "\nimport '../db/pool'\n")
	}
	h.Git("add", "-A")
	h.Write("ui/[id].ts", "import '../db/pool'\n")
	h.Write("ui/i.ts", "import '../db/types'\n")
	if err := os.Remove(h.Path("ui/deleted.ts")); err != nil {
		t.Fatal(err)
	}
	const finding = `: must not import "../db/pool" ("db/pool"): "Use a service." [forbidden-import]` + "\n"
	const untracked, tracked = "ui/[id].ts:1:8" + finding, "ui/tracked.ts:2:8" + finding
	for _, test := range []struct{ got, want string }{
		{check("api", 1), untracked + tracked},
		{check("ui", 1, "[id].ts", "../ui/[id].ts"), untracked},
		{check(".", 0, "api", "ui/i.ts"), ""},
	} {
		if test.got != test.want {
			t.Errorf("want:\n%sgot:\n%s", test.want, test.got)
		}
	}
	wantText(t, check(".", 2, "uii"), `"uii" is no file or folder`)
	wantText(t, check(".", 2, ".."), `".." is no file or folder`)

	if err := os.RemoveAll(h.Path(".git")); err != nil {
		t.Fatal(err)
	}
	if got := check(".", 1); got != untracked+tracked {
		t.Errorf("without git:\n%s", got)
	}
	h.Write(".copilot-architecture.json", strings.Replace(architectureRules, "[", `[{"from": "["},`, 1))
	wantText(t, check(".", 2), tracked, ".copilot-architecture.json:1:12: rule 1 is skipped")
}

func TestCopilotIsToldOfANewForbiddenImport(t *testing.T) {
	for _, tool := range []string{"edit", "apply_patch"} {
		t.Run(tool, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			routes["hook file"](t, h)
			routes["extension"](t, h)
			h.Write(".copilot-architecture.json", architectureRules)
			h.Write("ui/a.ts", "import '../db/old'\nimport '../safe/pool'\n")
			session, step := copilottest.Session{Home: h}, copilottest.Tool("edit", "path", h.Path("ui/a.ts"), "old_str", "safe", "new_str", "db")
			if tool == "apply_patch" {
				session.Env = []string{"COPILOT_MODEL=gpt-5.4"}
				step = copilottest.Patch("*** Begin Patch\n*** Update File: ui/a.ts\n*** Move to: ui/b.ts\n@@\n-import '../safe/pool'\n+import '../db/pool'\n*** End Patch\n")
			}
			model, _ := session.Prompt(t, step)
			if model.Count("must not import") != 1 || !model.Heard(`.ts:2:8: must not import "../db/pool"`) {
				t.Errorf("want the new import named, alone and once; the result was %q", model.Result(0))
			}
		})
	}
}
