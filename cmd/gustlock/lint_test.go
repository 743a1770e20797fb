package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
)

func TestCopilotSeesOnlyTheNewFinding(t *testing.T) {
	path := "PATH=" + copilottest.Linter(t, "ruff") + string(os.PathListSeparator) + os.Getenv("PATH")
	for name, test := range map[string]struct {
		routes []string
		patch  bool
	}{
		"edit, by both routes at once": {[]string{"hook file", "extension"}, false},
		"apply_patch, by hook file":    {[]string{"hook file"}, true},
		"apply_patch, by extension":    {[]string{"extension"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := newHome(t)
			for _, route := range test.routes {
				routes[route](t, h)
			}
			var old strings.Builder
			for i := range 30 {
				fmt.Fprintf(&old, "print(old%d)\n", i)
			}
			h.Write("ruff.toml", "")
			h.Write("a.py", "start = 1\n"+old.String())
			h.Write("b.py", "print(1)\n")
			env, edit := []string{path}, copilottest.Tool("edit", "path", h.Path("a.py"), "old_str", "start = 1", "new_str", "start = 1\nprint(fresh)")
			if test.patch {
				env, edit = append(env, "COPILOT_MODEL=gpt-5.4"), copilottest.Patch("*** Begin Patch\n*** Update File: a.py\n@@\n start = 1\n+print(fresh)\n*** End Patch\n")
			}
			model, _ := copilottest.Session{Home: h, Env: env}.Prompt(t, edit, copilottest.Bash("sed -i s/1/by_sed/ b.py"))
			if model.Count("This edit introduced") != 1 || !model.Heard("a.py:2:7: Undefined name `fresh` [F821]") || model.Heard("name `old") {
				t.Errorf("want the one new finding, once; the edit's result was: %s", model.Result(0))
			}
			if model.Count("This turn introduced") != 1 || !model.Heard("b.py:1:7: Undefined name `by_sed`") {
				t.Error("want the agent sent back once, for the command's edit too")
			}
		})
	}
}
