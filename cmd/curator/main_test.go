package main

import (
	"encoding/xml"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func TestMain(m *testing.M) { os.Exit(testrepo.WithBuilt(m.Run, ".", "../skillspec")) }

const usageFile = ".dojo/skill-usage.json"

func run(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Errorf("%q: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// oldDojo has the agent's skills "a" and "b", last recorded and edited 100 days ago.
func oldDojo(t *testing.T, dir string) *testrepo.Home {
	t.Helper()
	t.Parallel()
	h, then := testrepo.Empty(t, dir), time.Now().AddDate(0, 0, -100)
	run(t, h.Command("skillspec", "init"))
	run(t, h.Command("skillspec", "add", "debugging"))
	for _, name := range []string{"a", "b"} {
		run(t, h.Command("skillspec", "new", name, "--created-by", "agent"))
		if err := os.Chtimes(h.Path("skills/"+name+"/SKILL.md"), then, then); err != nil {
			t.Fatal(err)
		}
	}
	h.Write(usageFile, fmt.Sprintf(`{"version": 1, "skills": {"a": {"uses": 1, "last_used": %q}, "b": {"uses": 1, "last_used": %[1]q}}}`, then.UTC().Format(time.RFC3339)))
	return h
}

func TestASkillThatCopilotUsesStaysActive(t *testing.T) {
	h := oldDojo(t, t.TempDir())
	use := copilottest.Tool("skill", "skill", "a")
	copilottest.Session{Home: h}.Prompt(t, use, use)
	run(t, h.Command("curator", "transition"))
	if got := gjson.Get(h.Read(usageFile), "[skills.a.state,skills.a.uses,skills.b.state]").Raw; got != `["active",3,"archived"]` {
		t.Errorf("got %s", got)
	}
	listed := run(t, copilottest.Session{Home: h}.Command(copilottest.Path(t), "http://127.0.0.1:9", "skill", "list", "--json"))
	if got := gjson.Get(listed, `#(source=="project")#.name`).Raw; got != `["a","debugging"]` {
		t.Errorf("Copilot loads %s", got)
	}
	h.Write("tasks/lessons.md", "- date: 2026-05-01\n  rule: Read [the log](gone.md) first.\n  occurrences: 3\n  status: active\n  related_skill: a\n")
	if out := run(t, h.Command("curator", "lessons", "--now")); !strings.Contains(out, "amend a") {
		t.Error(out)
	}
	run(t, h.Command("skillspec", "verify", "spec", "--check"))
}

func TestParallelRunsLoseNothing(t *testing.T) {
	h := oldDojo(t, t.TempDir())
	run(t, h.Command("curator", "pin", "a"))
	var running sync.WaitGroup
	for i := range 200 {
		running.Go(func() { run(t, h.Command("curator", "record", "a")) })
		if i%40 == 0 {
			running.Go(func() { run(t, h.Command("curator", "prune")) })
		}
	}
	running.Wait()
	log := h.Read(".dojo/curator.log")
	if uses := gjson.Get(h.Read(usageFile), "skills.a.uses").Int(); uses != 201 || strings.Count(log, " record a\n") != 200 || strings.Count(log, " archive b ") != 1 {
		t.Errorf("%d uses, and the log:\n%s", uses, log)
	}
}

func TestWritesThatFailChangeNothing(t *testing.T) {
	h := oldDojo(t, t.TempDir())
	run(t, h.Command("curator", "backup"))
	run(t, h.Command("curator", "pin", "a"))
	h.Write("tasks/lessons.md", "- date: 2026-05-01\n  rule: x\n  occurrences: 3\n  status: active\n  related_skill: a\n")
	fingerprint := func() string {
		return run(t, h.Command("bash", "-c", `find . -path ./.git -prune -o -print -type f -exec cksum {} + | sort`))
	}
	before := fingerprint()
	// With one kilobyte the small files can be written, but no backup.
	for limit, verbs := range []string{"record a,transition,backup,rollback -y,lessons", "transition,archive b,backup,rollback -y,lessons --now"} {
		for verb := range strings.SplitSeq(verbs, ",") {
			out, err := h.Command("bash", "-c", fmt.Sprintf("ulimit -f %d; exec curator %s", limit, verb)).CombinedOutput()
			if err == nil || !strings.Contains(string(out), "nothing was changed") || fingerprint() != before {
				t.Errorf("%s with %d KB: %v\n%s", verb, limit, err, out)
			}
		}
	}
}

func TestTheCommandLine(t *testing.T) {
	h := oldDojo(t, t.TempDir())
	for _, test := range []struct {
		args, input string
		code        int
		says        string
	}{
		{"", "", 0, "a          active     1        0"},
		{"status b --json", "", 0, `"next_state": "archived"`},
		{"transition --dryrun", "", 2, `did you mean "--dry-run"`},
		{"transiton", "", 2, `did you mean "transition"`},
		{"transition --copilot-home gone", "", 2, "no folder"},
		{"tick --forse", "", 2, "unknown flag"},
		{"tick --root", "", 2, "--root"},
		{"tick --root gone", "", 2, "no folder"},
		{"lessons --threshold x", "", 2, "--threshold"},
		{"pin debuging", "", 1, `did you mean "debugging"`},
		{"archive debugging", "", 1, "not agent-made"},
		{"rollback -y", "", 1, "there is no backup"},
		{"tick --dry-run", "", 0, "would: a active → archived"},
		{"archive a", "", 0, "a active → archived"},
		{"archive a", "", 0, "already archived"},
		{"promote a", "", 1, "is archived"},
		{"rollback --list", "", 0, "pre-archive a"},
		{"rollback --id ../x -y", "", 1, "there is no backup"},
		{"rollback", "n\n", 0, "Nothing was rolled back"},
		{"rollback", "y\n", 0, "put back skills/a"},
		{"report", "", 0, "3 skills: 3 active"},
	} {
		cmd := h.Command("curator", strings.Fields(test.args)...)
		cmd.Stdin = strings.NewReader(test.input)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != test.code || !strings.Contains(string(out), test.says) {
			t.Errorf("curator %s: want %d and %q, got %d:\n%s", test.args, test.code, test.says, cmd.ProcessState.ExitCode(), out)
		}
	}
}

func TestTheCronEntryWorksWithNoEnvironment(t *testing.T) {
	dir := t.TempDir() + "/it's 100% $é &"
	if err := os.Mkdir(dir, 0o755); err != nil {
		t.Fatal(err)
	}
	h := oldDojo(t, dir)
	h.Write("~/.copilot/settings.json", "{}")
	_, entry, _ := strings.Cut(run(t, h.Command("curator", "schedule", "cron")), "* * * * ")
	if strings.Count(entry, "%") != strings.Count(entry, `\%`) {
		t.Errorf("cron would cut %s", entry)
	}
	tick := func() string {
		cmd := exec.Command("/bin/sh", "-c", strings.ReplaceAll(entry, `\%`, "%")) // As cron hands it on.
		cmd.Env, cmd.Dir = []string{}, "/"
		return run(t, cmd)
	}
	if first, second := tick(), tick(); !fspath.Exists(h.Path("skills/.archive/a")) || first == "" || second != "" {
		t.Errorf("the ticks said %q and %q", first, second)
	}

	var job struct {
		Arguments []string `xml:"dict>array>string"`
	}
	if err := xml.Unmarshal([]byte(run(t, h.Command("curator", "schedule", "launchd"))), &job); err != nil || len(job.Arguments) != 6 || job.Arguments[3] != h.App {
		t.Errorf("launchd gets %q (%v)", job.Arguments, err)
	}
	if units := run(t, h.Command("curator", "schedule", "systemd")); !strings.Contains(units, `it's 100%% $$é &/dev/app" "--copilot-home"`) {
		t.Error(units)
	}
	// These cmdlets exist only on Windows, so stand-ins print what they are given.
	script := "function Register-ScheduledTask($Action) { $Action }; function New-ScheduledTaskAction($Argument) { $Argument }; function New-ScheduledTaskTrigger {}\n"
	h.Write("~/task.ps1", script+run(t, h.Command("curator", "schedule", "windows")))
	if got := run(t, h.Command(copilottest.PowerShell(t), "-NoProfile", "-File", h.Path("~/task.ps1"))); !strings.Contains(got, `"--root" "`+h.App+`"`) {
		t.Errorf("Task Scheduler gets %s", got)
	}
}

func TestNothingHeavyIsLinked(t *testing.T) {
	for dependency := range strings.FieldsSeq(run(t, exec.Command("go", "list", "-deps", "."))) {
		if dependency == "net" || strings.Contains(dependency, "jsonschema") || strings.Contains(dependency, "sqlite") {
			t.Errorf("the curator links %s", dependency)
		}
	}
}
