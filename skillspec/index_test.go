package skillspec_test

import (
	"errors"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/internal/dojotest"
)

const (
	oldEntry = "### 🧪 Testing\n\n- [`gone`](skills/gone/SKILL.md) — Is no more.\n\n"
	newEntry = "### 🔄 Workflow\n\n- [`a`](skills/a/SKILL.md) — Sorts the mail.\n\n"
)

func index(count, core, practical, optional string) string {
	return "# Ours\n\nWe have " + count + " production skills here.\n\n```\n## Core Kata — 基本型\n```\n\n---\n\n" +
		"## Core Kata — 基本型\n\nFirst.\n\n" + core + "\n## Practical Kumite — 実践組手\n\nSecond.\n\n" + practical +
		"\n## Optional Dō — 拡張道\n\nThird.\n\n" + optional + "---\n\n## See Also\n\nMore.\n"
}

func TestTakingOverAnIndex(t *testing.T) {
	const notes = "### Notes\n\n- Mine.\n\n"
	for old, want := range map[string]string{
		index("26", oldEntry, "", oldEntry):         index("1", "", newEntry, ""),
		index("0", "", notes+oldEntry+notes, notes): index("1", "", notes+newEntry+notes, notes),
	} {
		for _, save := range []func(string) string{strings.Clone, dojotest.Windows} {
			root := dojotest.New(t, dojotest.Files{"skills.md": save(old), "skills/a/SKILL.md": dojotest.Skill("a"), "skills/.archive/b/SKILL.md": dojotest.Skill("b")})
			for _, writes := range []int{1, 0} {
				if changed, err := root.Load(nil).UpdateIndex(); err != nil || len(changed) != writes {
					t.Errorf("wrote %v, want %d files: %v", changed, writes, err)
				}
			}
			if diff := cmp.Diff(save(want), dojotest.Read(t, root, "skills.md")); diff != "" {
				t.Error(diff)
			}
		}
	}
}

func TestIndexOfBareHeadingsSettles(t *testing.T) {
	root := dojotest.New(t, dojotest.Files{
		"skills.md":                  "## Core Kata — 基本型\n## Practical Kumite — 実践組手\n## Optional Dō — 拡張道",
		"skills/a/SKILL.md":          dojotest.Skill("a"),
		"optional-skills/b/SKILL.md": "no frontmatter",
	})
	_, err := root.Load(nil).UpdateIndex()
	dojotest.Must(t, err)
	if again, err := root.Load(nil).Index(); err != nil || !again.IsCurrent() || strings.Count(again.New, "SKILL.md") != 2 {
		t.Errorf("%v\n%s", err, again.New)
	}
}

func TestIndexKeepsWhatItDoesNotKnow(t *testing.T) {
	for _, old := range []string{"# My own list\n", index("1", oldEntry+"My remark.\n\n"+oldEntry, "", "")} {
		root := dojotest.New(t, dojotest.Files{"skills.md": old, "skills/a/SKILL.md": dojotest.Skill("a")})
		if _, err := root.Load(nil).UpdateIndex(); !errors.Is(err, skillspec.ErrIndexShape) || dojotest.Read(t, root, "skills.md") != old {
			t.Errorf("got %v for %q", err, old)
		}
	}
}

func TestDescriptionsStayText(t *testing.T) {
	for description, want := range map[string]string{
		"Reads C# & a_b, in `x`.":  "Reads C# & a_b, in `x`.",
		"Adds <img src=x> [a](b).": `Adds \<img src=x\> \[a\](b).`,
		"|\n  One\n  ## Two.":      "One ## Two.",
	} {
		got, err := dojotest.New(t, dojotest.Files{"skills/a/SKILL.md": dojotest.Skill("a", "Sorts the mail.", description)}).Load(nil).Index()
		if err != nil || !strings.Contains(got.New, " — "+want+"\n") {
			t.Errorf("want %q: %v\n%s", want, err, got.New)
		}
	}
}

func TestManifestListsNoAgentsSkill(t *testing.T) {
	root := dojotest.New(t, dojotest.Files{
		skillspec.ManifestFile:       "agent\nbroken\ngone\nmiscased\n",
		"skills/agent/SKILL.md":      dojotest.Windows(dojotest.Skill("agent", "human", "'agent' # made by itself")),
		"skills/broken/SKILL.md":     "---\na: b: c\n---\n",
		"skills/unlisted/SKILL.md":   "---\na: b: c\n---\n",
		"skills/miscased/skill.md":   dojotest.Skill("miscased"),
		"skills/unmarked/SKILL.md":   dojotest.Skill("unmarked", "created_by: human\n", "", "PROSE", "created_by: agent"),
		"optional-skills/a/SKILL.md": dojotest.Skill("a"),
	})
	_, err := root.Load(nil).UpdateIndex()
	if got := dojotest.Read(t, root, skillspec.ManifestFile); err != nil || got != "a\nbroken\nmiscased\nunmarked\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestLoadSurvivesLinks(t *testing.T) {
	root := dojotest.New(t, dojotest.Files{"skills/group/a/SKILL.md": dojotest.Skill("a"), "elsewhere/SKILL.md": dojotest.Skill("b")})
	for link, target := range map[string]string{"loop": "..", "self": "self", "dangling": "nowhere", "b": "../elsewhere"} {
		dojotest.Must(t, os.Symlink(target, root.Path("skills/"+link)))
	}
	if all := root.Load(nil); len(all.Skills) != 2 || len(all.Problems) != 3 {
		t.Errorf("got %d skills and %d problems", len(all.Skills), len(all.Problems))
	}
}

func TestRootFlags(t *testing.T) {
	home := dojotest.New(t, dojotest.Files{".dojo/profiles/work/x": "", "env/x": "", "flag/x": ""})
	t.Setenv("HOME", string(home))
	t.Setenv("DOJO_ROOT", home.Path("env"))
	for flags, want := range map[skillspec.RootFlags]string{{}: "env", {Root: home.Path("flag")}: "flag", {Profile: "work"}: ".dojo/profiles/work"} {
		if root, err := flags.Open(); err != nil || !fspath.Same(string(root), home.Path(want)) || root.IsDojo() != (flags.Profile != "") {
			t.Errorf("%+v gives %s, %v", flags, root, err)
		}
	}
	for _, flags := range []skillspec.RootFlags{{Profile: ".."}, {Profile: "work/../work"}, {Profile: "other"}, {Root: home.Path("env/x")}} {
		if root, err := flags.Open(); err == nil {
			t.Errorf("%+v gives %s", flags, root)
		}
	}
}
