// Package historycli is the command line of "gustlock history".
package historycli

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/alecthomas/kong"

	conversationcapture "github.com/gustlock/gustlock/extensions/conversation-capture"
	"github.com/gustlock/gustlock/internal/capture"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/copilot"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
	"github.com/gustlock/gustlock/policy"
)

type commands struct {
	Search  searchCommand    `cmd:"" help:"Find messages, newest first."`
	List    listCommand      `cmd:"" help:"List sessions, latest first."`
	Show    showCommand      `cmd:"" help:"Print one session, and how to resume it."`
	Export  exportCommand    `cmd:"" help:"Write sessions as Markdown or JSON Lines."`
	Cost    costCommand      `cmd:"" help:"Sum Copilot's own figures by day, project or model."`
	Forget  forgetCommand    `cmd:"" help:"Remove a session, a project or all before a date, for good."`
	Serve   serveCommand     `cmd:"" help:"Browse the history in a web page."`
	Import  importCommand    `cmd:"" help:"Take over the conversations of the Node extension."`
	Status  statusCommand    `cmd:"" help:"Show where the history is, and how much it holds."`
	Capture captureCommand   `cmd:"" hidden:""`
	Recall  recallCommand    `cmd:"" hidden:""`
	Version kong.VersionFlag `help:"Print the version."`
}

type app struct {
	command.Program
	set policy.Set
	out *bufio.Writer
}

// Main runs a command line and returns the exit code. The set is there to read the config.
func Main(ctx context.Context, set policy.Set, streams command.Streams, args []string) int {
	a := &app{command.Program{Name: "gustlock history", Streams: streams}, set, bufio.NewWriter(streams.Stdout)}
	err := a.Run(ctx, "Find what was said to an agent, and what it cost.\n\nExample:\n\n\tgustlock history search timeout", new(commands), args, a)
	if err != nil && slices.Contains(args, "search") && strings.HasPrefix(err.Error(), "unknown flag") {
		err = fmt.Errorf("%w. Put -- before words that start with a dash", err)
	}
	return a.Exit(errors.Join(err, a.out.Flush()))
}

// open runs work on the store as it is.
func (a *app) open(ctx context.Context, work func(*history.Store) error) error {
	home, err := copilot.FindHome()
	if err != nil {
		return err
	}
	store, err := history.Open(ctx, home)
	if err != nil {
		return err
	}
	var doubts sync.Map
	store.Admit = func(place history.Place) history.Admission { return a.admit(place, &doubts) }
	return errors.Join(work(store), store.Close())
}

func (a *app) admit(place history.Place, doubts *sync.Map) history.Admission {
	admission := history.Admitted
	for _, dir := range []string{place.Dir, place.Project} { // A worktree may be gone, and its config with it.
		if !fspath.IsAbs(dir) {
			dir = "/"
		}
		switch env := a.set.Env(dir); {
		case conversationcapture.Excludes(env, dir):
			return history.Excluded
		case env.UnrecordedInDoubt != "":
			if _, said := doubts.LoadOrStore(env.UnrecordedInDoubt, true); !said {
				a.Warnf("%s has a mistake and may be meant to exclude folders, so their sessions wait; gustlock doctor shows it", env.UnrecordedInDoubt)
			}
			admission = history.Paused
		case !env.Enabled(conversationcapture.Policy):
			admission = history.Paused
		}
		if place.Dir == place.Project {
			break
		}
	}
	return admission
}

// catchUp does nothing in a shell whose sessions are all meant to be kept out: some may have run without the hook.
func catchUp(ctx context.Context, store *history.Store, progress history.Progress) (history.Report, error) {
	if capture.IsDisabled() {
		return history.Report{}, nil
	}
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(-1))
	return store.CatchUp(ctx, func(done, total int64) {
		if total > 16<<20 { // A long import would keep all the memory that it ever had. The limit is soft.
			debug.SetMemoryLimit(23 << 20)
		}
		if progress != nil {
			progress(done, total)
		}
	})
}

// catchUpAloud is for a person who is waiting.
func (a *app) catchUpAloud(ctx context.Context, store *history.Store) error {
	bar := newProgressBar(a.Stderr)
	report, err := catchUp(ctx, store, bar.show)
	bar.clear()
	a.tell(report)
	return err
}

// use catches up and runs work. If the catching up fails, as on a full disk, work still runs on what is stored.
func (a *app) use(ctx context.Context, work func(*history.Store) error) error {
	return a.open(ctx, func(store *history.Store) error {
		if err := a.catchUpAloud(ctx, store); err != nil {
			a.Warnf("%v", err)
			return cmp.Or(work(store), command.ErrReported)
		}
		return work(store)
	})
}

func (a *app) tell(report history.Report) {
	if capture.IsDisabled() {
		a.Warnf("%s is set, so nothing new is captured", capture.DisableVariable)
	}
	if report.Damaged > 0 {
		a.Warnf("passed over %s in Copilot's logs, and kept every whole event", text.Count(report.Damaged, "damaged place"))
	}
	if report.Silent > 0 {
		a.Warnf("warning: no messages could be read from %s; this version of Copilot may write them differently", text.Count(report.Silent, "log"))
	}
	if report.Paused > 0 {
		a.Warnf("%s not captured, because of the config", text.Count(report.Paused, "session"))
	}
	if report.Unpurged != nil {
		a.Warnf("%v", report.Unpurged)
	}
	if len(report.Unreadable) > 0 {
		a.Warnf("could not read %s: %v", text.Count(len(report.Unreadable), "log"), report.Unreadable[0])
	}
}

func (a *app) printJSON(value any) error { return command.WriteJSON(a.out, value, "  ") }
