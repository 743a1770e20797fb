package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"
	"mvdan.cc/sh/v3/shell"

	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/sessionlog/logtest"
	"github.com/gustlock/gustlock/internal/testrepo"
)

var (
	programs     = []string{"gustlock", "skillspec", "curator", "crew"}
	fenced       = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```")
	inlineCode   = regexp.MustCompile("`([^`\n]+)`")
	listedInHelp = regexp.MustCompile(`(?m)^  ([a-z]+(?: [a-z-]+)?) `)
)

// manual returns each page by its name.
func manual(t *testing.T) map[string]string {
	t.Helper()
	names, _ := filepath.Glob(root + "/docs/*.md") // The pattern is valid.
	pages := map[string]string{}
	for _, name := range append(names, root+"/README.md", root+"/CONTRIBUTING.md") {
		content, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		pages[filepath.Base(name)] = strings.ReplaceAll(string(content), "\r\n", "\n")
	}
	return pages
}

// ourCommand returns the words of a line that starts one of the programs, up to any pipe or redirection.
func ourCommand(line string) []string {
	words, err := shell.Fields(regexp.MustCompile(` [|>#&].*`).ReplaceAllString(line, ""), func(name string) string { return name })
	if err != nil || len(words) < 2 || !slices.Contains(programs, words[0]) {
		return nil
	}
	return words
}

func runOurs(h *testrepo.Home, words ...string) (string, error) {
	out, err := h.Command(filepath.Join(built, "bin", words[0]), words[1:]...).CombinedOutput()
	return string(out), err
}

// wantUnderstood adds --help, so that the words are parsed and nothing is done.
func wantUnderstood(t *testing.T, h *testrepo.Home, where string, words []string) {
	t.Helper()
	if out, err := runOurs(h, append(words, "--help")...); err != nil {
		t.Errorf("%s shows %q, which gives: %.300s", where, words, out)
	}
}

func TestEveryHelpHasAnExample(t *testing.T) {
	h := newHome(t)
	seen := 0
	var visit func(words ...string)
	visit = func(words ...string) {
		seen++
		name := strings.Join(words, " ")
		help, err := runOurs(h, append(words, "--help")...)
		_, examples, _ := strings.Cut(help, "\nExample")
		if err != nil || !strings.Contains(strings.SplitN(examples, "\nFlags:", 2)[0], " "+name) {
			t.Errorf("%s --help has no example: %v", name, err)
		}
		for line := range strings.Lines(examples) {
			if example := ourCommand(strings.TrimSpace(line)); example != nil && strings.HasPrefix(line, "    "+words[0]) {
				wantUnderstood(t, h, name+" --help", example)
			}
		}
		_, commands, _ := strings.Cut(help, "\nCommands:\n")
		for _, listed := range listedInHelp.FindAllStringSubmatch(commands, -1) {
			visit(slices.Compact(slices.Concat(words, strings.Fields(listed[1])))...) // A group's verbs are listed with its name.
		}
	}
	for _, name := range programs {
		visit(name)
	}
	if seen < 40 {
		t.Errorf("only %d commands were found in the help", seen)
	}
}

func TestCommandsInTheManualExist(t *testing.T) {
	h := newHome(t)
	for name, page := range manual(t) {
		for _, code := range inlineCode.FindAllStringSubmatch(page, -1) {
			// A capital or a bracket stands for something to fill in.
			if words := ourCommand(code[1]); words != nil && !strings.ContainsAny(code[1], "ABCDEFGHIJKLMNOPQRSTUVWXYZ[<…|") {
				wantUnderstood(t, h, name, words)
			}
		}
	}
}

// Each page gets a project of its own, in which its files are written and its commands run in order.
func TestExamplesInTheManualWork(t *testing.T) {
	for name, page := range manual(t) {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.Write("src/ui/cart.ts", "")
			logtest.Start("79628f81-0000-4000-8000-000000000000", h.App, time.Now()).Prompt("the connection pool has a timeout").Save(t, copilot.Home(h.Path("~/.copilot")))
			if name == "curator.md" {
				h.Write("skills/mine/SKILL.md", "---\nname: mine\ndescription: Does a thing.\ncreated_by: agent\n---\n")
			}
			for _, block := range fenced.FindAllStringSubmatch(page, -1) {
				tryExample(t, h, block[1], block[2])
			}
		})
	}
}

func tryExample(t *testing.T, h *testrepo.Home, language, content string) {
	t.Helper()
	mustRun := func(words ...string) string {
		out, err := runOurs(h, words...)
		if err != nil {
			t.Errorf("%q: %v\n%s", words, err, out)
		}
		return out
	}
	switch {
	case language == "json" && strings.Contains(content, "cannotImport"):
		h.Write(".copilot-architecture.json", content)
	case language == "yaml" && strings.HasPrefix(content, "ignore:"):
		h.Write(".github/skillspec.yaml", content)
		mustRun("skillspec", "lint")
	case language == "yaml" && !regexp.MustCompile(`uses:|repo:|run:`).MatchString(content): // Those are other programs' files.
		h.Write("~/.copilot/gustlock/config.yaml", content)
		if out := mustRun("gustlock", "explain", "true"); strings.Contains(out, "[config]") {
			t.Errorf("this config has a mistake:\n%s%s", content, out)
		}
	case language == "sh":
		for line := range strings.Lines(content) {
			if words := ourCommand(strings.TrimSpace(line)); slices.Contains(words, "serve") { // It would not end.
				wantUnderstood(t, h, "an example", words)
			} else if words != nil {
				mustRun(words...)
			}
		}
	}
}

func TestTheReadmeShowsARealStop(t *testing.T) {
	h := newHome(t)
	reason := gjson.Get(runHook(t, h.Command(program, "hook", "preToolUse"), shellPayload(h.App, "git reset --hard")), "permissionDecisionReason").Str
	wantText(t, strings.Join(strings.Fields(manual(t)["README.md"]), " "), "Denied by preToolUse hook: "+reason+" ```")
}
