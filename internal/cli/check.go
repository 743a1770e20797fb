package cli

import (
	"context"
	"fmt"

	architecture "github.com/gustlock/gustlock/extensions/architecture-enforcer"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/text"
)

type checkCommand struct {
	Paths []string `arg:"" optional:"" name:"path" help:"Files or folders to check. The default is the whole project."`
}

func (*checkCommand) Help() string {
	return `The rules are in ` + architecture.RulesFile + `, at the top of the project. Files that git ignores are left out.

The status is 1 if an import breaks a rule, and 2 if the rules are broken or the check could not be made.

Example:

	gustlock check src/ui`
}

func (c *checkCommand) Run(ctx context.Context, app *App) error {
	root, paths, err := c.places()
	if err != nil {
		return command.Misuse(err)
	}
	rules := architecture.Load(root)
	violations, err := rules.CheckTree(ctx, paths)
	if err != nil {
		return command.Misuse(err)
	}
	for _, violation := range violations {
		fmt.Fprintln(app.Stdout, violation)
	}
	switch mistakes := rules.Mistakes(); {
	case len(mistakes) > 0:
		app.warnOf(mistakes)
		return command.Misuse(fmt.Errorf("the check is incomplete until %s is mended", architecture.RulesFile))
	case len(violations) > 0:
		return command.ErrReported
	}
	return nil
}

// places returns the top of the project, and the paths from there.
func (c *checkCommand) places() (root string, paths []string, err error) {
	dir, err := workingDir()
	if err != nil {
		return "", nil, err
	}
	dir = fspath.Real(dir)
	root = dir
	if repo := git.Find(dir); repo != nil {
		root = repo.Root
	}
	if !fspath.Exists(fspath.Join(root, architecture.RulesFile)) {
		return "", nil, fmt.Errorf("there is no %s in %s", architecture.RulesFile, text.Quote(root))
	}
	for _, given := range c.Paths {
		abs := fspath.Real(fspath.Join(dir, fspath.FromOS(given)))
		path, ok := fspath.Rel(abs, root)
		if !ok || !fspath.Exists(abs) {
			return "", nil, fmt.Errorf("%s is no file or folder of the project in %s", text.Quote(given), text.Quote(root))
		}
		paths = append(paths, path)
	}
	if paths == nil {
		paths = []string{"."}
	}
	return root, paths, nil
}
