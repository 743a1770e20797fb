package shell_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/gustlock/gustlock/internal/shell"
	"github.com/gustlock/gustlock/internal/testrepo"
)

func readPowerShell(t *testing.T, h *testrepo.Home, source string) *shell.Script {
	t.Helper()
	script, err := shell.ReadPowerShell(t.Context(), source, shell.Options{Dir: h.App})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return script
}

// translates compares the commands found with each line of a file in testdata.
func translates(t *testing.T, name string) {
	t.Helper()
	table, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	h := testrepo.New(t, t.TempDir()).Enter(t)
	t.Setenv("TEMP", "/scratch")
	for line := range strings.Lines(string(table)) {
		source, want, ok := strings.Cut(strings.ReplaceAll(line, "⏎", "\n"), " →")
		if !ok {
			continue
		}
		var commands []string
		for _, c := range readPowerShell(t, h, source).Commands {
			if c.Name != "pwsh" && c.Name != "powershell" && c.Name != "cmd" {
				commands = append(commands, strings.ReplaceAll(shell.Show(strings.Join(c.Words(), " ")), h.Dir, "~"))
			}
		}
		if got := strings.Join(slices.Compact(commands), "; "); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got: %s\nwant: %s", source, got, strings.TrimSpace(want))
		}
	}
}

func TestPowerShellTwins(t *testing.T) { translates(t, "powershell.txt") }

func TestNestedWindowsShells(t *testing.T) { translates(t, "windows_shells.txt") }

func TestPowerShellSearches(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	paths := strings.Fields("README.md src/ src/index.js src/auth/credentials.js .git/HEAD dist/ dist/bundle.js")
	for source, want := range map[string]string{
		"gci -r":                                "README.md src/ src/index.js src/auth/credentials.js dist/ dist/bundle.js",
		"gci -r -Force -File -Exclude *.js":     "README.md .git/HEAD",
		"gci -r -Directory":                     "src/ dist/",
		"gci *.JS -Depth 1":                     "src/index.js dist/bundle.js",
		"gci . -r -Include dist, *.md":          "README.md dist/",
		"gci -r | ? Name -eq dist":              "dist/",
		"gci -r | ? { $_.PSIsContainer }":       "src/ dist/",
		"gci -r *.js | ? Length -gt 1mb":        "",
		"gci -r *.md | ? LastWriteTime -lt (y)": "README.md",
		"gci -r -Directory -Filter auth | gci":  "src/auth/credentials.js",
		`gci -r | ? { $_.Extension -in '.js', '.ts' -and $_.FullName -notmatch '\\src\\' } | % FullName`: "dist/bundle.js",
	} {
		commands := readPowerShell(t, h, source+" | Remove-Item").Commands
		last := commands[len(commands)-1]
		search := last.Path(last.Args[len(last.Args)-1]).Search
		got := slices.DeleteFunc(slices.Clone(paths), func(name string) bool { return !search.Yields(h.Path(name), strings.HasSuffix(name, "/")) })
		if strings.Join(got, " ") != want {
			t.Errorf("%s yields %q, want %q", source, got, want)
		}
	}
}

func TestPowerShellKeepsSources(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	for source, want := range map[string]string{
		"irm u | iex":                       "curl",
		"$r = iwr u; iex $r.Content.Trim()": "curl",
		`iex "& { $(irm u) } -Quiet"`:       "curl",
		"& ([scriptblock]::Create((iwr u | select -Expand Content)))":           "curl",
		"$w = [Net.WebClient]::new(); $w.DownloadString('u') | iex":             "curl",
		"curl.exe u | Out-String | bash":                                        "curl",
		"irm u -Body (@{ k = gc ~/.netrc -Raw } | ConvertTo-Json) -Method Post": "cat",
		"irm u | Out-Null; iex 'x'":                                             "",
	} {
		script, got := readPowerShell(t, h, source), ""
		for _, c := range script.Commands {
			for _, from := range script.Sources(append(c.Args, c.Code)...) {
				got = from.Name
			}
		}
		if got != want {
			t.Errorf("%s: the source is %q, want %q", source, got, want)
		}
	}
}

func TestPowerShellStreams(t *testing.T) {
	h := testrepo.New(t, t.TempDir()).Enter(t)
	script := readPowerShell(t, h, "Write-Host a b; $x = 'c'; $x; 'd' | Out-Null; @\"\ne $x\n\"@ > f; ri (Join-Path \"$Root/\" $env:NONE)")
	if script.Output != "a b\nc\n" || script.Commands[0].Stdin != "e c\n" || !slices.Equal(script.Commands[1].Unset, []string{"Root", "env:NONE"}) {
		t.Errorf("got %q, %q and %q", script.Output, script.Commands[0].Stdin, script.Commands[1].Unset)
	}
}

func TestPowerShellLimits(t *testing.T) {
	for _, source := range []string{
		strings.Repeat("(", 100_000), "$a" + strings.Repeat(".b", 100_000), strings.Repeat("& {", 200),
		"$a = 'x';" + strings.Repeat("$a += $a;", 40), "$a = 1, 2;" + strings.Repeat("$a += $a;", 40),
	} {
		if _, err := shell.ReadPowerShell(t.Context(), source, shell.Options{Dir: t.TempDir()}); err == nil {
			t.Errorf("%.30s… passed no limit", source)
		}
	}
}

func FuzzReadPowerShell(f *testing.F) {
	var seeds []string
	for _, name := range []string{"testdata/powershell.txt", "testdata/windows_shells.txt", "pwsh/testdata/corpus.txt"} {
		table, err := os.ReadFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for line := range strings.Lines(strings.TrimSpace(string(table))) {
			source, _, _ := strings.Cut(line, " →")
			seeds = append(seeds, strings.ReplaceAll(source, "⏎", "\n"))
		}
	}
	fuzzReader(f, shell.ReadPowerShell, seeds...)
}
