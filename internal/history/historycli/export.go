package historycli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/markdown"
	"github.com/gustlock/gustlock/internal/text"
)

type exportCommand struct {
	Session string `arg:"" optional:"" help:"One session's id, or its start. Without it, all that pass the filters."`
	filterFlags
	Format string `short:"f" enum:"markdown,md,jsonl," default:"" placeholder:"FORMAT" help:"markdown or jsonl. The default goes by the output's name, or is markdown."`
	Output string `short:"o" placeholder:"FILE" help:"Write to a new file that only you can read."`
}

func (*exportCommand) Help() string {
	return `JSON Lines has one message on each line, oldest first.

Examples:

	gustlock history export 79628f81 > session.md
	gustlock history export --project . --since 2026-05-01 -o may.jsonl`
}

func (c *exportCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		filter, err := c.filter(ctx, store, c.Session)
		if err != nil {
			return err
		}
		write := writeMarkdown
		if c.Format == "jsonl" || c.Format == "" && strings.EqualFold(filepath.Ext(c.Output), ".jsonl") {
			write = writeJSONLines
		}
		if c.Output == "" {
			return write(ctx, a.out, store, filter)
		}
		// An earlier export may be the only copy of what has since been forgotten.
		file, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return err
		}
		out := bufio.NewWriter(file)
		if err = errors.Join(write(ctx, out, store, filter), out.Flush(), file.Close()); err != nil {
			_ = os.Remove(c.Output) // Half an export would pass for a whole one.
		}
		return err
	})
}

func writeJSONLines(ctx context.Context, w io.Writer, store *history.Store, filter history.Filter) error {
	return store.Walk(ctx, history.Query{Filter: filter, OldestFirst: true}, func(m history.Message) error { return command.WriteJSON(w, m, "") })
}

func writeMarkdown(ctx context.Context, w io.Writer, store *history.Store, filter history.Filter) error {
	sessions, _, err := store.Sessions(ctx, filter, 0, 0)
	if err != nil {
		return err
	}
	for _, session := range slices.Backward(sessions) {
		details, err := store.Details(ctx, session.ID)
		if err != nil {
			return err
		}
		fmt.Fprintf(w, "# %s, %s\n\n", markdown.Escape(where(details.Place)), when(details.Started))
		for _, fact := range facts(details) {
			fmt.Fprintf(w, "- %s: %s\n", fact[0], markdown.Escape(fact[1]))
		}
		filter.Session = session.ID
		err = store.Walk(ctx, history.Query{Filter: filter, OldestFirst: true}, func(m history.Message) error {
			_, err := fmt.Fprintf(w, "\n## %s, %s\n\n%s", markdown.Escape(who(m)), when(m.Time), markdown.Contain(printable(m.Text)))
			return err
		})
		if err != nil {
			return err
		}
		for _, section := range [][2]string{
			{"Files changed", strings.Join(details.Files, "\n")}, {"Commands run", strings.Join(details.Commands, "\n")}, {"Resume", details.Resume},
		} {
			if section[1] != "" {
				fmt.Fprintf(w, "\n## %s\n\n%s", section[0], markdown.Fence(printable(section[1])))
			}
		}
		fmt.Fprintln(w)
	}
	return nil
}

func printable(block string) string {
	return strings.Join(slices.Collect(text.PrintableLines(block)), "\n")
}
