package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func TestMain(m *testing.M) { os.Exit(testrepo.WithBuilt(m.Run, ".")) }

func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
		return nil
	}})
}

func TestExitCodes(t *testing.T) {
	t.Parallel()
	h := testrepo.Empty(t, t.TempDir())
	h.Write("good/.github/skills/a/SKILL.md", "---\nname: a\ndescription: Fine.\n---\n")
	h.Write("warned/.copilot/skills/a/SKILL.md", "---\nname: a\ndescription: Fine.\n---\n")
	h.Write("bad/.github/skills/a/SKILL.md", "")
	for args, want := range map[string]int{
		"lint good": 0, "lint warned": 0, "lint warned --check": 1, "lint bad": 1, "lint good bad -f sarif": 1, "lint --user": 0,
		"lint gone": 2, "lint --format xml": 2, "lint --ignore nonsense": 2, "explain nonsense": 2, "verify nonsense": 2, "verify --root gone": 2, "nonsense": 2,
	} {
		got := 0
		out, err := h.Command("skillspec", strings.Fields(args)...).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			got = exit.ExitCode()
		}
		if got != want {
			t.Errorf("skillspec %s exits with %d, want %d:\n%s", args, got, want, out)
		}
	}
}

func TestEveryRuleIsExplainedAndDocumented(t *testing.T) {
	t.Parallel()
	list, err := exec.Command("skillspec", "explain").Output()
	if err != nil || len(list) == 0 {
		t.Fatal(err)
	}
	lintPage, _ := os.ReadFile("../../docs/skillspec.md")
	dojoPage, _ := os.ReadFile("../../docs/dojo.md")
	seen := map[string]bool{}
	for line := range strings.Lines(string(list)) {
		words := strings.Fields(line)
		row := "| `" + words[0] + "` | " + words[1] + " | " + strings.Join(words[2:], " ") + " |"
		help, err := exec.Command("skillspec", "explain", words[0]).Output()
		if paragraphs := strings.Split(string(help), "\n\n"); err != nil || paragraphs[1] == "" || seen[words[0]] || !strings.Contains(strings.ToLower(string(lintPage)+string(dojoPage)), strings.ToLower(row)) {
			t.Errorf("want the id used once, some help, and this row in the docs:\n%s", row)
		}
		seen[words[0]] = true
	}
}

func TestCopilotLoadsEverySkillThatWeShip(t *testing.T) {
	t.Parallel()
	h := testrepo.Empty(t, t.TempDir())
	shipped, _ := filepath.Glob("../../*skills/*/SKILL.md")
	var names []string
	for _, path := range shipped {
		names = append(names, filepath.Base(filepath.Dir(path)))
	}
	for _, args := range [][]string{append([]string{"add"}, names...), {"lint", "--check"}} {
		if out, err := h.Command("skillspec", args...).CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
	}
	out, err := copilottest.Session{Home: h}.Command(copilottest.Path(t), "http://127.0.0.1:9", "skill", "list", "--json").Output()
	if loaded := gjson.GetBytes(out, `#(source=="project")#.name`).Array(); err != nil || len(loaded) != len(names) || len(names) < 11 {
		t.Errorf("of %q Copilot loads %v (%v)", names, loaded, err)
	}
}
