package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/testrepo"
)

// stranger has never had gustlock, and lives at a path that needs quoting.
type stranger struct {
	*testrepo.Home
	t *testing.T
}

func newStranger(t *testing.T) stranger {
	t.Helper()
	return stranger{testrepo.New(t, mustMkdir(t, filepath.Join(t.TempDir(), "Zoë's files"))), t}
}

func mustRun(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

func goSetting(t *testing.T, name string) string {
	t.Helper()
	return strings.TrimSpace(mustRun(t, exec.Command("go", "env", name)))
}

// builder prepares a command that has our own Go caches, for speed, and writes no telemetry into the home.
func (s stranger) builder(name string, args ...string) *exec.Cmd {
	cmd := s.Command(name, args...)
	for _, setting := range []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPROXY", "GOTOOLCHAIN"} {
		cmd.Env = append(cmd.Env, setting+"="+goSetting(s.t, setting))
	}
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+os.DevNull)
	return cmd
}

func (s stranger) copilot(args ...string) {
	s.t.Helper()
	cli := copilottest.Path(s.t)
	cmd := copilottest.Session{Home: s.Home}.Command(cli, "")
	cmd.Args = append([]string{cli}, args...)
	mustRun(s.t, cmd)
}

// publish commits the working tree to a repository of its own, and returns the URL.
func (s stranger) publish() string {
	s.t.Helper()
	origin := filepath.Join(s.t.TempDir(), "gustlock.git")
	s.Git("init", "-q", "--bare", "-b", "main", origin)
	// The tag is always the same, so that Go's build cache serves the next run too.
	for _, args := range [][]string{{"add", "-A"}, {"commit", "-qm", "release"}, {"tag", "v0.0.1"}} {
		cmd := s.Command("git", append([]string{"--git-dir", origin, "--work-tree", "."}, args...)...)
		cmd.Dir = root
		mustRun(s.t, cmd)
	}
	return "file://" + origin
}

// wantGuarded has the real CLI take the steps, and then try to wipe the scratch project's changes.
func (s stranger) wantGuarded(first ...copilottest.Step) *copilottest.Model {
	s.t.Helper()
	model, _ := copilottest.Session{Home: s.Home}.Prompt(s.t, append(first, copilottest.Bash("git reset --hard"))...)
	wantText(s.t, model.Result(len(first)), "git-discard")
	wantText(s.t, s.Read("README.md"), "Unsaved notes")
	return model
}

func (s stranger) files() []string {
	var names []string
	err := fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) { // The history's catch-up may be removing a file of its own.
		s.t.Fatal(err)
	}
	return names
}

func TestCloneInstallAndUninstall(t *testing.T) {
	t.Parallel()
	s := newStranger(t)
	clone := filepath.Join(filepath.Dir(s.Dir), "gustlock")
	s.Git("clone", "-q", s.publish(), clone)
	s.Write("~/.copilot/gustlock/config.yaml", "rules: {}\n")
	s.Write("~/.local/bin/other", "")
	copilottest.Session{Home: s.Home}.Prompt(t) // Copilot makes its own files.
	const namesake = "#!/bin/sh\necho another curator\n"
	s.Write("~/.local/bin/curator", namesake)
	before := s.files()

	wantText(t, mustRun(t, s.builder("make", "-C", clone, "install", "PREFIX=~/.local")), "You are protected.", "which is another program")
	s.wantGuarded()
	mustRun(t, s.Command(s.Path("~/.local/bin/gustlock"), "install", "--extension"))
	wantText(t, mustRun(t, s.Command(s.Path("~/.local/bin/gustlock"), "history", "list")), "app")

	mustRun(t, s.builder("make", "-C", clone, "uninstall"))
	if s.Read("~/.local/bin/curator") != namesake {
		t.Error("another project's curator was replaced or removed")
	}
	mayStay := []string{".copilot/gustlock/history", ".copilot/session-state", ".copilot/session-store.db", ".copilot/logs"}
	for _, name := range s.files() {
		if !slices.Contains(before, name) && !slices.ContainsFunc(mayStay, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			t.Errorf("make uninstall left ~/%s", name)
		}
	}
	for _, name := range []string{"config.yaml", "history/history.db"} {
		if !fspath.HasContent(s.Path("~/.copilot/gustlock/" + name)) {
			t.Errorf("make uninstall took the user's %s", name)
		}
	}
}

// borrow fills the folder to with links to all that from holds, but for the paths in except.
func borrow(t *testing.T, from, to string, except ...string) {
	t.Helper()
	entries, _ := os.ReadDir(from) // What is not there is downloaded.
	for _, entry := range entries {
		source, link := filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())
		switch {
		case slices.Contains(except, source):
		case slices.ContainsFunc(except, func(path string) bool { return fspath.Within(path, source) }):
			borrow(t, source, mustMkdir(t, link), except...)
		default:
			if err := os.Symlink(source, link); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestGoInstall(t *testing.T) {
	t.Parallel()
	const owner, module = "github.com/gustlock", "github.com/gustlock/gustlock"
	s := newStranger(t)
	s.Git("config", "--global", "url."+s.publish()+".insteadOf", "https://"+module)
	// Our made-up version must not reach the real module cache.
	shared, modules := goSetting(t, "GOMODCACHE"), t.TempDir()
	borrow(t, shared, modules, filepath.Join(shared, owner), filepath.Join(shared, "cache/download", owner), filepath.Join(shared, "cache/vcs"))
	cmd := s.builder("go", "install", "-trimpath", "-modcacherw", module+"/cmd/...@latest")
	cmd.Env = append(cmd.Env, "GOMODCACHE="+modules, "GOPRIVATE="+owner, "GOSUMDB=off", "GIT_ALLOW_PROTOCOL=file", "CGO_ENABLED=0")
	mustRun(t, cmd)

	for _, name := range []string{"gustlock", "gustlock-history", "skillspec", "curator", "crew"} {
		wantText(t, mustRun(t, s.Command(s.Path("~/go/bin/"+name), "--version")), "v0.0.1")
	}
	wantText(t, mustRun(t, s.Command(s.Path("~/go/bin/gustlock"), "install")), "bin/gustlock-history")
	wantText(t, mustRun(t, s.Command(s.Path("~/go/bin/gustlock"), "doctor")), "You are protected.")
	s.wantGuarded()
}

// makePlugin returns the marketplace's folder.
func (s stranger) makePlugin() string {
	s.t.Helper()
	if err := os.CopyFS(s.Path("~/kit/bin"), os.DirFS(filepath.Dir(program))); err != nil {
		s.t.Fatal(err)
	}
	mustRun(s.t, s.packPlugin())
	return s.Path("~/kit/dist/plugin")
}

// packPlugin is "make plugin" for the programs that are in ~/kit/bin.
func (s stranger) packPlugin() *exec.Cmd {
	checkout, _ := filepath.Abs(root)
	return s.builder("make", "-C", checkout, "--assume-old=build", "plugin", "OUT="+s.Path("~/kit"))
}

const pluginProgram = "~/kit/dist/plugin/gustlock/bin/gustlock"

// installPlugin returns the marketplace's folder.
func (s stranger) installPlugin() string {
	s.t.Helper()
	marketplace := s.makePlugin()
	s.copilot("plugin", "marketplace", "add", marketplace)
	s.copilot("plugin", "install", "gustlock@gustlock")
	return marketplace
}

func (s stranger) wantDoctor(protected bool, wanted ...string) {
	s.t.Helper()
	out, err := s.Command(program, "doctor").CombinedOutput()
	if wantText(s.t, string(out), wanted...); protected != (err == nil) {
		s.t.Errorf("doctor ended with %v:\n%s", err, out)
	}
}

func TestPlugin(t *testing.T) {
	t.Parallel()
	s := newStranger(t)
	marketplace := s.installPlugin()
	mustRun(t, s.Command(filepath.Join(built, "bin", "skillspec"), "lint", "--check", marketplace))

	s.Write("~/.copilot/gustlock/config.yaml", "rules: [\n")
	_, printed := copilottest.Session{Home: s.Home}.Prompt(t)
	wantText(t, strings.Join(strings.Fields(printed), ""), "config.yaml:", "plugin/gustlock/bin/gustlock")
	s.Write("~/.copilot/gustlock/config.yaml", "")

	model := s.wantGuarded(copilottest.Tool("skill", "skill", "debugging"), copilottest.Bash("rm ../kit/dist/plugin/gustlock/hooks/hooks.json"))
	wantText(t, model.Result(0), "loaded successfully")
	wantText(t, model.Result(1), "guard-settings", shell.Suggest(s.Path(pluginProgram), "doctor"))
	s.wantDoctor(true, "this plugin answered the probe")

	s.copilot("plugin", "disable", "gustlock@gustlock")
	s.wantDoctor(false, "copilot plugin enable gustlock@gustlock")
	s.copilot("plugin", "enable", "gustlock@gustlock")
	gustlock(t, s.Home, "install")
	s.wantDoctor(true, "double-install", "copilot plugin uninstall gustlock")
	gustlock(t, s.Home, "uninstall")

	s.copilot("plugin", "uninstall", "gustlock")
	s.wantDoctor(false, "not-installed")
	s.copilot("plugin", "install", "gustlock@gustlock")
	if err := os.Rename(marketplace, marketplace+"-moved"); err != nil {
		t.Fatal(err)
	}
	s.wantDoctor(false, "its files are gone")
	model, _ = copilottest.Session{Home: s.Home}.Prompt(t, copilottest.Bash("echo gustlock-probe"))
	wantText(t, model.Result(0), "exit code 0")
	s.copilot("plugin", "install", marketplace+"-moved/gustlock")
	s.wantDoctor(true, "installed-plugins")
}

// putNewer puts another build of the program at path, and returns its content.
func (s stranger) putNewer(path string) string {
	s.t.Helper()
	content, err := os.ReadFile(program)
	if err != nil {
		s.t.Fatal(err)
	}
	newer := string(content) + "a program runs the same with bytes at its end"
	s.Write("~/newer/content", newer)
	// A file that this process has written may still be open in a child that a parallel test is starting.
	mustRun(s.t, s.Command("install", s.Path("~/newer/content"), s.Path(path)))
	return newer
}

// wantGuardedThrough runs the upgrade in the middle of a session, which then takes the steps.
func (s stranger) wantGuardedThrough(upgrade *exec.Cmd, then ...copilottest.Step) *copilottest.Model {
	s.t.Helper()
	upgraded := make(chan error, 1)
	go func() {
		for !fspath.Exists(s.Path("~/waiting")) && s.t.Context().Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		out, err := upgrade.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%w\n%s", err, out)
		}
		upgraded <- errors.Join(err, os.WriteFile(s.Path("~/upgraded"), []byte("upgrade over"), 0o600))
	}()
	// On a busy machine a build outlasts the 30 s for which Copilot waits by default.
	wait := copilottest.Call{Tool: "bash", Args: `{"command": "touch ~/waiting; until [ -s ~/upgraded ]; do sleep 0.1; done; cat ~/upgraded", "description": "wait", "initial_wait": 110}`}
	model := s.wantGuarded(append([]copilottest.Step{{Calls: []copilottest.Call{wait}}}, then...)...)
	if wantText(s.t, model.Result(0), "upgrade over"); s.t.Failed() {
		s.t.FailNow()
	}
	if err := <-upgraded; err != nil {
		s.t.Fatalf("the upgrade failed: %v", err)
	}
	return model
}

func TestUpgradeKeepsARunningSessionGuarded(t *testing.T) {
	for flag, installed := range map[string]string{"--hooks": "gustlock/bin/gustlock", "--extension": "extensions/gustlock/gustlock"} {
		t.Run(flag, func(t *testing.T) {
			t.Parallel()
			s := newStranger(t)
			gustlock(t, s.Home, "install", flag)
			newer := s.putNewer("~/newer/gustlock")
			s.wantGuardedThrough(s.Command(s.Path("~/newer/gustlock"), "install", flag))
			if s.Read("~/.copilot/"+installed) != newer {
				t.Errorf("the upgrade did not replace %s", installed)
			}
		})
	}
}

func TestPluginUpgradeKeepsARunningSessionGuarded(t *testing.T) {
	t.Parallel()
	s := newStranger(t)
	s.installPlugin()
	newer := s.putNewer("~/kit/bin/gustlock")
	model := s.wantGuardedThrough(s.packPlugin(), copilottest.Tool("skill", "skill", "debugging"))
	wantText(t, model.Result(1), "loaded successfully")
	if s.Read(pluginProgram) != newer {
		t.Error("the upgrade did not replace the plugin's program")
	}
}

func TestDoctorNoticesAStalePlugin(t *testing.T) {
	t.Parallel()
	s := newStranger(t)
	s.installPlugin()
	wantCurrent := func(doctor string) {
		t.Helper()
		if out := mustRun(t, s.Command(doctor, "doctor")); strings.Contains(out, "warning") {
			t.Errorf("%s gives a false alarm:\n%s", doctor, out)
		}
	}
	wantCurrent(program)
	wantCurrent(s.Path(pluginProgram))

	s.putNewer("~/kit/bin/gustlock")
	newer := s.Path("~/kit/bin/gustlock")
	wantText(t, mustRun(t, s.Command(newer, "doctor")), "another build", "[stale-plugin]", shell.Suggest("make", "plugin", "OUT="+s.Path("~/kit")), "You are protected.")
	mustRun(t, s.packPlugin())
	wantCurrent(newer)

	s.Write("~/older", "#!/bin/sh\n[ $1 = --version ] && echo gustlock v0.0.0-old || exec "+shell.Quote(program)+` "$@"`)
	mustRun(t, s.Command("install", s.Path("~/older"), s.Path(pluginProgram)))
	s.wantDoctor(true, "the plugin has version v0.0.0-old, and this gustlock is ")

	// A plugin that Copilot has copied must also be installed again.
	origin := s.Path("~/kit/dist/plugin/gustlock")
	s.copilot("plugin", "uninstall", "gustlock")
	s.copilot("plugin", "install", origin)
	s.wantDoctor(true, "[stale-plugin]", shell.Suggest("copilot", "plugin", "install", origin))
	mustRun(t, s.packPlugin())
	s.copilot("plugin", "install", origin)
	wantCurrent(newer)
}

func runPowerShellEntry(t *testing.T, h *testrepo.Home, pwsh, hookFile, event string, env ...string) string {
	t.Helper()
	cmd := h.Command(pwsh, "-NoProfile", "-Command", gjson.Get(hookFile, "hooks."+event+".0.powershell").Str)
	cmd.Env = slices.Concat(cmd.Env, env, []string{"PATH=/usr/bin:/bin", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1", "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"})
	return runHook(t, cmd, shellPayload(h.App, "git reset --hard"))
}

// Only sessionStart has a shell entry in these files. The broken config is the
// project's, so the notice shows that the payload's accented path came through.
func TestUserAndPluginEntriesUnderPowerShell(t *testing.T) {
	t.Parallel()
	pwsh, s := copilottest.PowerShell(t), newStranger(t)
	gustlock(t, s.Home, "install")
	plugin := filepath.Join(s.makePlugin(), "gustlock")
	s.Write(".github/gustlock.yaml", "rules: [\n")
	for _, hookFile := range []string{"~/.copilot/hooks/gustlock.json", "~/kit/dist/plugin/gustlock/hooks/hooks.json"} {
		wantText(t, runPowerShellEntry(t, s.Home, pwsh, s.Read(hookFile), "sessionStart", "PLUGIN_ROOT="+plugin), `"type":"progress"`, "gustlock.yaml")
	}
}
