package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/git"
	"github.com/gustlock/gustlock/internal/install"
)

type routeFlags struct {
	Names     []string `arg:"" optional:"" name:"name" help:"With --extension: policies that each get an extension of their own."`
	Extension bool     `help:"The extension route."`
	Repo      bool     `help:"This repository's .github/hooks/gustlock.json."`
	Hooks     bool     `help:"Your own hook file."`
	DryRun    bool     `help:"Say what would be done, and do nothing."`
	Force     bool     `help:"Do not ask about files that were edited."`
}

func (f *routeFlags) prepare(app *App) (*install.Installer, install.Routes, error) {
	routes := install.Routes{Hooks: f.Hooks}
	for _, list := range f.Names {
		routes.Extensions = append(routes.Extensions, strings.Split(list, ",")...)
	}
	if len(f.Names) > 0 && !f.Extension {
		return nil, routes, command.Misuse(errors.New("names go with --extension"))
	}
	policies := slices.DeleteFunc(slices.Clone(routes.Extensions), func(name string) bool { return name == install.AllInOne })
	if _, err := app.Set.Only(policies...); err != nil {
		return nil, routes, command.Misuse(err)
	}
	if f.Extension && len(f.Names) == 0 {
		routes.Extensions = []string{install.AllInOne}
	}
	if f.Repo {
		dir, err := workingDir()
		repo := git.Find(dir)
		if repo == nil {
			return nil, routes, errors.Join(errors.New("--repo works only inside a git repository"), err)
		}
		routes.Repo = filepath.FromSlash(repo.Root)
	}
	source, err := install.NewSource(app.Set)
	return &install.Installer{Source: source, Out: app.Stdout, DryRun: f.DryRun, Force: f.Force, Confirm: app.Confirmer()}, routes, err
}

type installCommand struct{ routeFlags }

func (*installCommand) Help() string {
	return `With no flag, installs your own hook file, which guards every folder. Routes
that were installed before are brought up to date.

Examples:

	gustlock install
	gustlock install --extension security-shield
	gustlock install --repo --dry-run`
}

func (c *installCommand) Run(ctx context.Context, app *App) error {
	c.Hooks = c.Hooks || !c.Extension && !c.Repo
	installer, routes, err := c.prepare(app)
	if err == nil {
		err = installer.Install(ctx, routes)
	}
	if err != nil || c.DryRun {
		return err
	}
	if c.Repo {
		fmt.Fprintln(app.Stdout, "Commit .github/hooks/gustlock.json to guard your teammates too.")
	}
	fmt.Fprintln(app.Stdout, "New Copilot sessions load gustlock; a running one needs /clear.")
	return nil
}

type uninstallCommand struct{ routeFlags }

func (*uninstallCommand) Help() string {
	return `With no flag, removes everything but your config.yaml, your history and
repositories' hook files. A Copilot session that is running needs /clear afterwards.

Examples:

	gustlock uninstall
	gustlock uninstall --repo`
}

func (c *uninstallCommand) Run(ctx context.Context, app *App) error {
	installer, routes, err := c.prepare(app)
	if err != nil {
		return err
	}
	if manifest, err := install.ReadManifest(installer.Home); err == nil && c.Extension && len(c.Names) == 0 && !slices.Contains(manifest.Routes().Extensions, install.AllInOne) {
		routes.Extensions = append(routes.Extensions, manifest.Routes().Extensions...)
	}
	return installer.Uninstall(ctx, routes)
}
