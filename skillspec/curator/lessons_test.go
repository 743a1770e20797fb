package curator

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
)

func lessonText(skill, rule string, occurrences int) string {
	return fmt.Sprintf("- date: 2026-05-01\n  rule: %s\n  occurrences: %d\n  status: active\n  related_skill: %s\n", rule, occurrences, skill)
}

func TestLessonsAsPeopleWriteThem(t *testing.T) {
	content := "\uFEFF" + lessonText("a", "Plain.", 1) + "\n<!--\n" + lessonText("a", "Commented out.", 9) + "-->\n```yaml\n" +
		lessonText("a", "Never do this: `x | y` in PR #12 # a note", 2) + "```\n" +
		"- date: 2026-05-02 # first seen\n  rule: >\n    Folded,\n    note: twice.\n  # status: resolved\n  occurrences: \"08\" # raised\n  status: \"Active\"\n  related_skill: 'a'\n" +
		lessonText("", "For no skill.", 9) + strings.Replace(lessonText("a", "Resolved.", 9), "active", "resolved", 1) + lessonText("a", "", 9) + lessonText("a", "Use <!-- for comments.", 0)
	for _, content := range []string{content, strings.ReplaceAll(content, "\n", "\r\n")} {
		lessons, problems := parseLessons(content)
		var got []string
		for _, l := range lessons {
			got = append(got, fmt.Sprint(l.occurrences, " ", l.rule))
		}
		d := newDojo(t)
		d.equal([]string{"8 Folded, note: twice.", "2 Never do this: `x / y` in PR #12", "1 Plain.", "0 Use <!-- for comments."}, got)
		d.equal([]string{"39: this lesson is passed over, since it has no rule"}, problems)
		d.equal(strings.Replace(content, `"Active"`, `"amended-to-skill"`, 1), markAmended(content, lessons[:1]))
	}
}

func TestDeferredLessonsAreAppliedOnceByAnIdleTick(t *testing.T) {
	d := newDojo(t)
	d.add("a", "unused")
	d.write("skills/mine/SKILL.md", skillText("mine", "human"))
	d.write(skillspec.LessonsFile, lessonText("a", "Test first.", 3)+lessonText("a", "Too rare.", 2)+lessonText("mine", "Ask first.", 4)+
		lessonText("gone", "Nobody's.", 3)+lessonText("unused", "Resolved meanwhile.", 3))
	d.says(d.Transition(ctx))
	skills := d.snapshot("skills")
	d.contains(d.says(d.Lessons(ctx, 3, false)), "propose for a, to be applied at the next idle tick: Test first.", "only with --now")
	d.contains(d.Read(".dojo/"+pendingFile), "# Pending Skill Amendments\n\n## Amendment proposal — 2026-05-20T09:00:00Z", "| `a` | 3 | Test first. |")
	d.contains(d.warned.String(), `there is no skill "gone"`)
	once := d.snapshot(".")
	d.equal([]any{"", once}, []any{d.says(d.Lessons(ctx, 3, false)), d.snapshot(".")})

	d.must(d.Record(ctx, "mine"))
	d.equal([]any{"", skills}, []any{d.says(d.Tick(ctx, false)), d.snapshot("skills")})
	d.write(skillspec.LessonsFile, strings.Replace(d.Read(skillspec.LessonsFile), "active\n  related_skill: unused", "resolved\n  related_skill: unused", 1))
	d.time = d.time.Add(3 * time.Hour)
	d.equal([]string{"amend a: Test first.\nwithdraw a proposal whose lesson was resolved or reworded: unused: Resolved meanwhile.\n", ""}, []string{d.says(d.Tick(ctx, false)), d.says(d.Tick(ctx, true))})
	d.equal(skillText("a", "agent")+"\n## Lessons Absorbed\n\n- (2026-05-20, occurrences=3) Test first.\n", d.Read("skills/a/SKILL.md"))
	d.equal([]any{skillText("mine", "human"), 1, "a mine unused"}, []any{d.Read("skills/mine/SKILL.md"), strings.Count(d.Read(".dojo/"+pendingFile), "| `"), d.places()})

	d.equal([]string{"amend mine: Ask first.\n", ""}, []string{d.says(d.Lessons(ctx, 3, true)), d.says(d.Lessons(ctx, 3, true))})
	d.contains(d.warned.String(), "prompt cache")
	d.equal([]any{"[1,1]", false, "pre-lessons, pre-lessons"}, []any{d.stored("[skills.a.lessons_logged,skills.mine.lessons_logged]"), fspath.Exists(d.state(pendingFile)), d.reasons()})
	d.says(d.Rollback(ctx, ""))
	d.equal(skillText("mine", "human"), d.Read("skills/mine/SKILL.md"))
	d.says(d.Rollback(ctx, ""))
	d.contains(d.Read("skills/mine/SKILL.md"), "Ask first.")
}

func TestAnAmendmentKeepsTheSkillValid(t *testing.T) {
	d := newDojo(t)
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	const old = "\n```\n## Lessons Absorbed\n```\n\n## Lessons Absorbed\n\n- (2026-01-01, occurrences=3) By hand.\n"
	d.write("skills/a/SKILL.md", crlf(skillText("a", "agent")+old+"\n## Notes\n"))
	long := skillText("long", "agent")
	d.write("skills/long/SKILL.md", long+strings.Repeat("Words.\n", 499-strings.Count(long, "\n")))
	d.write("skills/open/SKILL.md", skillText("open", "agent")+"\n```\nnever closed\n")
	d.write("elsewhere/SKILL.md", skillText("linked", "agent"))
	d.must(os.Symlink("../elsewhere", d.Path("skills/linked")))
	untouched := d.snapshot("skills/long", "skills/open", "elsewhere")
	d.write(skillspec.LessonsFile, lessonText("a", "By hand.", 4)+lessonText("a", "See [this](gone) <b>", 3)+lessonText("long", "One more.", 3)+lessonText("open", "Lost.", 3)+lessonText("linked", "Unsaved.", 3))
	d.says(d.Lessons(ctx, 3, true))
	d.equal(crlf(skillText("a", "agent")+old+`- (2026-05-20, occurrences=3) See \[this\](gone) \<b\>`+"\n\n## Notes\n"), d.Read("skills/a/SKILL.md"))
	d.equal(untouched, d.snapshot("skills/long", "skills/open", "elsewhere"))
	d.contains(d.warned.String(), "long would fail skillspec verify", "ends within a code block")
	d.equal(2, strings.Count(d.Read(skillspec.LessonsFile), "amended-to-skill"))
}

func FuzzLessons(f *testing.F) {
	f.Add(lessonText("a", "\"x: y\" # z", 3) + "<!-- -->\n")
	f.Fuzz(func(t *testing.T, content string) {
		lessons, _ := parseLessons(content)
		proposals := pending("").with(lessons, "now", 1)
		for _, l := range lessons {
			if skillspec.NameProblem(l.skill) == "" && !proposals.keys()[l.key()] {
				t.Errorf("%+v is lost in:\n%s", l, proposals)
			}
		}
		if left, _ := parseLessons(markAmended(content, lessons)); len(left) > 0 {
			t.Errorf("%+v are still active", left)
		}
	})
}
