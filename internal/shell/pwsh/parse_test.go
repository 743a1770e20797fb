package pwsh_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"flag"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gustlock/gustlock/internal/copilottest"
	"github.com/gustlock/gustlock/internal/shell/pwsh"
)

var scriptList = flag.String("scripts", "", "a file that names more scripts to compare, one on each line")

func show(node pwsh.Node) string {
	switch n := node.(type) {
	case *pwsh.Text:
		return n.Value
	case *pwsh.Parameter:
		if n.Value != nil {
			return "-" + n.Name + ":" + show(n.Value)
		}
		return "-" + n.Name
	case *pwsh.Verbatim:
		return "--% | " + n.Line
	case *pwsh.List:
		return showAll(n.Items, ",")
	}
	return "<?>"
}

func showAll(nodes []pwsh.Node, separator string) string {
	var shown []string
	for _, node := range nodes {
		shown = append(shown, show(node))
	}
	return strings.Join(shown, separator)
}

func commandsIn(v reflect.Value) []string {
	found := []string{}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return commandsIn(v.Elem())
	case reflect.Slice:
		for i := range v.Len() {
			found = append(found, commandsIn(v.Index(i))...)
		}
	case reflect.Struct:
		if v.Type() == reflect.TypeFor[pwsh.Command]() {
			c := v.Interface().(pwsh.Command)
			found = append(found, showAll(append([]pwsh.Node{c.Name}, c.Args...), " | "))
		}
		for _, field := range v.Fields() {
			found = append(found, commandsIn(field)...)
		}
	}
	return found
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimPrefix(string(content), "\ufeff")
}

// corpus puts each sample into each place where statements can stand.
func corpus(t *testing.T) []string {
	t.Helper()
	var scripts []string
	for line := range strings.Lines(readFile(t, "testdata/corpus.txt")) {
		for _, place := range []string{"…", "if (x) {…}", "function f {…}", "y $(…)", "z { … } w", "try {…} finally { v }", "$v = @(…)"} {
			scripts = append(scripts, strings.ReplaceAll(strings.Replace(place, "…", line, 1), "⏎", "\n"))
		}
		scripts = append(scripts, strings.ReplaceAll(line, "⏎", "\r\n"))
	}
	return scripts
}

// The scripts reach the real parser as JSON, and none is run.
func TestAgreesWithPowerShell(t *testing.T) {
	scripts := corpus(t)
	own := len(scripts)
	if *scriptList != "" {
		for name := range strings.Lines(readFile(t, *scriptList)) {
			scripts = append(scripts, readFile(t, strings.TrimSpace(name)))
		}
	}
	input, _ := json.Marshal(scripts)
	cmd := exec.CommandContext(t.Context(), copilottest.PowerShell(t), "-NoProfile", "-NonInteractive", "-File", "testdata/commands.ps1")
	cmd.Env = append(os.Environ(), "HOME="+t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), t.Output()
	output, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var results []struct {
		Valid    bool
		Commands []string
	}
	if err := json.Unmarshal(output, &results); err != nil || len(results) != len(scripts) {
		t.Fatalf("%d results for %d scripts: %v", len(results), len(scripts), err)
	}
	var valid, commands int
	for i, want := range results {
		if !want.Valid {
			if i < own {
				t.Errorf("PowerShell refuses %q", scripts[i])
			}
			continue
		}
		block, _ := pwsh.Parse(scripts[i])
		got := commandsIn(reflect.ValueOf(block))
		slices.Sort(got)
		slices.Sort(want.Commands)
		if diff := cmp.Diff(want.Commands, got); diff != "" {
			t.Errorf("%.100q (-PowerShell +ours):\n%s", scripts[i], diff)
		}
		valid, commands = valid+1, commands+len(want.Commands)
	}
	t.Logf("compared %d commands in %d of %d scripts", commands, valid, len(scripts))
}

func TestGoesOnAfterAnError(t *testing.T) {
	for _, source := range []string{") x", "} x", "if; x", "$a = ; x", "a | | x", "1 +; x", "@{ = }; x", "foreach; x", "@; x"} {
		block, err := pwsh.Parse(source)
		if got := commandsIn(reflect.ValueOf(block)); err != nil || !slices.Contains(got, "x") {
			t.Errorf("%s: got %q, %v", source, got, err)
		}
	}
}

func TestHostileScriptsAreCheap(t *testing.T) {
	for piece, nests := range map[string]bool{
		"(": true, "{": true, "@{a=": true, `"$(`: true, "[": true, "!": true, "$a=": true, "$a.(": true, "if(1){": true, "1 ? ": true, "[a(": true,
		"\n": false, "1+": false, "a|": false, "$a.b;": false, "a,": false, "${": false, "<#": false, "a": false, "1": false, ") ": false, "1 ": false,
	} {
		start := time.Now()
		_, err := pwsh.Parse(strings.Repeat(piece, 1<<20/len(piece)))
		if took := time.Since(start); errors.Is(err, pwsh.ErrTooDeep) != nests || took > 10*time.Second {
			t.Errorf("%q: %v after %v", piece, err, took)
		}
	}
}
