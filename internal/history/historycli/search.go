package historycli

import (
	"context"
	"fmt"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type searchCommand struct {
	Words []string `arg:"" optional:"" help:"Texts that must all occur. One in quotes is a phrase."`
	filterFlags
	Speaker []history.Speaker `short:"s" enum:"human,agent,subagent,system" placeholder:"WHO" help:"Only what these said: human, agent, subagent, system."`
	Session string            `placeholder:"ID" help:"Only this session."`
	Limit   uint              `short:"n" default:"20" help:"How many to show; 0 for all."`
	outputFlags
}

func (*searchCommand) Help() string {
	return `Parts of words match, and letter case and accents do not count. Put -- before
words that start with a dash.

Examples:

	gustlock history search "connection pool" timeout
	gustlock history search --project . --speaker human --since 2w migrat
	gustlock history search --json -- --force-with-lease`
}

// terms takes an argument that the shell's quotes have kept together for a phrase.
func (c *searchCommand) terms() history.Terms {
	var terms history.Terms
	for _, word := range c.Words {
		if strings.ContainsFunc(word, unicode.IsSpace) && !strings.HasPrefix(word, `"`) && !strings.HasSuffix(word, `"`) {
			terms = append(terms, history.Phrase(word)...)
		} else {
			terms = append(terms, history.ParseTerms(word)...)
		}
	}
	return terms
}

const snippetSize = 200

func (c *searchCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		filter, err := c.filter(ctx, store, c.Session)
		if err != nil {
			return err
		}
		filter.Speakers = c.Speaker
		terms := c.terms()
		found, more, err := store.Search(ctx, history.Query{Filter: filter, Terms: terms, Limit: int(c.Limit)})
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(found)
		}
		paint := a.Painter(c.Color)
		for _, m := range found {
			fmt.Fprintf(a.out, "%s  %s  %s  %s\n  ", paint(command.Dim, when(m.Time)), paint(command.Cyan, shortID(m.Session)), where(m.Place), paint(styleOf(m.Speaker), who(m)))
			for _, span := range terms.Snippet(m.Text, snippetSize) {
				if span.Text = text.Printable(span.Text); span.Match {
					span.Text = paint(command.Yellow, span.Text)
				}
				fmt.Fprint(a.out, span.Text)
			}
			fmt.Fprint(a.out, "\n\n")
		}
		return a.endList(len(found), more, "No message matches.")
	})
}

// endList speaks on standard error, so that a pipe gets only results.
func (a *app) endList(count int, more bool, none string) error {
	err := a.out.Flush()
	if count == 0 {
		fmt.Fprintln(a.Stderr, none)
	} else if more {
		fmt.Fprintf(a.Stderr, "These are the latest %d; --limit shows more.\n", count)
	}
	return err
}

type listCommand struct {
	filterFlags
	Limit uint `short:"n" default:"20" help:"How many to show; 0 for all."`
	JSON  bool `help:"Print JSON."`
}

func (*listCommand) Help() string {
	return `Example:

	gustlock history list --project . --since 7d`
}

func (c *listCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		filter, err := c.filter(ctx, store, "")
		if err != nil {
			return err
		}
		sessions, more, err := store.Sessions(ctx, filter, 0, int(c.Limit))
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(sessions)
		}
		table := tabwriter.NewWriter(a.out, 0, 0, 2, ' ', 0)
		for i, s := range sessions {
			if i == 0 {
				fmt.Fprintln(table, "SESSION\tLAST MESSAGE\tPROJECT\tMESSAGES\tCREDITS\tFIRST PROMPT")
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%8d\t%7s\t%s\n", shortID(s.ID), when(s.Ended), text.Clip(where(s.Place), 32), s.Messages, decimal(s.Usage.Credits()), text.Printable(text.Clip(s.Title, 60)))
		}
		if err := table.Flush(); err != nil {
			return err
		}
		return a.endList(len(sessions), more, "No session was captured.")
	})
}
