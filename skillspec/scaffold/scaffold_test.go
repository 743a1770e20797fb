package scaffold_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/testrepo"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/gate"
	"github.com/gustlock/gustlock/skillspec/internal/dojotest"
	"github.com/gustlock/gustlock/skillspec/scaffold"
)

const settings = ".github/copilot/settings.json"

func initDojo(t *testing.T, root skillspec.Root) scaffold.Outcome {
	t.Helper()
	outcome, err := scaffold.Init(root)
	dojotest.Must(t, err)
	return outcome
}

func expect(t *testing.T, root skillspec.Root, part gate.Part, want string) {
	t.Helper()
	dojotest.Expect(t, (&gate.Gate{Root: root}).Run(t.Context(), part).Findings, want)
}

func TestInitIsRepeatableAndOverwritesNothing(t *testing.T) {
	root := dojotest.New(t, dojotest.Files{skillspec.LessonsFile: "mine"})
	initDojo(t, root)
	if again := initDojo(t, root); len(again.Written) > 0 || len(again.Notes) > 0 || dojotest.Read(t, root, skillspec.LessonsFile) != "mine" {
		t.Errorf("the second run gave %+v", again)
	}
	expect(t, root, gate.All, "nothing-to-check? nothing-to-check? plan?")
}

func TestInitFallsBackOnTheSettings(t *testing.T) {
	for old, want := range map[string]string{
		"{}": `{"skillDirectories": ["skills"]}`,
		"\uFEFF{\r\n\t// mine\r\n\t\"a\": 1\r\n}": "\uFEFF{\r\n\t\"skillDirectories\": [\"skills\"],\r\n\t// mine\r\n\t\"a\": 1\r\n}",
		`{"skillDirectories": ["x"]}`:             `{"skillDirectories": ["skills","x"]}`,
		`{"skillDirectories": ["./skills/"]}`:     `{"skillDirectories": ["./skills/"]}`,
	} {
		root := dojotest.New(t, dojotest.Files{".github/skills/x": "", settings: old})
		initDojo(t, root)
		if notes := initDojo(t, root).Notes; dojotest.Read(t, root, settings) != want || len(notes) != 1 || !strings.Contains(notes[0], "trust") {
			t.Errorf("got %q and %q", dojotest.Read(t, root, settings), notes)
		}
	}
	root := dojotest.New(t, dojotest.Files{".github/skills/x": "", settings: "{oops"})
	if _, err := scaffold.Init(root); err == nil || dojotest.Read(t, root, settings) != "{oops" {
		t.Errorf("broken settings gave %v", err)
	}
}

func TestCopilotLoadsTheDojo(t *testing.T) {
	for _, c := range []struct{ isLinkTaken, isTrusted, loads bool }{{false, false, true}, {true, false, false}, {true, true, true}} {
		home := testrepo.Empty(t, t.TempDir())
		root := skillspec.Root(fspath.Real(filepath.ToSlash(home.App)))
		if c.isLinkTaken {
			home.Write(".github/skills/.gitkeep", "")
		}
		if c.isTrusted {
			home.Write("~/.copilot/config.json", `{"trustedFolders": ["`+string(root)+`"]}`)
		}
		initDojo(t, root)
		_, err := scaffold.New(root, scaffold.Draft{Name: "mail-room"})
		dojotest.Must(t, err)
		cmd := copilottest.Session{Home: home}.Command(copilottest.Path(t), "")
		cmd.Args = []string{cmd.Path, "skill", "list", "--json"}
		out, err := cmd.Output()
		if err != nil || strings.Contains(string(out), `"mail-room"`) != c.loads {
			t.Errorf("%+v: %v\n%s", c, err, out)
		}
	}
}

func TestNewSkillsPass(t *testing.T) {
	own := dojotest.Windows(dojotest.Skill("<name>", "Sorts the mail.", ">-\n  Replace this\n\n  text\n# kept", "category: workflow\n", ""))
	for _, files := range []dojotest.Files{nil, {skillspec.TemplateFile: own}} {
		root := dojotest.New(t, files)
		initDojo(t, root)
		for _, draft := range []scaffold.Draft{{Name: "a-b"}, {Name: "123", Tier: "optional", Category: "meta", CreatedBy: "agent", Description: `Fixes: "it" #1.`}} {
			_, err := scaffold.New(root, draft)
			dojotest.Must(t, err)
			if _, err := scaffold.New(root, scaffold.Draft{Name: draft.Name}); err == nil {
				t.Errorf("%s was made twice", draft.Name)
			}
		}
		expect(t, root, gate.Spec, "")
		if got := dojotest.Read(t, root, "skills/a-b/SKILL.md"); !strings.Contains(got, "# A B Skill") || strings.Contains(got, "# kept\r\n") != (files != nil) {
			t.Errorf("got %q", got)
		}
	}
}

func TestNewWritesNothingThatWouldFail(t *testing.T) {
	root := dojotest.New(t, nil)
	for _, draft := range []scaffold.Draft{{Name: "../a"}, {Name: "A"}, {Name: "a", Tier: "best"}, {Name: "a", Description: "No stop"}} {
		if _, err := scaffold.New(root, draft); err == nil {
			t.Errorf("%+v was accepted", draft)
		}
	}
	dojotest.Write(t, root, dojotest.Files{skillspec.TemplateFile: "# No frontmatter\n"})
	if _, err := scaffold.New(root, scaffold.Draft{Name: "a"}); err == nil || fspath.Exists(root.Path("skills")) {
		t.Errorf("a broken template gave %v", err)
	}
}

func TestEachOfferPassesAlone(t *testing.T) {
	for _, offer := range scaffold.Offers() {
		root := dojotest.New(t, nil)
		initDojo(t, root)
		outcome, err := scaffold.Add(root, []string{offer.Name})
		dojotest.Must(t, err)
		expect(t, root, gate.Spec, "")
		if isNoted := len(outcome.Notes) > 0; isNoted != (offer.Tier == "optional") {
			t.Errorf("%s: %q", offer.Name, outcome.Notes)
		}
	}
}

func TestAddToAPlainRepository(t *testing.T) {
	root := dojotest.New(t, dojotest.Files{".github/skills/debugging/SKILL.md": "mine"})
	for name, want := range map[string]string{"worktree": `did you mean "worktrees"`, "debugging": "exists already"} {
		if outcome, err := scaffold.Add(root, []string{"field-notes", name}); err == nil || !strings.Contains(err.Error(), want) || outcome.Written != nil {
			t.Errorf("%s: %v, %+v", name, err, outcome)
		}
	}
	_, err := scaffold.Add(root, []string{"field-notes", "field-notes"})
	if err != nil || !fspath.Exists(root.Path(".github/skills/field-notes/SKILL.md")) || fspath.Exists(root.Path("skills.md")) {
		t.Errorf("got %v", err)
	}
}
