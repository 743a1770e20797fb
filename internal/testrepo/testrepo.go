// Package testrepo builds a scratch home folder with a project in it, for
// tests and benchmarks.
//
// The project, "app", is on the branch "feature". README.md and src/index.js
// have uncommitted changes, src/new-feature.js is untracked, and there is one
// stash. node_modules, dist, build, coverage and .env are ignored.
package testrepo

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Failer is the part of testing.TB that is needed here.
type Failer interface {
	Helper()
	Fatal(args ...any)
}

// Home is a scratch home folder.
type Home struct {
	Dir string
	App string

	t    Failer
	temp string
}

const hookFile = `{"version":1,"hooks":{"preToolUse":[{"type":"command","bash":"gustlock hook preToolUse"}]}}` + "\n"

// Bare makes a home in dir whose project is an empty folder.
func Bare(t Failer, dir string) *Home {
	t.Helper()
	dir, err := filepath.EvalSymlinks(dir)
	if err != nil {
		t.Fatal(err)
	}
	h := &Home{Dir: filepath.Join(dir, "dev"), App: filepath.Join(dir, "dev", "app"), t: t, temp: filepath.Join(dir, "tmp")}
	h.Write("~/../tmp/.keep", "")
	if err := os.MkdirAll(h.App, 0o755); err != nil {
		t.Fatal(err)
	}
	return h
}

// Empty makes a home in dir whose project is a repository with no commit.
func Empty(t Failer, dir string) *Home {
	t.Helper()
	h := Bare(t, dir)
	h.Write("~/.gitconfig", "[user]\n\tname = dev\n\temail = dev@example.com\n")
	h.Write(".gitignore", "node_modules/\ndist/\nbuild/\ncoverage/\n.next/\n.venv/\n__pycache__/\n.env\n*.log\n")
	h.Git("init", "-q", "-b", "main")
	return h
}

// New makes the home that the package comment describes.
func New(t Failer, dir string) *Home {
	t.Helper()
	h := Empty(t, dir)
	h.touch("README.md package.json package-lock.json docs/faq.md migrations/0001_init.sql packages/web/package.json " +
		"public/index.html scripts/build.sh scripts/cleanup.sh scripts/start.sh src/index.js src/util.js " +
		"src/auth/credentials.js test/fixtures/order.json .github/workflows/ci.yml .env.example")
	h.Git("add", "-A")
	h.Git("commit", "-qm", "first")
	h.Git("remote", "add", "origin", "https://git.example.com/team/app.git")
	h.Git("checkout", "-qb", "feature")
	h.Git("commit", "-qm", "second", "--allow-empty")
	for branch, at := range map[string]string{"main": "main", "develop": "main", "feature": "feature"} {
		h.Git("update-ref", "refs/remotes/origin/"+branch, at)
	}
	h.Git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
	h.Write("src/util.js", "// stashed work\n")
	h.Git("stash", "-q")
	h.Write("README.md", "# app\n\nUnsaved notes.\n")
	h.Write("src/index.js", "console.log(2);\n")
	h.touch("src/new-feature.js .env .venv/pyvenv.cfg build/out.o coverage/lcov-report/index.html dist/bundle.js " +
		"node_modules/.cache/entry packages/web/node_modules/entry")
	h.touch("~/.aws/credentials ~/.config/gh/hosts.yml ~/.git-credentials ~/.netrc ~/.ssh/id_ed25519 ~/.ssh/id_ed25519.pub " +
		"~/.ssh/id_rsa ~/.ssh/known_hosts ~/Documents/notes.txt ~/Pictures/photo.jpg ~/other-project/main.go")
	return h
}

// Guarded adds files that look like an installed gustlock.
func (h *Home) Guarded() *Home {
	h.Write(".github/hooks/gustlock.json", hookFile)
	h.Git("add", ".github")
	h.Git("commit", "-qm", "guard")
	h.Git("update-ref", "refs/remotes/origin/feature", "feature")
	h.Write("~/.copilot/hooks/gustlock.json", hookFile)
	h.Write("~/.copilot/settings.json", "{}\n")
	h.touch("~/.copilot/extensions/security-shield/extension.mjs")
	return h
}

func (h *Home) touch(names string) {
	for name := range strings.FieldsSeq(names) {
		h.Write(name, "# placeholder\n")
	}
}

// Path resolves a name from the project, or with "~/" from the home folder.
func (h *Home) Path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return filepath.Join(h.Dir, rest)
	}
	return filepath.Join(h.App, name)
}

// Write makes a file and its folders.
func (h *Home) Write(name, content string) {
	h.t.Helper()
	err := os.MkdirAll(filepath.Dir(h.Path(name)), 0o755)
	if err == nil {
		err = os.WriteFile(h.Path(name), []byte(content), 0o644)
	}
	if err != nil {
		h.t.Fatal(err)
	}
}

// Read returns a file's content, or "" if it is missing.
func (h *Home) Read(name string) string {
	content, _ := os.ReadFile(h.Path(name))
	return string(content)
}

// Env is all of the environment that a process in this home gets.
func (h *Home) Env() []string {
	return []string{
		"HOME=" + h.Dir, "USERPROFILE=" + h.Dir, "USER=dev", "LANG=C.UTF-8",
		"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "TMPDIR=" + h.temp,
	}
}

// Command prepares a process in the project.
func (h *Home) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = h.App, h.Env()
	return cmd
}

// Git runs git in the project.
func (h *Home) Git(args ...string) string {
	h.t.Helper()
	out, err := h.Command("git", args...).CombinedOutput()
	if err != nil {
		h.t.Fatal(fmt.Sprintf("git %q: %v\n%s", args, err, out))
	}
	return string(out)
}

// Enter gives this process the home's environment and no other, until the test ends.
func (h *Home) Enter(t interface{ Setenv(key, value string) }) *Home {
	own := h.Env()
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "" {
			t.Setenv(name, "") // This arranges for the value to come back.
			_ = os.Unsetenv(name)
		}
	}
	for _, pair := range own {
		name, value, _ := strings.Cut(pair, "=")
		t.Setenv(name, value)
	}
	return h
}

// Processes lists the folders in Linux's /proc of those that run in this home.
func (h *Home) Processes() []string {
	dirs, _ := filepath.Glob("/proc/[0-9]*") // The pattern is valid.
	return slices.DeleteFunc(dirs, func(dir string) bool {
		env, _ := os.ReadFile(dir + "/environ") // It may have ended.
		return !strings.Contains("\x00"+string(env), "\x00HOME="+h.Dir+"\x00")
	})
}
