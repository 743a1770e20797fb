package lint

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/copilottest"
)

const webInstructions = ".github/instructions/web.instructions.md"

func scoped(keys string) string { return "---\n" + keys + "\n---\nBe brief.\n" }

// When instructions are sent, in a session that reads src/a.ts.
const (
	sentOnReading = "on reading"
	sentAlways    = "always"
	sentNever     = "never"
)

// scopes are held against the real CLI too.
var scopes = []struct{ content, sent, want, fixed string }{
	{content: scoped(`applyTo: "**"`), sent: sentAlways},
	{content: scoped(`applyTo: '*'`), sent: sentAlways},
	{content: scoped("applyTo:\n  - '**/*.go'\n  - '**/*.ts'"), sent: sentOnReading},
	{content: scoped(`applyTo: "*.go,*.ts"`), sent: sentOnReading},
	{content: scoped(`applyTo: **/*.go, **/*.ts # both`), sent: sentOnReading},
	{content: scoped(`applyTo: "*.{go,{js,ts}}"`), sent: sentOnReading},
	{content: scoped(`applyTo: "**.ts"`), sent: sentOnReading},
	{content: scoped(`applyTo: ./src/**`), sent: sentOnReading},
	{content: scoped(`applyTo: a.ts`), sent: sentOnReading},
	{content: scoped(`applyTo: "!**/*.go"`), sent: sentOnReading},
	{content: scoped(`paths: src/**`), sent: sentOnReading},
	{content: scoped("description: Note: this\napplyTo: '*.ts'"), sent: sentOnReading},
	{content: "\uFEFF" + strings.ReplaceAll(scoped("applyTo: **/*.ts"), "\n", "\r\n"), sent: sentOnReading},
	{content: scoped("applyTo: src/**\nexcludeAgent: code-review"), sent: sentOnReading},

	{content: "Be brief.\n", sent: sentAlways, want: "warning apply-to"},
	{content: "Write:\n```\n---\napplyTo: x\n---\n```\n", sent: sentAlways, want: "warning apply-to"},
	{content: scoped("description: x"), sent: sentAlways, want: "warning apply-to"},
	{content: scoped(`applyTo: ""`), sent: sentAlways, want: "error apply-to"},
	{content: scoped(`applyTo: 1`), sent: sentAlways, want: "error apply-to"},
	{content: scoped(`applyTo: !src/**`), sent: sentAlways, want: "error apply-to"},
	{content: scoped("applyTo: '*.ts'\napplyTo: '*.go'"), sent: sentOnReading},
	{content: scoped(`applyTo: []`), sent: sentAlways, want: "error apply-to"},
	{content: scoped(`applyTo:src/**`), sent: sentAlways, want: "error apply-to", fixed: scoped(`applyTo: src/**`)},
	{content: scoped(`applyTo : **/*.ts`), sent: sentAlways, want: "error apply-to"},
	{content: scoped("applyTo:\n  - **/*.ts"), sent: sentAlways, want: "error apply-to"},
	{content: scoped("description: a: b\napplyTo:\n  - src/**"), sent: sentAlways, want: "error apply-to"},
	{content: scoped(`applyto: src/**`), sent: sentAlways, want: "error misspelt-key", fixed: scoped(`applyTo: src/**`)},
	{content: scoped(`globs: **/*.ts`), sent: sentAlways, want: "error misspelt-key", fixed: scoped(`applyTo: **/*.ts`)},
	{content: "\n" + scoped(`applyTo: src/**`), sent: sentAlways, want: "error frontmatter", fixed: scoped(`applyTo: src/**`)},
	{content: "---\napplyTo: src/**\n", sent: sentAlways, want: "error frontmatter"},

	{content: scoped(`applyTo: [*.go, *.ts]`), sent: sentNever, want: "error apply-to"},
	{content: scoped(`applyTo: "*.go", "*.ts"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: ["*.go,*.ts"]`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "*.go;*.ts"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "*.go *.ts"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "*.@(go|ts)"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "*.{go, ts}"`), sent: sentNever, want: "error apply-to-pattern", fixed: scoped(`applyTo: "*.{go,ts}"`)},
	{content: scoped(`applyTo: /src/**`), sent: sentNever, want: "error apply-to-pattern", fixed: scoped(`applyTo: src/**`)},
	{content: scoped(`applyTo: src`), sent: sentNever, want: "error apply-to-pattern", fixed: scoped(`applyTo: src/**`)},
	{content: scoped(`applyTo: src/`), sent: sentNever, want: "error apply-to-pattern", fixed: scoped(`applyTo: src/**`)},
	{content: scoped(`applyTo: "src\**"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: ../src/**`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "**/*.TS"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "**/*.[ts"`), sent: sentNever, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "**/*.ts,!src/**"`), sent: sentOnReading, want: "error apply-to-pattern"},
	{content: scoped(`applyTo: "**/*.rs"`), sent: sentNever, want: "warning apply-to-unmatched"},
	{content: scoped("applyTo: src/**\nexcludeAgent: [cloud-agent]"), sent: sentNever, want: "warning exclude-agent"},
	{content: scoped("applyTo: src/**\nexcludeAgent: coding-agent"), sent: sentNever, want: "warning exclude-agent"},
	{content: scoped("applyTo: **/*.ts\nexcludeAgent: coding-agent"), sent: sentOnReading, want: "warning exclude-agent"},
	{content: scoped("applyTo: src/**\nexcludeAgent: review"), sent: sentOnReading, want: "warning exclude-agent"},
}

func TestScopes(t *testing.T) {
	var examples []example
	for _, s := range scopes {
		e := example{name: s.content, files: files{webInstructions: s.content, "src/a.ts": "x"}, want: s.want}
		if s.fixed != "" {
			e.fixed = files{webInstructions: s.fixed}
		}
		examples = append(examples, e)
	}
	check(t, examples)
}

func TestScopesAreReadAsCopilotReadsThem(t *testing.T) {
	project := files{"src/a.ts": "x"}
	for i, s := range scopes {
		project[fmt.Sprintf(".github/instructions/case%d.instructions.md", i)] = fmt.Sprintf("%s\nmark-%d-end\n", s.content, i)
	}
	h := project.write(t)
	effects := map[string]string{}
	for _, f := range Run(Target{Root: h.App}).Findings {
		effects[path.Base(f.File)] = f.Effect
	}
	idle, _ := copilottest.Session{Home: h}.Prompt(t)
	reading, _ := copilottest.Session{Home: h}.Prompt(t, copilottest.Tool("view", "path", h.Path("src/a.ts")))
	for i, s := range scopes {
		mark, sent := fmt.Sprintf("mark-%d-end", i), sentNever
		if idle.Heard(mark) {
			sent = sentAlways
		} else if reading.Heard(mark) {
			sent = sentOnReading
		}
		effect := effects[fmt.Sprintf("case%d.instructions.md", i)]
		saysNever := strings.Contains(effect, "never") || strings.Contains(effect, "does not send")
		if sent != s.sent || saysNever != (sent == sentNever) || effect != "" && (effect == alwaysSent) != (sent == sentAlways) {
			t.Errorf("%q is sent %s, not %s; the linter says %q", s.content, sent, s.sent, effect)
		}
	}
}

func TestInstructionPlaces(t *testing.T) {
	const refused, unread, main = "error apply-to", "warning misplaced", ".github/copilot-instructions.md"
	empty, forAll, forRust := scoped(`applyTo: ""`), scoped(`applyTo: "**"`), scoped(`applyTo: "*.rs"`)
	check(t, []example{
		{name: "all that are read", want: strings.Repeat(refused+", ", 3) + refused, files: files{
			".github/instructions/sub/A.INSTRUCTIONS.MD": empty, ".claude/rules/b.md": empty, "web/.github/instructions/c.instructions.md": empty,
			".github/copilot/settings.json": `{"instructionDirectories": ["team"]}`, "team/d.instructions.md": empty,
		}},
		{name: "always sent", files: files{main: "a", "AGENTS.md": "b", "claude.md": "c", "src/AGENTS.md": "d", ".claude/rules/e.md": "e", ".github/instructions/README.md": "f"}},
		{name: "user", files: files{"~/.copilot/instructions/a.instructions.md": forRust, "~/.copilot/instructions/b.instructions.md": empty, "~/.copilot/copilot-instructions.md": "a"}, want: refused},
		{name: "user's AGENTS.md", files: files{"~/.copilot/AGENTS.md": "a"}, want: unread, says: "copilot-instructions.md"},
		{name: "no suffix", files: files{".github/instructions/web.md": forAll}, want: "error instruction-file", fixed: files{webInstructions: forAll}},
		{name: "singular", files: files{".github/instructions/web.instruction.md": forAll}, want: "error instruction-file", fixed: files{webInstructions: forAll}},
		{name: "page", files: files{".github/instructions/notes.md": "a"}, want: "warning instruction-file"},
		{name: "dot folder", files: files{".github/instructions/.old/a.instructions.md": forAll}, want: unread},
		{name: "beside the folder", files: files{".github/a.instructions.md": forAll}, want: unread, says: ".github/instructions"},
		{name: "underscore", files: files{".github/copilot_instructions.md": "a"}, want: "error instruction-file", fixed: files{main: "a"}},
		{name: "in the root", files: files{"copilot-instructions.md": "a"}, want: unread, says: main},
		{name: "in the root, linked", files: files{"copilot-instructions.md": "a", main: "-> ../copilot-instructions.md"}},
		{name: "AGENT.md", files: files{"AGENT.md": "a"}, want: unread, says: "AGENTS.md"},
		{name: "AGENTS.md in .github", files: files{".github/AGENTS.md": "a"}, want: unread},
		{name: "pages about them", files: files{"docs/agent.md": "a", "docs/README.instructions.md": "a", "docs/copilot-instructions.md": "a"}},
		{name: "collection", files: files{"instructions/a.instructions.md": forRust, "instructions/b.instructions.md": empty}, want: unread + ", " + refused},
		{name: "UTF-16", files: files{"AGENTS.md": "\xff\xfea\x00"}, want: "error encoding"},
		{name: "match in a vendored folder", files: files{webInstructions: forRust, "vendor/a.rs": "a"}},
		{name: "match in packages, by name", files: files{webInstructions: scoped("applyTo: node_modules/**"), "node_modules/a.js": "a"}},
		{name: "escaped brackets", files: files{webInstructions: scoped(`applyTo: 'app/\[id\]/(a)/**'`), "app/[id]/(a)/b.ts": "a"}},
		{name: "not from the root", files: files{webInstructions: scoped("applyTo: b/*.ts"), "a/b/c.ts": "a"}, want: "warning apply-to-unmatched", says: `"**/b/*.ts"?`},
		{name: "many choices", files: files{webInstructions: scoped("applyTo: x" + strings.Repeat("{a,*}", 60))}},
	})
}

func TestScopeMatchesBeyondWhatWasAskedAbout(t *testing.T) {
	h := files{webInstructions: scoped("applyTo: src/**"), "src/a.ts": "x"}.write(t)
	if result := Run(Target{Root: h.App, Paths: []string{h.Path(webInstructions)}}); len(result.Findings) > 0 || result.Checked != 1 {
		t.Errorf("checked %d files:\n%s", result.Checked, words(result.Findings))
	}
}

func TestImports(t *testing.T) {
	const missing = "warning missing-import"
	check(t, []example{
		{name: "there", files: files{"AGENTS.md": "See @docs/a.md.", "docs/a.md": "a"}},
		{name: "missing", files: files{"CLAUDE.md": "# A\n\nSee (@docs/a_b.md)."}, want: missing, says: ":3:6:"},
		{name: "letter case", files: files{"AGENTS.md": "@readme.md", "README.md": "a"}, want: missing, fixed: files{"AGENTS.md": "@README.md"}},
		{name: "from .github", files: files{".github/copilot-instructions.md": "@README.md", "README.md": "a"}, want: missing, says: `"@../README.md"?`},
		{name: "no files", files: files{"AGENTS.md": "Use @types/node and @app.route. Ask @jo.doe or jo@example.md."}},
		{name: "code", files: files{"AGENTS.md": "Run `curl -d @a.json`:\n\n```\ncurl -d @a.json\n```\n"}},
	})
}
