package crewcli

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/gustlock/gustlock/crew"
	"github.com/gustlock/gustlock/crew/task"
	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/text"
)

type listCommand struct {
	All   bool `help:"List finished tasks too."`
	Watch bool `help:"Keep the table up to date, until Ctrl-C. With --json, print a line for each change."`
}

func (*listCommand) Help() string { return command.Example("crew list", "crew list --watch") }

func (v *listCommand) Run(ctx context.Context, a *app) error {
	c, err := a.open()
	if err != nil {
		return err
	}
	if v.Watch {
		return v.watch(ctx, a, c)
	}
	debug.SetGCPercent(-1) // All that is read is printed, and then the process ends.
	all, err := c.Tasks()
	if err != nil {
		return err
	}
	if a.JSON {
		return a.PrintJSON(all.List(v.All))
	}
	_, err = fmt.Fprintln(a.Stdout, strings.Join(table(all.List(v.All)), "\n"))
	return err
}

func table(list []task.Facts) []string {
	if len(list) == 0 {
		return []string{`There are no tasks. Start one with: crew add "PROMPT" --check CMD`}
	}
	width := len("ID")
	for _, f := range list {
		width = max(width, len(f.ID))
	}
	lines := []string{fmt.Sprintf("%-*s  %-9s  %6s  %7s  %7s  %s", width, "ID", "STATE", "ROUNDS", "CREDITS", "TIME", "NOTE")}
	for _, f := range list {
		note := f.Reason
		switch {
		case f.State == task.Asking:
			note = f.Question.Text
		case f.State == task.Running && note == "": // Its time is booked only at each step.
			f.Usage.Seconds += time.Since(f.Updated).Seconds()
		case f.Finished:
			note = "finished"
		}
		note = text.Printable(text.Clip(strings.Join(strings.Fields(cmp.Or(note, f.Title)), " "), 80))
		lines = append(lines, fmt.Sprintf("%-*s  %-9s  %6d  %7.2f  %7s  %s", width, text.Printable(f.ID), f.State, f.Rounds, f.Usage.Credits, worked(f.Usage), note))
	}
	return lines
}

func (v *listCommand) watch(ctx context.Context, a *app, c *crew.Crew) error {
	var shown []string
	for all, err := range c.Follow(ctx, false) {
		if err != nil {
			return err
		}
		list := all.List(v.All)
		lines := table(list)
		switch {
		case slices.Equal(lines, shown):
		case a.JSON:
			err = command.WriteJSON(a.Stdout, list, "")
		case command.IsTerminal(a.Stdout):
			_, err = fmt.Fprint(a.Stdout, "\x1b[H\x1b[2J", strings.Join(fitted(lines, a.Stdout.(*os.File)), "\n"), "\n")
		default:
			_, err = fmt.Fprint(a.Stdout, strings.Join(lines, "\n"), "\n\n")
		}
		if shown = lines; err != nil {
			return err
		}
	}
	return nil
}

// fitted keeps the heading and the newest tasks that the screen has room for.
func fitted(lines []string, screen *os.File) []string {
	columns, rows, err := term.GetSize(int(screen.Fd()))
	if err != nil || rows < 3 {
		return lines
	}
	if lines = slices.Clone(lines); len(lines) >= rows {
		hidden := len(lines) - rows + 2
		lines = slices.Replace(lines, 1, 1+hidden, fmt.Sprintf("(%d more)", hidden))
	}
	for i := range lines {
		lines[i] = text.Clip(lines[i], columns-1)
	}
	return lines
}

type showCommand struct {
	ID     string `arg:""`
	Follow bool   `short:"f" help:"Go on printing the log until the task ends or needs you. With --json, print the log a line at a time."`
}

func (*showCommand) Help() string { return command.Example("crew show 3", "crew show 3 --follow") }

func (v *showCommand) Run(ctx context.Context, a *app) error {
	c, err := a.open()
	if err != nil {
		return err
	}
	d, err := c.Show(ctx, v.ID)
	switch {
	case err != nil:
		return err
	case v.Follow:
		return a.follow(ctx, c, d)
	case a.JSON:
		return a.PrintJSON(d)
	}
	out := bufio.NewWriter(a.Stdout)
	a.Stdout = out
	a.printHead(d)
	if len(d.Log) > 0 {
		fmt.Fprintln(out, "\nLog")
	}
	for _, entry := range d.Log {
		a.printEntry(entry)
	}
	if d.Kind == task.Scout && d.Report != "" {
		fmt.Fprintln(out, "\nReport")
		a.printIndented(d.Report)
	}
	if d.Diff != "" {
		fmt.Fprintln(out)
	}
	for line := range text.PrintableLines(d.Diff) {
		fmt.Fprintln(out, line)
	}
	if len(d.Untracked) > 0 {
		fmt.Fprintln(out, "\nNew, and not committed yet:", text.ListUpTo(d.Untracked, 20))
	}
	return out.Flush()
}

func (a *app) printHead(d crew.Detail) {
	a.printStanding(d.Facts)
	a.printTerms(d.Facts)
	a.printRow("after", strings.Join(d.DependsOn, ", "))
	a.printRow("card", d.Card)
	if crew.Worktree(d.Facts) != nil {
		a.printRow("worktree", d.Worktree)
	}
	a.printRow("session", d.Session)
	a.printRow("cost", fmt.Sprintf("%.2f AI credits; %d tokens in and %d out; %s in %s",
		d.Usage.Credits, d.Usage.InputTokens, d.Usage.OutputTokens, text.Count(d.Rounds, "round"), worked(d.Usage)))
	fmt.Fprintln(a.Stdout, "\nPrompt")
	a.printIndented(d.Prompt)
}

func (a *app) printEntry(entry task.Entry) {
	lead := fmt.Sprintf("    %s %-6s ", entry.Time.Local().Format(time.TimeOnly), entry.Source)
	for line := range text.PrintableLines(entry.Text) {
		fmt.Fprintln(a.Stdout, strings.TrimRight(lead+line, " "))
		lead = strings.Repeat(" ", len(lead))
	}
}

func (a *app) follow(ctx context.Context, c *crew.Crew, d crew.Detail) error {
	if !a.JSON {
		a.printHead(d)
		fmt.Fprintln(a.Stdout, "\nLog")
	}
	var offset int64
	for all, err := range c.Follow(ctx, true) {
		if err != nil || all[d.ID] == nil {
			return err
		}
		var entries []task.Entry
		if entries, offset, err = c.Store.ReadLog(d.ID, offset); err != nil {
			return err
		}
		for _, entry := range entries {
			if !a.JSON {
				a.printEntry(entry)
			} else if err := command.WriteJSON(a.Stdout, entry, ""); err != nil {
				return err
			}
		}
		if facts := all.Facts(d.ID); !facts.State.IsBusy() {
			if !a.JSON {
				a.printStanding(facts)
			}
			break
		}
	}
	return nil
}
