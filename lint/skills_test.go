package lint

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/skillspec"
)

const oneSkill = ".github/skills/sort/SKILL.md"

func skillText(name string, lines ...string) string {
	return "---\nname: " + name + "\ndescription: Sorts invoices.\n" + strings.Join(append(lines, "---\nBody\n"), "\n")
}

// mended is a skill whose frontmatter --fix turns from one text into another, with BOM and CRLF kept.
func mended(from, want, says, to string) example {
	dress := func(head string) string {
		return "\uFEFF" + strings.ReplaceAll("---\n# Kept.\n"+head+"\n---\nBody\n", "\n", "\r\n")
	}
	return example{from, files{oneSkill: dress(from)}, want, says, files{oneSkill: dress(to)}}
}

func TestSkillFrontmatter(t *testing.T) {
	const n, d = "name: sort\n", "\ndescription: Sorts."
	kept := func(head, want, says string) example { return mended(head, want, says, head) }
	check(t, []example{
		mended(n+"description: Use when: asked", "error yaml-syntax", ":4:22: \"description\" has a colon", n+`description: "Use when: asked"`),
		mended(n+"description: Sorts.\n  Use it when: asked", "error yaml-syntax", "", n+"description: \"Sorts.\n  Use it when: asked\""),
		kept(n+"description: Sorts.\n  license: MIT", "error yaml-syntax", "has a colon"),
		mended(n+`description: "Reads C:\Users"`, "error yaml-syntax", "backslash", n+`description: 'Reads C:\Users'`),
		mended(n+`description: 'It's here'`, "error yaml-syntax", "apostrophe", n+`description: "It's here"`),
		mended(n+`description: "Foo" isn't bar`, "error yaml-syntax", "closing quote", n+`description: '"Foo" isn''t bar'`),
		mended(n+"description: `x` sorts\nargument-hint: [a] [b]", "error yaml-syntax, error yaml-syntax", "", n+"description: \"`x` sorts\"\nargument-hint: \"[a] [b]\""),
		kept(n+"description: a\ndescription: b", "error yaml-syntax", `:5:1: the frontmatter is not valid YAML: the key "description" is set twice`),
		kept(n+"description: a\nx:\n\t- a", "error yaml-syntax", "indent with spaces"),
		kept("name:sort\ndescription:x", "error yaml-syntax", "a space after the colon"),
		mended(n+"description: Posts to #billing and #ops", "error cut-value", `reads only "Posts to"`, n+`description: "Posts to #billing and #ops"`),
		mended(n+"description: &more sorting", "error cut-value", "", n+`description: "&more sorting"`),
		mended(n+"description: Fix #12\u00a0", "error cut-value", "", n+"description: \"Fix #12\u00a0\""),
		kept(n+"description: &d Sorts.\nshort: *d", "", ""),
		mended(n+"description: !important sorting", "error cut-value", "", n+`description: "!important sorting"`),
		kept(n+"description: Sorts.  # Keep it short.", "warning cut-value", ""),
		kept("name: sort # as the folder\ndescription: For C# & F#!\n# A note.\nlicense: x", "", ""),
		kept(n+`description: "Posts to #billing" # A note.`, "", ""),
		mended("name: sort"+d+"\nargument-hint: [file]", "error bad-value", "must be text or empty, but it is a list", "name: sort"+d+"\nargument-hint: \"[file]\""),
		mended("name: sort"+d+"\nuser-invocable: \"No\"", "error bad-value", "", "name: sort"+d+"\nuser-invocable: false"),
		kept("name: sort"+d+"\nallowed-tools: [view, 1]", "error bad-value", `:5:23: an item of "allowed-tools" must be text, but it is the number 1`),
		mended("name: sort"+d+"\nuser-invokable: false", "error misspelt-key", "", "name: sort"+d+"\nuser-invocable: false"),
		mended("Name: sort\ndescrption: Sorts.", "error misspelt-key, error misspelt-key", "", n+"description: Sorts."),
		kept("name: sort"+d+"\ntier: core\ngame: x\ndescriptions: [a]\nallowed-tools: [nonsense]\nmetadata: {a: 1}", "", ""),
		mended("name: Sort"+d, "error skill-name", "Copilot loads it, but", "name: sort"+d),
		kept("name: order"+d, "error skill-name", `is not the folder's, "sort"`),
		kept(n+"description: "+strings.Repeat("😀", 513), "error skill-description", "has 1026 characters"),
		kept("name: sort", "error skill-description", "first lines of the body"),
		kept("name: sort"+d+"\nkey: "+"gh"+"p_"+"Zq7Xw2Lk9Vb4Nc6Rt1Yh8Jm3Pd5Sf0Ga2Ue4", "error secret", "GitHub"),
		{"no name", files{oneSkill: "---\r\ndescription: x\r\n---\r\n"}, "error skill-name", "", files{oneSkill: "---\r\nname: sort\r\ndescription: x\r\n---\r\n"}},
		{"blank first", files{oneSkill: "\n\n" + skillText("sort")}, "error frontmatter", "", files{oneSkill: skillText("sort")}},
		{"CR alone", files{oneSkill: strings.ReplaceAll(skillText("sort"), "\n", "\r")}, "error encoding", "", files{oneSkill: skillText("sort")}},
		{name: "Latin-1", files: files{oneSkill: skillText("sort") + "caf\xe9"}, want: "error encoding", says: ":6:4:"},
		{name: "too large", files: files{oneSkill: skillText("sort") + strings.Repeat("x", 1<<20)}, want: "error unreadable", says: "1 MiB"},
		{name: "alias bomb", files: files{oneSkill: skillText("sort", aliasBomb())}, want: "error yaml-syntax", says: "aliases"},
		{name: "deep", files: files{oneSkill: skillText("sort", "x: "+strings.Repeat("[", 100_000))}, want: "error yaml-syntax"},
	})
}

func aliasBomb() string {
	bomb := "a0: &a0 [x]"
	for i := 1; i < 30; i++ {
		bomb += fmt.Sprintf("\na%d: &a%d [%s]", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	return bomb
}

func TestSkillPlaces(t *testing.T) {
	sort, broken := skillText("sort"), "no frontmatter"
	check(t, []example{
		{name: "every shelf", files: files{oneSkill: sort, ".agents/skills/a/b/c/SKILL.md": skillText("c"), ".claude/skills/d/SKILL.md": skillText("d"), "web/.github/skills/sort/SKILL.md": sort + "other"}},
		{"lower case", files{".github/skills/sort/skill.md": sort}, "error skill-file", "", files{oneSkill: sort, ".github/skills/sort/skill.md": ""}},
		{"flat", files{".github/skills/sort.md": sort, ".github/skills/README.md": "# Ours"}, "error skill-file", "", files{oneSkill: sort}},
		{"flat, and its place taken", files{".github/skills/sort.md": sort + "x", oneSkill: sort}, "error skill-file", "", files{oneSkill: sort, ".github/skills/sort.md": sort + "x"}},
		{name: "named after its folder", files: files{".github/skills/sort/sort.md": sort}, want: "error skill-file"},
		{name: "a page about a group", files: files{".github/skills/team/skills.md": sort, ".github/skills/team/sort/SKILL.md": sort}},
		{"a flat link", files{".github/skills/sort.md": "-> ../../sort.md", "sort.md": sort}, "error skill-file", "", files{".github/skills/sort.md": sort}},
		{name: "hides the rest", files: files{".github/skills/SKILL.md": sort, oneSkill: sort}, want: "error skill-file", says: "the 1 skill below"},
		{name: "dangling", files: files{oneSkill: "-> gone", ".github/skills/other": "-> gone"}, want: "error unreadable, error unreadable", says: "leads nowhere"},
		{name: "a loop", files: files{oneSkill: sort, ".github/skills/group/up": "-> ..", ".github/skills/self": "-> self"}, want: "warning unreadable, error unreadable", says: "circle"},
		{name: "within a skill", files: files{oneSkill: sort, ".github/skills/sort/inner/SKILL.md": broken}, want: "warning misplaced", says: "inside the skill"},
		{name: "a reference page", files: files{oneSkill: sort + "See inner/SKILL.md.", ".github/skills/sort/inner/SKILL.md": broken}},
		{name: "dot folders", files: files{".github/skills/.old/sort/SKILL.md": sort, ".github/skills/.archive/sort/SKILL.md": broken}, want: "warning misplaced"},
		{name: "node_modules is loaded", files: files{".github/skills/node_modules/sort/SKILL.md": broken}, want: "error frontmatter"},
		{name: "a folder too many", files: files{".copilot/skills/sort/SKILL.md": sort, ".copilot/skills/tidy/SKILL.md": skillText("tidy")}, want: "warning misplaced", says: ".github/skills/sort/"},
		{name: "not ours", files: files{"node_modules/x/SKILL.md": broken, "template/SKILL.md": broken, "pkg/testdata/x/SKILL.md": broken, "docs/skill.md": broken}},
		{name: "a project's template", files: files{"templates/app/.github/skills/a/SKILL.md": broken, "templates/app/.github/agents/a.agent.md": broken}},
		{name: "a collection", files: files{"skills/sort/SKILL.md": sort, "skills/b/SKILL.md": broken, "optional-skills/c/SKILL.md": skillText("c")}, want: "note skill-collection, error frontmatter"},
		{name: "linked in", files: files{"skills/sort/SKILL.md": broken, ".github/skills": "-> ../skills"}, want: "error frontmatter", says: "app/skills/sort"},
		{name: "set in", files: files{"skills/sort/SKILL.md": sort, ".github/copilot/settings.json": `{"skillDirectories": ["skills"]}`}},
		{name: "a repository that is one skill", files: files{"SKILL.md": sort}},
		{name: "one name twice", files: files{oneSkill: sort, ".claude/skills/sort/SKILL.md": sort + "other"}, want: "warning shadowed", says: "also the name of .github/skills/sort"},
		{name: "a link for another agent", files: files{oneSkill: sort, ".claude/skills/sort": "-> ../../.github/skills/sort"}},
		{name: "commands", files: files{".claude/commands/a.md": broken, ".claude/commands/b.md": "---\nargument-hint: [x]\n---\n"}, want: "error bad-value"},
		{name: "the user's", files: files{"~/.copilot/skills/a/SKILL.md": broken, "~/.agents/skills/b/SKILL.md": broken, "~/.copilot/pkg/c/SKILL.md": broken}, want: "error frontmatter, error frontmatter"},
		{name: "Claude's own", files: files{"~/.claude/skills/sort/SKILL.md": sort}, want: "warning misplaced"},
		{name: "a plugin with no manifest", want: "error yaml-syntax", files: files{
			".github/plugin/marketplace.json": `{"name": "m", "owner": {"name": "o"}, "plugins": [{"name": "p", "source": "./p"}]}`,
			"p/skills/sort/SKILL.md":          sort, "p/agents/bad.md": "---\ndescription: a: b\n---\n",
		}},
	})
}

func TestSkillLinks(t *testing.T) {
	with := func(body string) files {
		return files{oneSkill: skillText("sort") + body, ".github/skills/sort/references/Guide one.md": "", ".github/skills/sort/run(1).sh": "", "README.md": ""}
	}
	check(t, []example{
		{name: "fine", files: with("[a](references/Guide%20one.md#top) [b](<./references/Guide one.md> 'title') [c](run(1).sh) [d](references/) [e](../../../README.md?plain=1)" +
			" [f](https://example.com/x) [g](#top) [h](mailto:a@example.com) [i](/abs) [j]({file}.md) [k](url)")},
		{name: "not prose", files: with("`[a](gone)`\n\n```\n[b](gone)\n```\n\n    [c](gone)\n\n<!-- [d](gone) -->\n\nx[0]: gone")},
		{name: "gone", files: with("é [a](gone.md) ![b](refrenc_s) [c][d]\n\n[d]: README.md"), want: "error broken-link, error broken-link, error broken-link", says: `:6:7: the link to "gone.md"`},
		{name: "nearly", files: with("[b](refrenc_s)"), want: "error broken-link", says: `did you mean "references"?`},
		{"letter case", with("[a](<./References/guide one.md#top>)"), "error broken-link", "", files{oneSkill: skillText("sort") + "[a](<./references/Guide one.md#top>)"}},
	})
}

// Whatever a skill holds, the fixes come to an end, and never make one that loads fail to.
func FuzzSkill(f *testing.F) {
	f.Add("name: Sort\ndescription: a: b #c\nuser_invocable: 'yes'", "[a](References/x) [b]: <c>")
	f.Fuzz(func(t *testing.T, head, body string) {
		h := files{oneSkill: "---\n" + head + "\n---\n" + body, ".github/skills/sort/references/x": ""}.write(t)
		for round, loaded := 0, false; ; round++ {
			skill, _ := skillspec.Read(h.Path(oneSkill))
			loads := CheckSkill(skill)
			fixed, err := report.Fix(skill.Findings, h.App)
			if err != nil || round > 10 || loaded && !loads {
				t.Fatalf("round %d: %v\n%q\n%s", round, err, skill.Content, words(skill.Findings))
			}
			// A key that was ignored for its spelling may turn out to have a bad value.
			if loaded = loads && !strings.Contains(summary(fixed), misspeltKey.ID); len(fixed) == 0 {
				return
			}
		}
	})
}
