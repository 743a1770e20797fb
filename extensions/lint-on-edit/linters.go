package lintonedit

import (
	"path"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/smallfile"
	"github.com/gustlock/gustlock/internal/text"
)

// linter says which files a program checks, how it is found and run, and how to read it.
type linter struct {
	name       string
	role       string // of the linters with one role, only the first that applies runs
	extensions text.Words
	covers     func(abs string) bool // narrows the extensions, or stands in for them

	// configs are the files, any of which in a folder above turns it on; "name:text"
	// must hold the text. It runs there. With none it runs if it is installed.
	configs text.Words
	runsIn  string // a file that marks where it runs instead
	command string
	env     []string // CACHE stands for a folder outside the checkout
	read    func(output) ([]finding, bool)
	own     []string // the command of a linter from the config

	scope    scope
	runsCode bool       // the repository's, in its config or its build
	skips    text.Words // folders, for a linter that checks whatever it is given
	midWork  text.Words // rules that a later edit is likely to satisfy
}

type scope int

const (
	eachFile scope = iota
	packages       // is given folders, at the end of a turn
	project        // is given nothing, at the end of a turn
)

const (
	samples text.Words = "testdata fixtures __fixtures__" // often broken on purpose
	scripts text.Words = ".js .jsx .mjs .cjs .ts .tsx .mts .cts"
	ruff               = "ruff check --no-cache --no-fix --no-fix-only --force-exclude --output-format=json"
	ruffMid text.Words = "F401 F841 I001 TC001 TC002 TC003 ARG001 ARG002"
)

func builtIn() []linter {
	offline := []string{"GOPROXY=off", "GOTOOLCHAIN=local"}
	return []linter{
		{
			name: "eslint", extensions: scripts + " .vue .svelte .astro", command: "eslint --format=json --no-error-on-unmatched-pattern", read: readESLint, runsCode: true,
			configs: "eslint.config.js eslint.config.mjs eslint.config.cjs eslint.config.ts eslint.config.mts eslint.config.cts " +
				`.eslintrc.js .eslintrc.cjs .eslintrc.json .eslintrc.yaml .eslintrc.yml .eslintrc package.json:"eslintConfig"`,
			midWork: "no-unused-vars @typescript-eslint/no-unused-vars unused-imports/no-unused-imports no-unused-private-class-members prefer-const no-useless-assignment",
		},
		{
			name: "biome", extensions: scripts + " .css", configs: "biome.json biome.jsonc", read: readBiome, runsCode: true,
			command: "biome lint --reporter=rdjson --max-diagnostics=none --no-errors-on-unmatched --colors=off",
			midWork: "lint/correctness/noUnusedImports lint/correctness/noUnusedVariables lint/correctness/noUnusedFunctionParameters " +
				"lint/correctness/noUnusedPrivateClassMembers lint/style/useConst",
		},
		{
			name: "oxlint", extensions: scripts + " .vue .svelte .astro", configs: `.oxlintrc.json .oxlintrc.jsonc oxlint.config.ts package.json:"oxlint":`,
			command: "oxlint --format=json", read: readOxlint, runsCode: true, midWork: "eslint(no-unused-vars) eslint(no-unused-private-class-members) eslint(prefer-const)",
		},
		{name: "ruff", role: "python", extensions: ".py .pyi", configs: ".ruff.toml ruff.toml pyproject.toml:[tool.ruff", command: ruff, read: readRuff, midWork: ruffMid},
		// A project that has not chosen ruff has not chosen its style rules.
		{name: "ruff", role: "python", extensions: ".py .pyi", command: ruff + " --select=F --ignore=F403,F405,F541 " +
			"--per-file-ignores=__init__.py:F401 --target-version=py314", read: readRuff, midWork: ruffMid},
		{name: "shellcheck", covers: isShellScript, command: "shellcheck --format=json1 --exclude=SC1071,SC1090,SC1091", read: readShellCheck, midWork: "SC2034 SC2317 SC2329"},
		{name: "actionlint", extensions: ".yml .yaml", covers: isWorkflow, command: "actionlint -format={{.|json}}", read: readActionlint},
		{
			name: "skillspec", extensions: ".md .json", covers: isCopilotConfig, command: "skillspec lint --format=json", read: readSkillspec,
			skips:   samples + " template templates example examples sample samples",
			midWork: "broken-link hook-script missing-import plugin-path apply-to-unmatched",
		},
		{
			name: "golangci-lint", role: "go", extensions: ".go", configs: ".golangci.yml .golangci.yaml .golangci.toml .golangci.json", runsIn: "go.mod",
			command: "golangci-lint run --fix=false --output.json.path=stdout --output.text.path=stderr --path-mode=abs --show-stats=false " +
				"--max-issues-per-linter=0 --max-same-issues=0 --uniq-by-line=false --allow-parallel-runners " +
				"--output.tab.path= --output.html.path= --output.checkstyle.path= --output.code-climate.path= --output.junit-xml.path= " +
				"--output.teamcity.path= --output.sarif.path=",
			env: offline, read: readGolangci, scope: packages, runsCode: true,
		},
		{name: "go-vet", role: "go", extensions: ".go", configs: "go.mod", command: "go vet -json", env: offline, read: readVet, scope: packages, runsCode: true},
		{ // Without a lock file cargo would write one.
			name: "clippy", extensions: ".rs", configs: "Cargo.lock", command: "cargo clippy --frozen --workspace --all-targets --message-format=json",
			env: []string{"CARGO_TARGET_DIR=CACHE", "RUSTUP_AUTO_INSTALL=0"}, read: readClippy, scope: project, runsCode: true,
		},
	}
}

func isShellScript(abs string) bool {
	if extension := strings.ToLower(path.Ext(abs)); extension != "" {
		return extension == ".sh" || extension == ".bash"
	}
	content, _ := smallfile.Read(abs) // A huge one is no script.
	line, _, _ := strings.Cut(content, "\n")
	return strings.HasPrefix(line, "#!") && slices.ContainsFunc(strings.Fields(line), func(word string) bool { return text.Words("sh bash dash ksh").Has(path.Base(word)) })
}

func isWorkflow(abs string) bool { return strings.HasSuffix(path.Dir(abs), "/.github/workflows") }

// isCopilotConfig leaves out names that other programs use too, such as a plugin.json anywhere.
func isCopilotConfig(abs string) bool {
	name, dir := strings.ToLower(path.Base(abs)), path.Dir(abs)+"/"
	if text.Words("skill.md copilot-instructions.md .mcp.json").Has(name) || strings.HasSuffix(name, ".agent.md") || strings.HasSuffix(name, ".instructions.md") {
		return true
	}
	return name == "mcp.json" && strings.HasSuffix(dir, "/.github/") ||
		slices.ContainsFunc([]string{"agents", "instructions", "hooks", "copilot", "plugin"}, func(kind string) bool { return strings.HasSuffix(dir, "/.github/"+kind+"/") })
}

func (l *linter) checks(abs string) bool {
	return (l.extensions == "" || l.extensions.Has(strings.ToLower(path.Ext(abs)))) && (l.covers == nil || l.covers(abs))
}

func (l *linter) words() []string {
	if l.own != nil {
		return l.own
	}
	return strings.Fields(l.command)
}
