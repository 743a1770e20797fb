// Package curatorcli is the curator program's command line.
package curatorcli

import (
	"context"
	"os/user"
	"path/filepath"
	"time"

	"github.com/alecthomas/kong"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/skillspec"
	"github.com/gustlock/gustlock/skillspec/curator"
)

type commands struct {
	Status     statusCommand     `cmd:"" default:"withargs" help:"Show each skill, and when its next transition is due."`
	Record     recordCommand     `cmd:"" help:"Count one use by hand. Uses in Copilot count by themselves."`
	Pin        pinCommand        `cmd:"" help:"Never move this skill."`
	Unpin      unpinCommand      `cmd:"" help:"Undo pin."`
	Archive    archiveCommand    `cmd:"" help:"Move a skill to .archive, where Copilot does not load it."`
	Restore    restoreCommand    `cmd:"" help:"Bring a skill back from .archive."`
	Promote    promoteCommand    `cmd:"" help:"Make a stale skill or a candidate active."`
	Transition transitionCommand `cmd:"" aliases:"prune" help:"Age the skills that agents made: active, stale, archived."`
	Tick       tickCommand       `cmd:"" help:"Run a transition if one is due and the skills are idle. For cron."`
	Lessons    lessonsCommand    `cmd:"" help:"Turn recurring lessons into amendments of skills."`
	Backup     backupCommand     `cmd:"" help:"Back up the skills and their usage."`
	Rollback   rollbackCommand   `cmd:"" help:"Go back to a backup."`
	Report     reportCommand     `cmd:"" help:"Print the settings and all skills as Markdown."`
	Schedule   scheduleCommand   `cmd:"" help:"Print the entry that runs tick every hour."`

	Completion command.Completion `cmd:"" help:"Print the script that completes commands in a shell."`
	Version    kong.VersionFlag   `help:"Print the version."`
	placeFlags
}

type placeFlags struct {
	skillspec.RootFlags
	CopilotHome string `placeholder:"DIR" help:"Where Copilot's session logs are. The default is COPILOT_HOME, or ~/.copilot."`
}

type app struct {
	command.Program
	*placeFlags
}

// Main runs a command line and returns the exit code.
func Main(ctx context.Context, streams command.Streams, args []string) int {
	program := command.Program{Name: "curator", Streams: streams}
	if place, ok := plainTick(args); ok {
		return program.Exit(new(tickCommand).Run(ctx, &app{program, place}))
	}
	if len(args) == 0 {
		args = []string{"status"}
	}
	grammar := new(commands)
	return program.Exit(program.Run(ctx, "Retires the skills that agents made and nobody uses. It never deletes one.\n\nExample:\n\n\tcurator status", grammar, args, &app{program, &grammar.placeFlags}))
}

// plainTick recognises what a scheduler runs, which most often has nothing to do and must not pay for kong's reflection.
func plainTick(args []string) (*placeFlags, bool) {
	place := new(placeFlags)
	if len(args) == 0 || args[0] != "tick" {
		return nil, false
	}
	for args = args[1:]; len(args) > 0; args = args[2:] {
		value := map[string]*string{"--root": &place.Root, "--copilot-home": &place.CopilotHome}[args[0]]
		if value == nil || len(args) < 2 || args[1] == "" || args[1][0] == '-' {
			return nil, false
		}
		*value = args[1]
	}
	return place, true
}

func (a *app) copilotHome() (copilot.Home, error) {
	if a.CopilotHome != "" {
		if !fspath.IsDir(a.CopilotHome) { // Every skill would seem unused.
			return "", command.Misusef("--copilot-home: there is no folder %s", text.Quote(a.CopilotHome))
		}
		dir, err := filepath.Abs(a.CopilotHome)
		return copilot.Home(dir), err
	}
	home, err := copilot.FindHome()
	if err != nil { // A scheduler may set no HOME, and without the logs a skill in use would seem unused.
		if account, accountErr := user.Current(); accountErr == nil && account.HomeDir != "" {
			return copilot.Home(filepath.Join(account.HomeDir, ".copilot")), nil
		}
	}
	return home, err
}

// with runs work on the curator of the chosen root.
func (a *app) with(dryRun bool, work func(*curator.Curator) error) error {
	root, err := a.Open()
	if err != nil {
		return command.Misuse(err)
	}
	c := &curator.Curator{Clock: time.Now, Out: a.Stdout, Warnf: a.Warnf, DryRun: dryRun}
	if c.Layout, err = curator.Find(root); err != nil {
		return command.Misuse(err)
	}
	if c.Settings, err = c.LoadSettings(); err != nil {
		return err
	}
	if c.Home, err = a.copilotHome(); err != nil {
		return err
	}
	return work(c)
}
