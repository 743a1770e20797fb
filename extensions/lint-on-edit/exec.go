package lintonedit

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/killtree"
	"github.com/gustlock/gustlock/internal/state"
	"github.com/gustlock/gustlock/internal/text"
)

// output is what a linter has printed.
type output struct {
	stdout, stderr string
	failed         bool
}

// lint runs a job in the tree at top, which is the project or a mirror of it.
// The findings are by the project's own paths.
func (c *checker) lint(ctx context.Context, j *job, top string, files []string) (map[string][]finding, error) {
	below, _ := fspath.Rel(j.dir, c.env.Root)
	dir, args := fspath.Join(top, below), slices.Clone(j.words()[1:])
	for _, abs := range files {
		if j.scope == packages {
			abs = fspath.Dir(abs)
		}
		// With "./" no name is a flag.
		if name, _ := fspath.Rel(abs, j.dir); j.scope != project && !slices.Contains(args, "./"+name) {
			args = append(args, "./"+name)
		}
	}
	cmd := exec.CommandContext(ctx, j.program.Path, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = dir, &stdout, &stderr, 200*time.Millisecond
	cmd.Env = append(cmd.Environ(), j.program.SearchPath(), "NO_COLOR=1", "PYTHONDONTWRITEBYTECODE=1")
	for _, variable := range j.env {
		cmd.Env = append(cmd.Env, strings.Replace(variable, "=CACHE", "="+filepath.Join(string(state.OfCheckout(j.dir)), j.name), 1))
	}
	killtree.OnCancel(cmd)
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); ctx.Err() != nil {
		return nil, errors.New("ran out of time, and was stopped")
	} else if err != nil && !exited && !errors.Is(err, exec.ErrWaitDelay) {
		return nil, fmt.Errorf("cannot be started: %w", err)
	}
	found, understood := j.read(output{stdout.String(), stderr.String(), !cmd.ProcessState.Success()})
	if !understood {
		// One package that build tags leave empty stops the others too.
		rest := slices.DeleteFunc(slices.Clone(files), func(abs string) bool {
			_, after, excluded := strings.Cut(stderr.String(), "build constraints exclude all Go files in "+top+fspath.Dir(abs)[len(c.env.Root):])
			return excluded && (after == "" || strings.ContainsAny(after[:1], "\"\\\n"))
		})
		if len(rest) == 0 {
			return nil, nil
		} else if len(rest) < len(files) {
			return c.lint(ctx, j, top, rest)
		}
		said := strings.FieldsFunc(stderr.String()+" "+stdout.String(), func(r rune) bool { return r <= ' ' || r == '━' })
		return nil, fmt.Errorf("failed, perhaps over its config: %s", text.Printable(text.Clip(strings.Join(said, " "), 400)))
	}
	byFile, seen := map[string][]finding{}, map[finding]bool{} // cargo repeats itself for each target.
	for _, f := range found {
		name, inside := fspath.Rel(fspath.Join(dir, filepath.ToSlash(f.File)), top)
		if f.File, f.MidWork = fspath.Join(c.env.Root, name), j.midWork.Has(f.Rule); inside && !seen[f] {
			seen[f] = true
			f.Message = strings.ReplaceAll(f.Message, top, c.env.Root)
			byFile[f.File] = append(byFile[f.File], f)
		}
	}
	return byFile, nil
}
