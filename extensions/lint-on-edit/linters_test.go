package lintonedit

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/policy"
)

// Each case has an old finding, which the edit moves down, and gains one.
func TestRealLinters(t *testing.T) {
	const flow = "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"
	const goFile, cargo = "package p\n\nimport \"fmt\"\n\n", "[package]\nname = \"p\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"
	for name, c := range map[string]struct {
		program, file, head, old, added, want string
		files                                 []string // names and contents; the first is the config
		broken                                string
		atTurnEnd                             bool
	}{
		"ruff": {"ruff", "pkg/-a.py", "", "print(old)\n", "print(new)\n", "pkg/-a.py:1:7: Undefined name `new` [F821]", []string{"ruff.toml", "fix = true\n"}, "[[", false},
		"eslint": {"eslint", "web/a.js", "", "old();\n", "fresh();\n", "web/a.js:1:1: 'fresh' is not defined. [no-undef]",
			[]string{"eslint.config.mjs", `export default [{rules: {"no-undef": "error"}}];`, "web/package.json", "{}"}, "throw new Error('no')", false},
		"biome":      {"biome", "src/a.ts", "", "debugger;\n", "alert(1 == 2);\n", "src/a.ts:1:9: Using ==", []string{"biome.json", "{}"}, "{bad", false},
		"oxlint":     {"oxlint", "src/a.js", "", "debugger;\n", "eval('1');\n", "src/a.js:1:1: eval", []string{".oxlintrc.json", `{"categories": {"correctness": "error"}}`}, "{bad", false},
		"shellcheck": {"shellcheck", "a b.sh", "#!/bin/sh\n", "local old\n", "[ 1 = 2]\n", "a b.sh:2:", nil, "", false},
		"actionlint": {"actionlint", ".github/workflows/a.yml", flow, "      - run: echo ${{ old }}\n", "      - run: echo ${{ fresh }}\n", `a.yml:6:23: undefined variable "fresh"`, nil, "", false},
		"go vet": {"", "p/a.go", goFile, "func Old() { fmt.Printf(\"%d\", \"old\") }\n", "func New() { fmt.Printf(\"%d\", \"new\") }\n", `p/a.go:5:`,
			[]string{"go.mod", "module m\n\ngo 1.24\n"}, "", true},
		"golangci-lint": {"golangci-lint", "p/a.go", "package p\n\n", "func old() {}\n", "func fresh() {}\n", "p/a.go:3:6: func fresh is unused [unused]",
			[]string{".golangci.yml", "version: \"2\"\noutput: {formats: {checkstyle: {path: report.xml}}}\n", "go.mod", "module m\n\ngo 1.24\n"}, "", true},
		"clippy": {"cargo", "src/lib.rs", "", "pub fn old() -> u8 { return 1; }\n", "pub fn new() -> u8 { return 2; }\n", "src/lib.rs:1:22: unneeded `return` statement [clippy::needless_return]",
			[]string{"Cargo.toml", cargo, "Cargo.lock", "version = 4\n\n[[package]]\nname = \"p\"\nversion = \"0.1.0\"\n"}, "", true},
	} {
		t.Run(name, func(t *testing.T) {
			if c.program != "" {
				t.Setenv("PATH", copilottest.Linter(t, c.program)+string(os.PathListSeparator)+os.Getenv("PATH"))
			}
			a := start(t, append(c.files, c.file, c.head+c.old)...)
			told := a.edit(c.file, c.head+c.added+c.old)
			if c.atTurnEnd {
				a.Says(told)
			} else {
				a.Says(told, c.want, "!old", "!debugger")
			}
			left := a.stop()
			if a.Says(left, c.want, "!old", "!debugger"); c.atTurnEnd && strings.Count(left, "\n") != 2 {
				t.Errorf("want one finding: %s", left)
			}
			if got := a.Home.Git("status", "--short", "--ignored"); strings.Count(got, "\n") != 1 || a.Home.Read(c.file) != c.head+c.added+c.old {
				t.Errorf("the linter changed the checkout:\n%s", got)
			}
			if c.broken != "" {
				a.Home.Write(c.files[0], c.broken)
				a.Says(a.edit(c.file, c.old), "perhaps over its config", "!introduced")
				a.Says(a.edit(c.file, c.added))
			}
			if c.atTurnEnd && strings.HasSuffix(c.file, ".go") { // Damage in a file that was not touched.
				a.Home.Write("p/b.go", "package p\n\nvar B = A\n")
				a.Home.Write("p/pages/a.txt", "x")
				a.Home.Write("p/c.go", "package p\n\nimport \"embed\"\n\n//go:embed pages\nvar Pages embed.FS\n")
				a.Home.Write(c.file, "package p\n\nconst A = 1\n")
				a.Send(policy.Event{Kind: policy.PromptSubmitted})
				a.edit(c.file, "package p\n\nconst Renamed = 1\n")
				a.Says(a.stop(), "p/b.go:3:9: undefined: A")
				a.Home.Write(c.file, "package p\n\nconst A = 1\n")
				a.Send(policy.Event{Kind: policy.PromptSubmitted})
				a.Run("rm " + c.file)
				a.Says(a.stop(), "p/b.go:3:9: undefined: A")
				a.edit(c.file, "package p\n\nconst A = 2\n")
				a.Home.Write(c.files[0], "[[ broken")
				a.Says(a.stop())
				a.Says(a.edit(c.file, "package p\n"), "perhaps over its config")
			}
		})
	}
}

func TestCopilotsOwnFiles(t *testing.T) {
	bin := t.TempDir()
	if out, err := exec.Command("go", "build", "-o", bin+"/", "../../cmd/skillspec").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	const name, skill = ".github/skills/release/SKILL.md", "---\nname: release\ndescription: Cut a release\n---\nSee [this](old.md).\n"
	a := start(t, name, skill)
	a.Says(a.edit(name, skill+"More.\n"))
	a.Says(a.edit(name, strings.Replace(skill, "a release", "release #2", 1)), "SKILL.md:3:", "[cut-value]", "!old.md")
	a.Says(a.edit(name, skill+"And [that](next.md).\n")) // The next edit may make it.
	a.Says(a.stop(), "next.md", "[broken-link]", "!old.md")
	a.Says(a.edit(".github/agents/a.agent.md", "---\ndescription: Reviews\ntool: [view]\n---\nReview.\n"), "a.agent.md:3:", "tools")
	a.Says(a.edit(".github/hooks/h.json", `{"version": 1, "hooks": {"preToolUsed": [{"type": "command", "bash": "true"}]}}`), "[hook-event]")
	a.Says(a.edit("skills/fine/SKILL.md", "---\nname: fine\ndescription: Is fine\n---\nText.\n"))
	a.Says(a.edit("testdata/bad/SKILL.md", "no frontmatter\n"))
	a.Says(a.edit("templates/.github/skills/a/SKILL.md", "---\nname: '{{name}}'\n---\n"))
	a.Says(a.edit("grafana/plugin.json", `{"id": "panel"}`))
}
