package gate_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/skillspec/gate"
	"github.com/gustlock/gustlock/skillspec/internal/dojotest"
)

func TestSkillTestsAreHermetic(t *testing.T) {
	bin, err := copilottest.Conda("pytest=9.1.1")
	if errors.Is(err, exec.ErrNotFound) {
		copilottest.Skip(t, err)
	}
	dojotest.Must(t, err)
	for name, value := range map[string]string{"PATH": bin, "HOME": t.TempDir(), "TZ": "Asia/Tokyo", "MY_TOKEN": "x", "MY_API_KEY": "x"} {
		t.Setenv(name, value)
	}
	root := dojotest.New(t, files{
		skillA: "", "skills/b/SKILL.md": "", "skills/c/SKILL.md": "", "skills/c/tests/data.txt": "",
		"skills/a/tests/test_it.py": "from os import environ as e\ndef test_env():\n  assert (e['TZ'], e['LC_ALL']) == ('UTC', 'C.UTF-8')\n  assert not {'MY_TOKEN', 'MY_API_KEY'} & set(e)\n",
		"skills/b/tests/test_it.py": "def test_doomed():\n  assert False\n",
	})
	var log strings.Builder
	dojotest.Expect(t, (&gate.Gate{Root: root, Limit: time.Minute, Log: &log}).Run(t.Context(), gate.Tests).Findings, "skill-tests nothing-to-check?")
	if !strings.Contains(log.String(), "test_doomed") {
		t.Errorf("the output is %q", log.String())
	}
	for _, pattern := range []string{".pytest_cache", "skills/*/tests/.pytest_cache", "skills/*/tests/__pycache__"} {
		if left, _ := filepath.Glob(root.Path(pattern)); left != nil {
			t.Errorf("left %v", left)
		}
	}
}

func TestMissingPytestFails(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	dojotest.Expect(t, verify(t, dojotest.New(t, files{skillA: "", "skills/a/tests/test_it.py": ""}), gate.Tests), "skill-tests")
}

func TestTraceability(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	for _, c := range []struct {
		script string
		limit  time.Duration
		want   string
	}{
		{`[ "$1" = --strict ] && [ -d "$DOJO_ROOT/scripts" ]`, time.Minute, ""},
		{"exit 3", time.Minute, "traceability"},
		{"sleep 60; true", 100 * time.Millisecond, "traceability"},
	} {
		g := gate.Gate{Root: dojotest.New(t, files{"scripts/verify-traceability.sh": c.script}), Strict: true, Limit: c.limit, Log: os.Stderr}
		dojotest.Expect(t, g.Run(t.Context(), gate.Traceability).Findings, c.want)
	}
}
