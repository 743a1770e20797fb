package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gustlock/gustlock/internal/fspath"
)

// Ignored returns those of the paths, given from the top, that an ignore rule matches.
func (r *Repo) Ignored(ctx context.Context, paths []string) ([]string, error) {
	// "./" keeps a leading colon from being read as pathspec magic.
	input := "./" + strings.Join(paths, "\x00./") + "\x00"
	out, err := r.Exec(ctx, Invocation{Dir: r.Root, Stdin: input}, "check-ignore", "--no-index", "--stdin", "-z")
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Code == 1 {
		return nil, nil
	}
	var ignored []string
	for _, name := range SplitNames(out) {
		ignored = append(ignored, strings.TrimPrefix(name, "./"))
	}
	return ignored, err
}

// IgnoreSettings lists the files outside the working tree that decide what is ignored.
func (r *Repo) IgnoreSettings(ctx context.Context) ([]string, error) {
	user := filepath.ToSlash(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), fspath.Home()+"/.config")) + "/git/"
	excludes, err := r.Query(ctx, "config", "--type=path", "--get", "core.excludesFile")
	return []string{
		r.CommonDir + "/info/exclude", fspath.Join(r.Root, cmp.Or(excludes, user+"ignore")),
		r.CommonDir + "/config", fspath.Home() + "/.gitconfig", user + "config",
	}, err
}
