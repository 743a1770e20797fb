package historycli

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gustlock/gustlock/internal/command"
	"github.com/gustlock/gustlock/internal/fspath"
	"github.com/gustlock/gustlock/internal/history"
	"github.com/gustlock/gustlock/internal/text"
)

type filterFlags struct {
	Project string `short:"p" placeholder:"NAME|PATH" help:"Only this project. \".\" is the one that you are in."`
	Since   string `placeholder:"WHEN" help:"From this date or time on: 2026-05-20, today, yesterday, 12h, 7d, 2w."`
	Until   string `placeholder:"WHEN" help:"Up to this time, or to the end of this date."`
}

func (f filterFlags) filter(ctx context.Context, store *history.Store, session string) (filter history.Filter, err error) {
	if filter.Since, _, err = parseWhen("--since", f.Since, time.Now()); err != nil {
		return filter, err
	}
	if _, filter.Until, err = parseWhen("--until", f.Until, time.Now()); err != nil {
		return filter, err
	}
	if session != "" {
		if filter.Session, err = store.FindSession(ctx, session); err != nil {
			return filter, err
		}
	}
	if f.Project != "" {
		filter.Projects, err = findProjects(ctx, store, f.Project)
	}
	return filter, err
}

func findProjects(ctx context.Context, store *history.Store, name string) ([]string, error) {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		name = fspath.Join(fspath.Home(), rest)
	} else if slashed := filepath.ToSlash(name); fspath.IsAbs(slashed) {
		name = fspath.Clean(slashed)
	} else if name == "." || name == ".." || strings.Contains(slashed, "/") {
		path, err := filepath.Abs(name)
		if err != nil {
			return nil, err
		}
		name = filepath.ToSlash(path)
	}
	return store.FindProjects(ctx, name)
}

// parseWhen returns the start and the end of a day in now's time zone, or twice the same moment.
func parseWhen(flag, when string, now time.Time) (start, end time.Time, err error) {
	switch when = strings.TrimSpace(when); strings.ToLower(when) {
	case "":
		return start, end, nil
	case "today":
		when = now.Format(time.DateOnly)
	case "yesterday":
		when = now.AddDate(0, 0, -1).Format(time.DateOnly)
	}
	if day, err := time.ParseInLocation(time.DateOnly, when, now.Location()); err == nil {
		return day, day.AddDate(0, 0, 1), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if moment, err := time.ParseInLocation(layout, strings.Replace(when, " ", "T", 1), now.Location()); err == nil {
			return moment, moment, nil
		}
	}
	unit := map[byte]time.Duration{'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}[when[len(when)-1]]
	if count, err := strconv.ParseUint(when[:len(when)-1], 10, 13); err == nil && unit != 0 {
		moment := now.Add(-time.Duration(count) * unit)
		return moment, moment, nil
	}
	return start, end, command.Misusef("%s: cannot read %s; write a date as 2026-05-20, or use today, yesterday, 12h, 7d or 2w", flag, text.Quote(when))
}
