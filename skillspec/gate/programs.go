package gate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/killtree"
	"github.com/gustlock/gustlock/internal/secrets"
	"github.com/gustlock/gustlock/internal/text"
)

const (
	traceabilityScript = "scripts/verify-traceability.sh"
	pytestFoundNothing = 5
)

// outcome is how a program ended.
type outcome struct {
	code    int    // 0 for success
	failure string // completes "pytest …"
	output  string
}

// tailBuffer keeps the end of an output that may be endless.
type tailBuffer []byte

func (b *tailBuffer) Write(p []byte) (int, error) {
	const kept = 64 << 10
	if *b = append(*b, p...); len(*b) > 2*kept {
		*b = slices.Clone((*b)[len(*b)-kept:])
	}
	return len(p), nil
}

func (g *Gate) hermeticEnv() []string {
	env := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
		return strings.HasSuffix(name, "_TOKEN") || strings.HasSuffix(name, "_API_KEY") || name == "PYTEST_ADDOPTS"
	})
	return append(env, "TZ=UTC", "LANG=C.UTF-8", "LC_ALL=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1", "NO_COLOR=1", "DOJO_ROOT="+string(g.Root))
}

func (g *Gate) execute(ctx context.Context, words ...string) outcome {
	key := strings.Join(words, "\x00")
	if known, ok := g.outcomes[key]; ok {
		return known
	}
	ctx, cancel := context.WithTimeout(ctx, g.Limit)
	defer cancel()
	var output tailBuffer
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = string(g.Root), g.hermeticEnv(), &output, &output, time.Second
	killtree.OnCancel(cmd)
	err := cmd.Run()
	ended := outcome{code: -1, output: string(output)}
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		ended.code = 0
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		ended.failure = fmt.Sprintf("was stopped after %s", g.Limit)
	case exited:
		ended.code, ended.failure = exit.ExitCode(), "ended with "+exit.String()
	default:
		ended.failure = fmt.Sprintf("cannot be run: %v", err)
	}
	if g.outcomes == nil {
		g.outcomes = map[string]outcome{}
	}
	g.outcomes[key] = outcome{code: ended.code, failure: ended.failure}
	return ended
}

func (g *Gate) show(ended outcome) {
	if ended.output != "" {
		for line := range text.PrintableLines(secrets.Mask(ended.output)) {
			fmt.Fprintln(g.Log, line)
		}
	}
}

// findPytest returns the words that start it, or nil.
func (g *Gate) findPytest(ctx context.Context) []string {
	if _, err := exec.LookPath("pytest"); err == nil {
		return []string{"pytest"}
	}
	for _, python := range []string{"python3", "python"} {
		if g.execute(ctx, python, "-c", "import pytest").code == 0 {
			return []string{python, "-m", "pytest"}
		}
	}
	return nil
}

// runTests gives each skill a process, since two may have test modules of one name.
func (r *run) runTests(ctx context.Context) {
	if r.skills == nil {
		r.skills = r.Root.Load(nil)
		r.files = append(r.files, r.skills.Problems...)
	}
	const effect = "Nothing shows that the skill's scripts work."
	count := 0
	for _, skill := range r.skills.Skills {
		dir := skill.Dir() + "/tests"
		if !slices.ContainsFunc(skill.Entries, func(e fs.DirEntry) bool { return e.Name() == "tests" }) || !fspath.IsDir(dir) {
			continue
		}
		count++
		rel, pytest := r.Root.Rel(dir), r.findPytest(ctx)
		if pytest == nil {
			r.about(rel).Report(skillTests, "pytest is not installed").So(effect).Hint("install it, as with python3 -m pip install pytest")
			continue
		}
		switch ended := r.execute(ctx, append(pytest, "-q", "-p", "no:cacheprovider", rel)...); ended.code {
		case 0:
		case pytestFoundNothing:
			r.about(rel).Report(nothingToCheck, "pytest finds no tests here").So(effect).Hint("name the files test_*.py, and the functions test_*")
		default:
			r.show(ended)
			r.about(rel).Report(skillTests, "pytest %s", ended.failure).So(effect).Hint("see its output, on standard error")
		}
	}
	r.count(count, "test suite")
}

func (r *run) runTraceability(ctx context.Context) {
	if !r.has(traceabilityScript) {
		return
	}
	r.checked = append(r.checked, "traceability")
	words := []string{"bash", traceabilityScript}
	if r.Strict {
		words = append(words, "--strict")
	}
	if ended := r.execute(ctx, words...); ended.code != 0 {
		r.show(ended)
		r.about(traceabilityScript).Report(traceabilityRule, "the script %s", ended.failure).
			So("A requirement may have no parent.").Hint("see its output, on standard error")
	}
}
