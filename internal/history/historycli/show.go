package historycli

import (
	"context"
	"fmt"
	"strings"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type showCommand struct {
	Session string `arg:"" help:"The session's id, or its start."`
	All     bool   `short:"a" help:"Unfold what subagents and Copilot itself said, and long lists."`
	outputFlags
}

func (*showCommand) Help() string {
	return `Example:

	gustlock history show 79628f81 --all`
}

func (c *showCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		id, err := store.FindSession(ctx, c.Session)
		if err != nil {
			return err
		}
		details, err := store.Details(ctx, id)
		if err != nil {
			return err
		}
		query := history.Query{Filter: history.Filter{Session: id}, OldestFirst: true}
		if c.JSON {
			messages, _, err := store.Search(ctx, query)
			if err != nil {
				return err
			}
			return a.printJSON(struct {
				history.Details
				Conversation []history.Message `json:"conversation"`
			}{details, messages})
		}
		page := sessionPage{app: a, paint: a.Painter(c.Color), all: c.All}
		page.head(details)
		if err := store.Walk(ctx, query, page.message); err != nil {
			return err
		}
		page.foot(details)
		return nil
	})
}

type sessionPage struct {
	*app
	paint  command.Paint
	all    bool
	folded map[string]int // by kind, since the last message that was shown
}

func (p *sessionPage) head(d history.Details) {
	for _, fact := range facts(d) {
		fmt.Fprintf(p.out, "%s%s\n", p.paint(command.Dim, fmt.Sprintf("%-9s", fact[0])), fact[1])
	}
}

func (p *sessionPage) message(m history.Message) error {
	if !p.all && (m.Thread != "" || m.Speaker == history.System) {
		kind := "from Copilot itself"
		if m.Thread != "" {
			kind = "with subagents"
		}
		if p.folded == nil {
			p.folded = map[string]int{}
		}
		p.folded[kind]++
		return nil
	}
	p.unfoldHint()
	fmt.Fprintf(p.out, "\n%s  %s\n", p.paint(styleOf(m.Speaker), who(m)), p.paint(command.Dim, when(m.Time)))
	return p.indented(m.Text)
}

// indented keeps a message's own lines from passing for ours.
func (p *sessionPage) indented(block string) (err error) {
	for line := range text.PrintableLines(block) {
		_, err = fmt.Fprintln(p.out, strings.TrimRight("  "+line, " "))
	}
	return err
}

func (p *sessionPage) unfoldHint() {
	for _, kind := range []string{"with subagents", "from Copilot itself"} {
		if count := p.folded[kind]; count > 0 {
			fmt.Fprintf(p.out, "\n%s\n", p.paint(command.Dim, fmt.Sprintf("[%s %s; --all shows more]", text.Count(count, "message"), kind)))
		}
	}
	clear(p.folded)
}

func (p *sessionPage) foot(d history.Details) {
	p.unfoldHint()
	p.list("Files changed", d.Files)
	p.list("Commands run", d.Commands)
	if d.Resume == "" {
		return
	}
	fmt.Fprintf(p.out, "\n%s\n  %s\n", p.paint(command.Bold, "Resume"), text.Printable(d.Resume))
	if !d.Resumable {
		fmt.Fprintln(p.out, p.paint(command.Dim, "  Copilot no longer has this session's log on this machine."))
	}
}

func (p *sessionPage) list(title string, items []string) {
	const shown = 20
	for i, item := range items {
		if i == 0 {
			fmt.Fprintf(p.out, "\n%s\n", p.paint(command.Bold, title))
		}
		if i == shown && !p.all {
			fmt.Fprintln(p.out, p.paint(command.Dim, fmt.Sprintf("  [%d more; --all shows them]", len(items)-shown)))
			break
		}
		if !p.all {
			item = text.Clip(item, 160)
		}
		fmt.Fprintln(p.out, "  "+text.Printable(item))
	}
}
