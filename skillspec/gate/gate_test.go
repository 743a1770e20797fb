package gate_test

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/report"
	"github.com/gustlock/gustlock/lint"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/gate"
	"github.com/gustlock/gustlock/skillspec/internal/dojotest"
)

type files = dojotest.Files

const (
	skillA   = "skills/a/SKILL.md"
	workflow = ".github/workflows/ci.yml"
)

func verify(t *testing.T, root skillspec.Root, part gate.Part) []*report.Finding {
	return (&gate.Gate{Root: root}).Run(t.Context(), part).Findings
}

// expect adds files to a repository that passes, as they are and with a BOM and CRLF.
func expect(t *testing.T, part gate.Part, added files, want string) {
	t.Helper()
	for _, save := range []func(string) string{strings.Clone, dojotest.Windows} {
		root := dojotest.New(t, files{skillA: dojotest.Skill("a"), workflow: "jobs: {}\n"})
		_, err := root.Load(nil).UpdateIndex()
		dojotest.Must(t, err)
		for name, content := range added {
			dojotest.Write(t, root, files{name: save(content)})
		}
		dojotest.Expect(t, verify(t, root, part), want)
	}
}

func TestSpec(t *testing.T) {
	const server = "  - {id: git, name: G, owner: o, transport: stdio, install: x, auth: none, scopes_min: [], env: [{name: X, required: true}], clients: [], skill_links: [a]}\n"
	const registry = "version: 1\nservers:\n" + server
	usesGit := dojotest.Skill("a", "tier:", "mcp: {required: [git]}\ntier:")
	for name, c := range map[string]struct {
		files
		want string
	}{
		"archive":           {files{"skills/.archive/b/SKILL.md": "broken"}, ""},
		"comment":           {files{skillA: dojotest.Skill("a", "mail.", "mail. # short", "name: a", `name: "a" # folder`)}, ""},
		"Copilot drops it":  {files{skillA: dojotest.Skill("a", "tier:", "argument-hint: [x]\ntier:")}, "bad-value"},
		"said once":         {files{skillA: dojotest.Skill("a", "name: a\n", "")}, "skill-name"},
		"misspelt once":     {files{skillA: dojotest.Skill("a", "tier:", "allowed_tools: x\ntier:")}, "misspelt-key"},
		"invalid YAML":      {files{skillA: dojotest.Skill("a", "Sorts the mail.", "a: b: c")}, "yaml-syntax index-drift?"},
		"namesake":          {files{"optional-skills/a/SKILL.md": dojotest.Skill("a", "practical", "optional")}, "duplicate-name index-drift?"},
		"unseen":            {files{"skills/b/skill.md": dojotest.Skill("b")}, "unseen-skill"},
		"index by hand":     {files{"skills.md": "See [a](skills/a/SKILL.md).\n"}, ""},
		"stale by hand":     {files{"skills.md": "See [b](skills/b/SKILL.md).\n"}, "index-drift?"},
		"no manifest":       {files{"tasks/todo.md": ""}, "bundled-manifest?"},
		"empty manifest":    {files{skillspec.ManifestFile: "\n"}, "bundled-manifest"},
		"nothing bundled":   {files{skillspec.ManifestFile: "", skillA: dojotest.Skill("a", "human", "agent")}, ""},
		"agent's bundled":   {files{skillspec.ManifestFile: "a\n", skillA: dojotest.Skill("a", "human", "agent")}, "bundled-manifest?"},
		"personas":          {files{"agents/registry.yaml": "agents:\n  - {slug: 'x'} # - slug: y\n", "agents/x.md": "", "agents/README.md": ""}, ""},
		"persona drift":     {files{"agents/registry.yaml": "agents:\n  - slug: y\n", "agents/x.md": ""}, "persona-drift? persona-drift?"},
		"script":            {files{skillspec.ManifestFile: "a\n", "scripts/a.sh": "ls \"$DOJO_ROOT/skills\" \"$HERE/../cli/\" # not ../skills/\n"}, ""},
		"rootless script":   {files{skillspec.ManifestFile: "a\n", "scripts/a.ps1": "dir ..\\skills\\x\n"}, "script-root? script-root?"},
		"script of no dojo": {files{"scripts/a.sh": "make\n"}, ""},
		"server":            {files{skillA: usesGit, "mcp/registry.yaml": registry}, ""},
		"no registry":       {files{skillA: usesGit}, "mcp-id"},
		"broken registry":   {files{skillA: usesGit, "mcp/registry.yaml": "a: [\n"}, "unparsable"},
		"faulty registry":   {files{"mcp/registry.yaml": registry + strings.NewReplacer("owner: o, ", "", "[a]", "[b]").Replace(server)}, "mcp-registry mcp-registry mcp-registry?"},
	} {
		t.Run(name, func(t *testing.T) { expect(t, gate.Spec, c.files, c.want) })
	}
}

func TestEmptyRoot(t *testing.T) {
	dojotest.Expect(t, verify(t, dojotest.New(t, nil), gate.All), "nothing-to-check? nothing-to-check? index-drift?")
}

func TestPlan(t *testing.T) {
	const scaffold, written = "## Plan\n- [ ] Step 1\n- [ ] Step 2\n", "## Plan\n- [ ] Step 1: parse\n```\n- [ ] Step 1\n```\n"
	canonical := files{"spec/copilot-skills-spec.md": "", "scripts/init.sh": ""}
	for _, c := range []struct {
		plan  string
		other files
		want  string
	}{{written, nil, ""}, {scaffold, nil, "plan?"}, {"", nil, "plan"}, {"# Task Plan\n", nil, "plan"}, {scaffold, canonical, ""}, {written, canonical, "plan?"}} {
		all := files{skillspec.PlanFile: c.plan, skillspec.LessonsFile: ""}
		maps.Copy(all, c.other)
		expect(t, gate.Plan, all, c.want)
	}
	expect(t, gate.Plan, nil, "")
	expect(t, gate.Plan, files{".dojo/x": ""}, "plan plan?")
}

func TestActions(t *testing.T) {
	commit := strings.Repeat("a1", 20)
	for step, want := range map[string]string{
		"uses: a/b@" + commit + " # v4":                       "",
		"{uses: 'a/b@" + commit + "'} # v4.1":                 "",
		"uses: a/b@" + commit:                                 "action-version?",
		"uses: a/b@v4 # @" + commit:                           "action-pin",
		"{uses: a/b@v1}":                                      "action-pin",
		"uses: a/b@" + commit[:39]:                            "action-pin",
		"uses: docker://x:3":                                  "action-pin",
		"uses: ./local":                                       "",
		"{run: 'uses: a@v1', with: {uses: a@1}}":              "",
		"uses: [":                                             "unparsable",
		"uses: docker://x@sha256:" + strings.Repeat("0f", 32): "",
	} {
		t.Run(step, func(t *testing.T) {
			expect(t, gate.Actions, files{workflow: "jobs:\n  a:\n    steps:\n      - " + step + "\n"}, want)
		})
	}
	expect(t, gate.Actions, files{".github/workflows/sub/b.yaml": "jobs:\n  a:\n    uses: a/b/.github/workflows/c.yml@main\n"}, "action-pin")
}

func TestDependencies(t *testing.T) {
	for _, c := range []struct {
		file, layout string
		closed, open []string
	}{
		{"cli/requirements-dev.txt", "# note\n%s\n",
			[]string{"a>=0.28.1,<1", "a[x,y] ~= 1.2", "a==1.* # why", "a==1 \\\n  --hash=sha256:0", "-r other.txt", "a @ git+https://example.com/a", "a>=1, \\\n <2"},
			[]string{"a", "a>=1 # <2", "a<2", "a>=1,!=1.5", "a>=1; python_version<'4'"}},
		{"package.json", `{"devDependencies": {"a": "%s"}, "peerDependencies": {"b": "*"}}`,
			[]string{"^1.2.0", "~1.2", "1.2.3", "1.x", ">= 1 < 2", "1 - 2", "^1 || ^2", "workspace:*", "npm:@s/b@^1"},
			[]string{"*", "", "latest", ">=1", "^1 || >=2", "npm:b"}},
		{"pyproject.toml", "[project]\nname = 'me'\nrequires-python = '>=3.9'\n[project.optional-dependencies]\nx = ['%s']\n", []string{"a>=1,<2", "me[y]"}, []string{"a>=1"}},
		{"pyproject.toml", "[tool.poetry.dependencies]\npython = '>=3.9'\na = %s\n", []string{"'^1'", "{path = '..'}"}, []string{"'*'", "{version = '>=1'}"}},
		{"node_modules/a/package.json", `{"dependencies": {"a": "%s"}}`, []string{"*"}, nil},
	} {
		for want, samples := range map[string][]string{"": c.closed, "dependency-range": c.open} {
			for _, sample := range samples {
				t.Run(c.file+" "+sample, func(t *testing.T) { expect(t, gate.Actions, files{c.file: fmt.Sprintf(c.layout, sample)}, want) })
			}
		}
	}
	expect(t, gate.Actions, files{"pyproject.toml": "[project\n"}, "unparsable")
}

func TestFixesChangeNoOtherByte(t *testing.T) {
	root := dojotest.New(t, files{skillA: dojotest.Windows(dojotest.Skill("a", "mail.", "mail", "practical", "Practical", "Sample Skill", "Sample", "to Use", "To Use"))})
	_, err := root.Load(nil).UpdateIndex()
	dojotest.Must(t, err)
	for range 2 {
		_, err = report.Fix(verify(t, root, gate.Spec), string(root))
		dojotest.Must(t, err)
	}
	if got := dojotest.Read(t, root, skillA); got != dojotest.Windows(dojotest.Skill("a")) {
		t.Errorf("got %q", got)
	}
	dojotest.Expect(t, verify(t, root, gate.Spec), "")
}

func TestOurOwnRepositoryPasses(t *testing.T) {
	root, err := skillspec.RootFlags{Root: "../.."}.Open()
	dojotest.Must(t, err)
	dojotest.Expect(t, verify(t, root, gate.All), "")
}

func TestRulesAreDocumentedAndDistinct(t *testing.T) {
	manual, err := os.ReadFile("../../docs/dojo.md")
	dojotest.Must(t, err)
	for _, rule := range gate.Rules() {
		if row := fmt.Sprintf("| `%s` | %s | %s |", rule.ID, rule.Severity, rule.Summary); !strings.Contains(strings.ToLower(string(manual)), strings.ToLower(row)) {
			t.Errorf("the manual lacks %s", row)
		}
		for _, other := range lint.Rules() {
			if other.ID == rule.ID {
				t.Errorf("lint has a rule %s too", rule.ID)
			}
		}
	}
}
