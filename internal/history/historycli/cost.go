package historycli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type costCommand struct {
	By history.Grouping `enum:"day,project,model" default:"day" help:"day, project or model."`
	filterFlags
	JSON bool `help:"Print JSON."`
}

func (*costCommand) Help() string {
	return `The figures are the ones that Copilot logged; no price is worked out here.

Example:

	gustlock history cost --by model --since 30d`
}

func (c *costCommand) Run(ctx context.Context, a *app) error {
	return a.use(ctx, func(store *history.Store) error {
		filter, err := c.filter(ctx, store, "")
		if err != nil {
			return err
		}
		costs, err := store.Costs(ctx, filter, c.By, time.Local)
		if err != nil {
			return err
		}
		if c.JSON {
			return a.printJSON(costs)
		}
		if len(costs) == 0 {
			return a.endList(0, false, "No use was captured.")
		}
		total := history.Cost{Name: "total"}
		for _, cost := range costs {
			total.Usage = total.Plus(cost.Usage)
		}
		rows := [][]string{{strings.ToUpper(string(c.By)), "CALLS", "TOKENS IN", "CACHED", "TOKENS OUT", "PREMIUM REQUESTS", "AI CREDITS"}}
		for _, u := range append(costs, total) {
			rows = append(rows, []string{
				text.Printable(cmp.Or(u.Name, "(unknown)")), grouped(u.Requests), grouped(u.InputTokens), grouped(u.CacheReadTokens),
				grouped(u.OutputTokens), decimal(u.PremiumRequests), decimal(u.Credits()),
			})
		}
		a.printFigures(rows)
		return nil
	})
}

// printFigures aligns the first column to the left and the others to the right, which tabwriter cannot.
func (a *app) printFigures(rows [][]string) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], utf8.RuneCountInString(cell))
		}
	}
	for _, row := range rows {
		fmt.Fprintf(a.out, "%-*s", widths[0], row[0])
		for i, cell := range row[1:] {
			fmt.Fprintf(a.out, "  %*s", widths[i+1], cell)
		}
		fmt.Fprintln(a.out)
	}
}
