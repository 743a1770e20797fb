package history

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"time"
)

// Grouping is what costs are summed by.
type Grouping string

// The groupings.
const (
	ByDay     Grouping = "day"
	ByProject Grouping = "project"
	ByModel   Grouping = "model"
)

// Cost is one sum.
type Cost struct {
	Name     string `json:"name"` // a date such as 2026-05-20, a project's path, or a model
	Messages int64  `json:"messages"`
	Usage
}

const usageSums = "sum(u.requests), sum(u.input), sum(u.output), sum(u.cache_read), sum(u.cache_write), sum(u.nano_aiu), round(sum(u.premium), 6)"

// fields is where the columns of usageSums go.
func (u *Usage) fields() []any {
	return []any{&u.Requests, &u.InputTokens, &u.OutputTokens, &u.CacheReadTokens, &u.CacheWriteTokens, &u.NanoAIU, &u.PremiumRequests}
}

// byQuarterHour takes in all of the sum in which Since falls.
func (f Filter) byQuarterHour() Filter {
	f.Since = f.Since.Truncate(15 * time.Minute)
	return f
}

// Costs sums the usage: days in order, as they fall in zone, and otherwise the dearest first.
func (s *Store) Costs(ctx context.Context, f Filter, by Grouping, zone *time.Location) ([]Cost, error) {
	var where conditions
	where.filter(f.byQuarterHour(), "u.session", "u.place", "u.time")
	group := "u.time"
	switch by {
	case ByProject:
		group = "(SELECT project FROM places WHERE id = u.place)"
	case ByModel:
		group = "u.model"
		where.add("u.model <> ''") // Prompts have none.
	}
	costs := []Cost{}
	err := each(ctx, s.db, func(row *sql.Rows) error {
		var cost Cost
		var quarter int64
		name := any(&cost.Name)
		if by == ByDay {
			name = &quarter
		}
		err := row.Scan(append([]any{name, &cost.Messages}, cost.fields()...)...)
		if by == ByDay {
			cost.Name = time.UnixMilli(quarter).In(zone).Format(time.DateOnly)
		}
		if last := len(costs) - 1; last >= 0 && costs[last].Name == cost.Name {
			costs[last] = Cost{cost.Name, costs[last].Messages + cost.Messages, costs[last].Plus(cost.Usage)}
		} else {
			costs = append(costs, cost)
		}
		return err
	}, "SELECT "+group+", sum(u.messages), "+usageSums+" FROM usage u"+where.String()+" GROUP BY 1 ORDER BY 1", where.args...)
	if by != ByDay {
		slices.SortStableFunc(costs, func(a, b Cost) int {
			return cmp.Or(cmp.Compare(b.NanoAIU, a.NanoAIU), cmp.Compare(b.PremiumRequests, a.PremiumRequests), cmp.Compare(b.InputTokens, a.InputTokens))
		})
	}
	return costs, err
}
