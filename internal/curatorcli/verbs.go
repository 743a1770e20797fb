package curatorcli

import (
	"context"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/skillspec/curator"
)

type dryRunFlag struct {
	DryRun bool `help:"List what would be done, and change nothing."`
}

type onSkill struct {
	Name string `arg:"" help:"The skill's folder."`
}

type recordCommand struct{ onSkill }

func (*recordCommand) Help() string { return command.Example("curator record release-notes") }

func (v *recordCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Record(ctx, v.Name) })
}

type pinCommand struct{ onSkill }

func (*pinCommand) Help() string { return command.Example("curator pin release-notes") }

func (v *pinCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Pin(ctx, v.Name, true) })
}

type unpinCommand struct{ onSkill }

func (*unpinCommand) Help() string { return command.Example("curator unpin release-notes") }

func (v *unpinCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Pin(ctx, v.Name, false) })
}

type archiveCommand struct {
	onSkill
	dryRunFlag
}

func (*archiveCommand) Help() string { return command.Example("curator archive release-notes") }

func (v *archiveCommand) Run(ctx context.Context, a *app) error {
	return a.with(v.DryRun, func(c *curator.Curator) error { return c.Archive(ctx, v.Name) })
}

type restoreCommand struct {
	onSkill
	dryRunFlag
}

func (*restoreCommand) Help() string { return command.Example("curator restore release-notes") }

func (v *restoreCommand) Run(ctx context.Context, a *app) error {
	return a.with(v.DryRun, func(c *curator.Curator) error { return c.Restore(ctx, v.Name) })
}

type promoteCommand struct{ onSkill }

func (*promoteCommand) Help() string { return command.Example("curator promote release-notes") }

func (v *promoteCommand) Run(ctx context.Context, a *app) error {
	return a.with(false, func(c *curator.Curator) error { return c.Promote(ctx, v.Name) })
}

type transitionCommand struct{ dryRunFlag }

func (*transitionCommand) Help() string {
	return command.Example("DOJO_CURATOR_ARCHIVE_DAYS=60 curator transition --dry-run")
}

func (v *transitionCommand) Run(ctx context.Context, a *app) error {
	return a.with(v.DryRun, func(c *curator.Curator) error { return c.Transition(ctx) })
}

type tickCommand struct {
	Force bool `help:"Do not wait until it is due or the skills are idle."`
	dryRunFlag
}

func (*tickCommand) Help() string { return command.Example("curator tick --root ~/.copilot/skills") }

func (v *tickCommand) Run(ctx context.Context, a *app) error {
	return a.with(v.DryRun, func(c *curator.Curator) error { return c.Tick(ctx, v.Force) })
}

type lessonsCommand struct {
	Now       bool `help:"Apply them at once, to a human's skill too."`
	Threshold int  `default:"3" placeholder:"N" help:"How often a lesson must have occurred."`
	dryRunFlag
}

func (*lessonsCommand) Help() string {
	return "Reads tasks/lessons.md. Without --now, a later idle tick applies the amendments.\n\n" + command.Example("curator lessons --threshold 2")
}

func (v *lessonsCommand) Run(ctx context.Context, a *app) error {
	if v.Threshold < 1 {
		return command.Misusef("--threshold must be 1 or more")
	}
	return a.with(v.DryRun, func(c *curator.Curator) error { return c.Lessons(ctx, v.Threshold, v.Now) })
}
