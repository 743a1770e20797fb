package curator

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/skillspec"
)

func TestALife(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	d.write("optional-skills/b/SKILL.md", strings.Replace(skillText("b", "agent"), "\ntier: practical", "\ntier: optional", 1))
	d.must(d.Record(ctx, "a"))
	_, err := d.Root.Load(nil).UpdateIndex() // It must leave the curator something to do.
	d.must(err)
	d.wait(30)
	d.equal("", d.says(d.Transition(ctx)))
	d.wait(1)
	d.equal("a active → stale (last_used=2026-05-20T09:00:00Z)\n", d.says(d.Transition(ctx)))
	d.equal("", d.reasons())

	d.wait(90) // b was never used, and ages from the first run.
	before := d.snapshot(".")
	d.DryRun = true
	planned := d.says(d.Transition(ctx))
	d.equal(before, d.snapshot("."))
	d.DryRun = false
	d.equal(strings.ReplaceAll(planned, "would: ", ""), d.says(d.Transition(ctx)))
	d.equal("would: a stale → archived (last_used=2026-05-20T09:00:00Z)\nwould: b active → archived (last_used=never)\n", planned)
	d.equal([]string{".archive/a .archive/b", "pre-transition", "2026-09-18T09:00:00Z"}, []string{d.places(), d.reasons(), d.stored("skills.a.archived_at")})
	d.equal(false, strings.Contains(d.Read("skills.md"), "`a`"))
	d.equal(`[{"skill":"a","action":"archived","detail":"last_used=2026-05-20T09:00:00Z"},{"skill":"b","action":"archived","detail":"last_used=never"}]`,
		gjson.Get(d.Read(".dojo/logs/curator/20260918T090000Z-transition/run.json"), "actions|@ugly").Raw)

	d.must(d.Record(ctx, "b"))
	d.equal("archived", d.stored("skills.b.state"))
	d.says(d.Restore(ctx, "a"))
	d.says(d.Restore(ctx, "b"))
	d.wait(30)
	d.equal("", d.says(d.Transition(ctx)))
	d.equal("optional-skills/b a", d.places())
	d.contains(d.Read("skills.md"), "`a`", "2 production skills")
	d.contains(d.Read(".dojo/curator.log"), "2026-05-20T09:00:00Z record a\n", " stale a\n", ` backup 20260918T090000Z reason="pre-transition"`,
		" archive a (from skills/a, reason=auto-archive last_used=2026-05-20T09:00:00Z)\n", " restore b → optional-skills/b\n")
}

func TestOnlyAnAgentsSkillIsMoved(t *testing.T) {
	d := newDojo(t)
	crlf := func(s string) string { return "\uFEFF" + strings.ReplaceAll(s, "\n", "\r\n") }
	skills := map[string]string{
		"crlf": crlf(skillText("x", "human")), "quoted": skillText("x", "'human'"), "comment": skillText("x", "human # agent"), "capital": skillText("x", "Agent"),
		"absent": "---\nname: x\n---\ncreated_by: agent\n", "nested": "---\nmetadata:\n  created_by: agent\n---\n", "broken": skillText("x", "agent", "a: b: c"),
		"bundled": skillText("x", "agent"), "pinned": skillText("x", "agent"), "taken": skillText("x", "agent"), "host": skillText("x", "agent"), "z": crlf(skillText("z", `"agent" # yes`)),
	}
	d.write("elsewhere/SKILL.md", skillText("x", "agent"))
	for name, text := range skills {
		d.write("skills/"+name+"/SKILL.md", text)
		d.must(d.Record(ctx, name))
	}
	d.must(os.Symlink("../elsewhere", d.Path("skills/linked")))
	d.must(d.Record(ctx, "linked"))
	d.write("skills/host/mine/SKILL.md", skillText("mine", "human"))
	d.write("skills/.archive/taken/SKILL.md", "another")
	d.write(skillspec.ManifestFile, "\uFEFFbundled\r\n")
	d.says(d.Pin(ctx, "pinned", true))
	d.wait(100)
	d.equal("z active → archived (last_used=2026-05-20T09:00:00Z)\n", d.says(d.Transition(ctx)))
	d.contains(d.warned.String(), "skills/broken is left alone", "skills/taken is left alone, since it is not the only one")
	for name, why := range map[string]string{"crlf": "not agent-made", "broken": "unparsable", "bundled": "bundled", "pinned": "pinned", "linked": "a link", "taken": "only one of its name", "host": "a human's skill too"} {
		d.refuses(d.Archive(ctx, name), why)
	}
	for _, name := range []string{"nothing", "../elsewhere", ".archive", "", "Pinned"} {
		d.refuses(d.Pin(ctx, name, true), "there is no skill")
	}
}

func TestAnEditOrAMoveByHandIsActivity(t *testing.T) {
	d := newDojo(t)
	d.add("edited", "moved", "old")
	d.write(usagePath, `{"skills": {"edited": {"last_used": "2026-01-01T00:00:00Z", "state": "stale"}, "old": {"last_used": "2026-01-01T00:00:00Z"},
		"moved": {"last_used": "2026-01-01T00:00:00Z", "state": "archived"}}}`)
	d.wait(100)
	d.write("skills/edited/references/notes.md", "new")
	d.says(d.Transition(ctx))
	d.equal([]string{"edited moved .archive/old", "active", "active"}, []string{d.places(), d.stored("skills.edited.state"), d.stored("skills.moved.state")})
}

func TestStatusSaysWhatIsNext(t *testing.T) {
	d := newDojo(t)
	d.add("due", "fresh", "pinned", "stale")
	d.must(d.Record(ctx, "stale"))
	d.wait(35)
	d.says(d.Transition(ctx))
	d.says(d.Pin(ctx, "pinned", true))
	d.wait(31)
	d.must(d.Record(ctx, "fresh"))
	before := d.snapshot(".")
	statuses, err := d.Statuses(ctx, "")
	d.must(err)
	var outlooks []string
	for _, s := range statuses {
		outlooks = append(outlooks, s.Outlook())
	}
	d.equal([]string{"stale, due now", "stale in 30 days, on 2026-08-24", "never: it is pinned", "archived in 24 days, on 2026-08-18"}, outlooks)
	d.contains(d.says(d.Report(ctx)), "| `fresh` | active | 1 | 0 | false | 2026-07-25T09:00:00Z |\n| `stale` |", "4 skills: 3 active, 1 stale")
	d.equal(before, d.snapshot("."))
}

func TestTickWaitsUntilDueAndIdle(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	ran := func(after time.Duration, force bool) bool {
		d.time = d.time.Add(after)
		d.equal("", d.says(d.Tick(ctx, force)))
		return d.stored("last_run_at") == timestamp(d.time)
	}
	d.equal([]bool{true, false, true}, []bool{ran(0, false), ran(167*time.Hour, false), ran(time.Hour, false)})
	d.wait(7)
	invoke(logtest.Start("s", d.App, d.time), d.Path("skills/a/SKILL.md")).Save(t, d.logs())
	d.equal([]bool{false, true, true, true}, []bool{ran(time.Hour, false), ran(2*time.Hour, false), ran(time.Second, true), ran(-100*day, false)})
}

func invoke(log *logtest.Log, path string) *logtest.Log {
	return log.Event("skill.invoked", logtest.Data{"name": "a", "path": path})
}

func TestRealUseCountsOnce(t *testing.T) {
	d := openDojo(t, testrepo.New(t, t.TempDir()))
	d.add("a", "namesake")
	d.must(os.Symlink("../skills", d.Path(".github/skills")))
	d.must(os.Symlink(d.Path("skills/a"), d.Path("~/linked")))
	d.Git("worktree", "add", "-q", d.Path("~/tree"), "-b", "side")
	uses := func() string {
		d.says(d.Transition(ctx))
		return d.stored("[skills.a.uses,skills.namesake.uses]")
	}
	d.wait(1)
	log := logtest.Start("s", d.App, start)
	for _, dir := range []string{"skills/a", ".github/skills/a", "~/linked", "~/tree/skills/a", "~/app.worktrees/gone/.github/skills/a", "~/other-project/skills/namesake"} {
		invoke(log, d.Path(dir+"/SKILL.md"))
	}
	invoke(log, "").Event("skill.invoked_ref", logtest.Data{"path": d.Path("skills/a/SKILL.md")}).Save(t, d.logs())
	d.equal([]string{"[6,0]", "[6,0]", "2026-05-20T09:00:08Z"}, []string{uses(), uses(), d.stored("skills.a.last_used")})

	(&logtest.Log{Session: "fork"}).Raw(log.String()).Save(t, d.logs())
	invoke(log, d.Path("skills/a/SKILL.md")).Save(t, d.logs())
	d.equal("[7,0]", uses())
	d.must(os.RemoveAll(d.Path(".dojo/logs")))
	d.equal("[7,0]", uses())

	d.says(d.Backup(ctx, "manual"))
	invoke(log, d.Path("skills/a/SKILL.md")).Save(t, d.logs())
	uses()
	d.says(d.Rollback(ctx, ""))
	d.equal([]string{"7", "[8,0]"}, []string{d.stored("skills.a.uses"), uses()})

	committed := d.Read(usagePath)
	for _, origin := range []string{"team/app", "other/app"} { // In worktrees that have been removed.
		gone := logtest.Start(origin[:4], "/gone", start.Add(time.Hour)).Event("session.resume", logtest.Data{"context": logtest.Data{"repository": origin}})
		invoke(gone, "/gone/skills/a/SKILL.md").Save(t, d.logs())
	}
	d.equal("[9,0]", uses())
	d.write(usagePath, committed)
	d.equal("[9,0]", uses())
}

func TestAVerifierGuardsTheWayToActive(t *testing.T) {
	d := newDojo(t)
	t.Setenv("PATH", "")
	d.write("skills/a/SKILL.md", skillText("a", "agent", "verifier: traceability-sample"))
	d.write("skills/.archive/b/SKILL.md", skillText("b", "agent", "verifier: touch ran"))
	d.write("scripts/verify-traceability.sh", `test -f "$1" || { echo no sample; exit 1; }`)
	d.write(usagePath, `{"skills": {"a": {"state": "candidate"}}}`)
	d.refuses(d.Promote(ctx, "a"), "no sample")
	d.refuses(d.Restore(ctx, "b"), "is unknown")
	d.must(d.Record(ctx, "a"))
	d.says(d.Transition(ctx))
	d.equal([]string{"candidate", "1", "a .archive/b"}, []string{d.stored("skills.a.state"), d.stored("skills.a.uses"), d.places()})
	for _, caller := range []string{"a (caller=promote)", "b (caller=restore)", "a (caller=record)", "a (caller=transition)"} {
		d.contains(d.Read(".dojo/curator.log"), "blocked-by-verifier "+caller)
	}
	d.write("requirements/sample", "")
	d.must(d.Record(ctx, "a"))
	d.contains(d.Read(".dojo/curator.log"), "record a (promoted candidate → active)")
}

func TestTheUsageFileKeepsWhatItDoesNotKnow(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	const file = `{
  "version": 1,
  "team": "<core> é",
  "generated_at": %s,
  "skills": {
    "gone": {
      "uses": 1.0
    },
    "a": {
      "note": 12345678901234567890,
      "uses": %d,
      "last_used": %s
    }
  }
}
`
	d.write(usagePath, "\uFEFF"+strings.ReplaceAll(fmt.Sprintf(file, "null", 4, "null"), "\n", "\r\n"))
	d.must(d.Record(ctx, "a"))
	d.equal(fmt.Sprintf(file, `"2026-05-20T09:00:00Z"`, 5, `"2026-05-20T09:00:00Z",`+"\n"+`      "state": "active"`), d.Read(usagePath))
}

func TestABrokenUsageFileIsNeverOverwritten(t *testing.T) {
	d := newDojo(t)
	d.add("a")
	for content, want := range map[string]string{
		"": "it is empty", `{"skills": {"a"`: "not valid JSON", "[]": "not a JSON object", `{"version": 2, "skills": {}}`: "version 2", "{}": `"skills"`,
		`{"skills": {"a": {"pinned": "true"}}}`: `"pinned" must be true or false`, `{"skills": {"a": {"last_used": "yesterday"}}}`: "a time such as",
	} {
		d.write(usagePath, content)
		before := d.snapshot(".")
		for _, err := range []error{d.Record(ctx, "a"), d.Tick(ctx, false), d.Archive(ctx, "a")} {
			d.refuses(err, want)
		}
		d.equal(before, d.snapshot("."))
	}
}

func TestSettings(t *testing.T) {
	d := newDojo(t)
	t.Setenv("DOJO_CURATOR_BACKUP_KEEP", "9")
	d.write(".dojo/curator.env", "\uFEFFDOJO_CURATOR_STALE_DAYS=08 # short\r\n  export DOJO_CURATOR_ARCHIVE_DAYS=\"20\"\r\n# DOJO_CURATOR_INTERVAL_HOURS=1\ntouch ran\nDOJO_CURATOR_BACKUP_KEEP=1\nDOJO_CURATOR_REPORT_KEEP=\n")
	settings, err := d.LoadSettings()
	d.must(err)
	d.equal(Settings{8, 20, 168, 2, 9, 20}, settings)
	for line, want := range map[string]string{
		"DOJO_CURATOR_STALE_DAYS=$(touch ran)": "curator.env:1: DOJO_CURATOR_STALE_DAYS must be a whole number", "DOJO_CURATOR_STALE_DAYS=-1": "whole number",
		"DOJO_CURATOR_STALE_DAY=1": "did you mean DOJO_CURATOR_STALE_DAYS", "STALE_DAYS=1": "did you mean DOJO_CURATOR_STALE_DAYS",
		`: "${DOJO_CURATOR_STALE_DAYS:=1}"`: "read, not run",
	} {
		d.write(".dojo/curator.env", line)
		_, err := d.LoadSettings()
		d.refuses(err, want)
	}
}

func TestEveryWayToNameAPlainCollection(t *testing.T) {
	d := newDojo(t)
	d.write(".github/skills/a/SKILL.md", "")
	d.write("~/.copilot/skills/a/SKILL.md", "")
	plain, own := Layout{d.Root + "/.github", "skills"}, Layout{skillspec.Root(d.logs()), "skills"}
	for given, want := range map[string]Layout{".": plain, ".github": plain, ".github/skills": plain, "~/.copilot": own, "~/.copilot/skills": own, "~/": {}} {
		got, _ := Find(skillspec.Root(d.Path(given)))
		d.equal(want, got)
	}
	d.write(usagePath, emptyUsage)
	got, _ := Find(d.Root + "/.github/skills")
	d.equal(Layout{d.Root, plainShelf}, got)
}
